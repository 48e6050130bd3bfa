"""A line of a page answers a short question, and a name finds the history behind it."""

import pytest

from rememo.core.language.lines import statements
from support.embedding import real_model
from support.user import commit

FILLER = "".join(
    f"Kiln {number} was relined last winter, and fires evenly.\n\n" for number in range(40)
)
HANDBOOK = f"""# Handbook

{FILLER}
## Invoicing

Send them on the first of the month, from the bookkeeper's account.

## Tools

- **Glazer** - colour recipes
- **Wheelhouse** - sign-in and passwords
"""


def test_a_statement_stands_under_its_heading_or_label():
    page = "# A\n\nOne. Two.\n\n**B.** Three.\n\n```sh\n# four\n```\n\n|---|"
    assert statements(page) == ["A: One.", "A: Two.", "A: **B.** Three.", "A: # four"]


@pytest.mark.parametrize(
    ("question", "answer"),
    [("what do we use for colours?", "Glazer"), ("how do I invoice", "first of the month")],
)
def test_a_line_of_a_long_page_answers_a_question(memory, question, answer):
    memory.write("handbook", HANDBOOK)
    assert answer in memory.recall(question).text


def test_one_word_of_a_request_does_not_bring_the_page(memory):
    memory.write("handbook", HANDBOOK)
    assert memory.recall("make the colour of the button darker").text == ""


@pytest.mark.model
def test_the_excerpt_has_the_line_that_is_closest_in_meaning(request, memory):
    memory.config_set("semantic.model", str(real_model(request).folder))
    memory.write("handbook", HANDBOOK)
    memory.reindex()
    assert "Wheelhouse" in memory.recall("what manages passwords?").text


def test_a_commit_that_gives_its_reason_answers_a_question_in_any_wording(memory, repo):
    commit(repo, "So long, Webpack\n\nA cold build took four minutes.", {"a.py": "1"})
    commit(repo, "Mention Parcel", {"a.py": "2"})
    assert "four minutes" in memory.recall("should we try Webpack?").text
    assert memory.recall("should we try Parcel?").text == ""


def test_a_bare_word_asks_about_the_session_and_brings_no_commit(memory, repo):
    commit(repo, "Mark conflicts in red\n\nYellow was hard to read.", {"a.py": "1"})
    assert memory.recall("conflicts?").text == ""


@pytest.mark.parametrize("name", ["settle_batch", "payouts.py"])
def test_a_name_finds_the_commit_behind_it_among_many_other_words(memory, repo, name):
    message = "Cap settle_batch at 40 rows\n\nThe bank rejects larger files without a word."
    commit(repo, message, {"bank/payouts.py": "1"})
    prompt = "Treasury phoned twice about Friday's stalled transfers to suppliers, so look at {}."
    assert "rejects larger" in memory.recall(prompt.format(name)).text
    assert memory.recall(prompt.format("settle_batch_v2")).text == ""
