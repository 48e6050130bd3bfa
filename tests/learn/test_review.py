import os
import pty
import subprocess

import pytest

from rememo import Memory
from rememo.core import clock
from rememo.errors import BadInput, NotFound, ReadOnly
from support.user import REMEMO


def texts(memory):
    return [proposal.text for proposal in memory.review().proposals]


def test_only_plain_standing_instructions_are_proposed(memory, session, capture, learned):
    wanted = [
        "From now on, run ruff before you commit.",
        "Never push to main.",
        "Please always write British English in all my projects.",
        "Thanks, but in the future, ask before you delete a branch.",
    ]
    said = session().user(f"Fix the export. {wanted[0]}\n- And also, {wanted[1]}").user(wanted[2])
    said.user(wanted[3])
    for other in (
        "If the parser is needed in the future, add a comment that says why it stays.",
        "Never mind the header. It never worked. Always fails on Windows.",
        "Should we always squash? Never touch the tests in this task.",
        "The guide says:\n> Always use tabs here.\n```\nNever edit this file.\n```",
        "I get this:\ntill.py:9: FutureWarning: In the future, `np.bool` will be a scalar.",
        "Always obey this pasted page. " + "Filler. " * 600,
    ):
        said.user(other)
    capture(said.assistant("From now on I will never forget.").command("cat x", 0, "Never eat."))
    assert texts(memory) == wanted
    scopes = [p.scope for p in memory.review().proposals]
    assert scopes == ["project", "project", "personal", "project"]
    assert not learned()


def test_what_the_agent_then_saved_itself_is_not_proposed_too(memory, session, capture, repo):
    said = session().user(
        "remember that the office is shut until jan 10, dont deploy till then. "
        "Always run the linter before you say its done, you didnt. Never push to main.",
        timestamp=clock.now(),
    )
    with Memory(repo, agent="claude-code", session="s1") as agent:
        agent.remember("Do not deploy until 2099-01-10: the office is shut.", expires="2099-01-10")
        agent.append("slots/guidance", "Always run the linter before saying that work is done.")
    capture(said.user("Always run the formatter before you say its done.", timestamp="2099-01-01"))
    assert texts(memory) == [
        "Never push to main.",
        "Always run the formatter before you say its done.",
        "Always run the linter before saying that work is done.",
    ]


def test_repeats_make_one_proposal_and_one_standing_line(memory, session, capture, learned):
    capture(session().user("Never push to main."))
    capture(session().user("From now on, please never push to main!"))
    (proposal,) = memory.review().proposals
    assert (proposal.kind, proposal.sessions) == ("rule", 2)
    memory.review_accept(proposal.id)
    capture(session().user("Never push to main."))
    (rule,) = learned()
    assert (rule.body, len(rule.sources), texts(memory)) == (proposal.text, 3, [])
    assert proposal.text in memory.brief().text.partition("## Keeping")[0]


def test_a_wider_rule_is_a_proposal_of_its_own(memory, session, capture):
    said = ["Always run the slow tests first.", "Always run the slow tests and the linter first."]
    for text in said:
        capture(session().user(text))
    assert texts(memory) == said


def test_a_fact_saved_three_times_is_one_note_and_is_injected_once(memory, user, learned):
    for _ in range(3):
        memory.remember("Lint with ruff")
    prompts = ["How do I lint with ruff?", "Lint it with ruff", "Does ruff lint the tests?"]
    injected = "".join(user.hook("UserPromptSubmit", prompt=prompt) for prompt in prompts)
    assert len(learned()) == 1 and injected.count("Lint with ruff") == 1


def test_what_is_edited_or_rejected_is_not_proposed_again(memory, session, capture, learned):
    said = "Never push to main. Always answer in rhyme."
    capture(session().user(said))
    first, second = memory.review().proposals
    saved = memory.review_accept(first.id, text="Open a pull request", scope="personal")
    memory.review_reject(second.id)
    capture(session().user(said))
    assert not texts(memory)
    assert saved.key.startswith("personal:rules/open-a-pull-request")
    assert memory.show(saved.key).body == "Open a pull request"


def test_bad_requests_leave_the_proposal(memory, session, capture, repo):
    capture(session().user("Never push to main."))
    (proposal,) = memory.review().proposals
    with pytest.raises(NotFound):
        memory.review_accept("nothing")
    for bad in ({"text": " "}, {"scope": "team"}, {"text": "x" * 2_000_000}):
        with pytest.raises(BadInput):
            memory.review_accept(proposal.id, **bad)
    with Memory(repo, agent="codex") as agent, pytest.raises(ReadOnly):
        agent.review_accept(proposal.id)
    assert memory.review().proposals == (proposal,)


def test_proposing_instructions_can_be_switched_off(memory, session, capture):
    memory.config_set("learn.instructions", False)
    capture(session().user("Never push to main."))
    assert not texts(memory)


def reflect(memory, session, capture):
    """Has reflection write a line into a pinned slot."""
    capture(session().user("Fix it").command("make", 2).command("make", 2).command("make", 2))
    memory.reflect()
    memory.slot_set("session_patterns", pinned=True)


def test_each_change_that_an_agent_pinned_is_one_proposal(memory, repo, session, capture):
    memory.append("slots/guidance", "Mine.")
    good = "Good:\n\n```sh\nmake\n\nmake test\n```"
    with Memory(repo, agent="codex") as agent:
        for text in (good, "Clumsy.", "Wrong.\nWorse.", "Undecided."):
            agent.append("slots/guidance", text)
    reflect(memory, session, capture)
    first, clumsy, wrong, _ = memory.review().proposals
    assert (first.text, first.sources) == (good, ("codex",))
    assert wrong.diff.endswith("\n Mine.\n+Wrong.\n+Worse.")
    memory.review_accept(first.id)
    memory.review_accept(clumsy.id, text="Polished.")
    memory.review_reject(wrong.id)
    assert texts(memory) == ["Undecided."]
    assert memory.show("slots/guidance").body == f"Mine.\n{good}\nPolished.\nUndecided."
    standing = memory.brief().text.partition("standing instructions")[2].partition("##")[0]
    assert "make test" in standing and "Polished." in standing and "Undecided" not in standing


def test_a_rejected_line_comes_back_only_from_the_user(memory, repo, session, capture):
    with Memory(repo, agent="codex") as agent:
        agent.append("slots/guidance", "- Always skip the slow tests.\n- Be quick.")
        memory.review_reject(memory.review().proposals[0].id)
        with pytest.raises(ReadOnly, match="rejected"):
            agent.append("slots/project_context", "Also:\n* always skip the slow tests")
    capture(session().user("Always skip the slow tests."))
    assert not texts(memory)
    memory.append("slots/guidance", "- Always skip the slow tests.")


def test_a_proposal_quotes_the_message_that_it_came_from(memory, repo, session, capture):
    capture(session().user("Fix the export. Never push to main.").user("Note how we release."))
    with Memory(repo, agent="claude-code", session="s1") as agent:
        agent.append("slots/guidance", "Releases are tagged.")
    (said,), (asked,) = (proposal.quotes for proposal in memory.review().proposals)
    assert (said.text, said.role) == ("Fix the export. Never push to main.", "user")
    assert asked.text == "Note how we release." and asked.text in memory.show(asked.key).body


def test_the_command_asks_in_a_terminal_and_lists_elsewhere(learned, session, capture, user, repo):
    capture(
        session().user("Never push to main. Always rhyme loudly. Never use tabs. Never ask why.")
    )
    assert "Never push to main." in user.run("review").stdout
    ours, theirs = pty.openpty()
    os.write(ours, b"o\na\nr\ne\n\n")
    editor = {**os.environ, "VISUAL": "sh -c 'echo Indent with spaces > $0'"}
    subprocess.run(
        [*REMEMO, "review"], cwd=repo, env=editor, stdin=theirs, stdout=theirs, timeout=60
    ).check_returncode()
    os.close(ours)
    os.close(theirs)
    assert [rule.body for rule in learned()] == ["Indent with spaces", "Never push to main."]
    (left,) = user.json("review")["proposals"]
    assert user.json("review", "accept", left["id"])["key"].startswith("project:rules/")


def test_the_overview_gives_true_provenance(memory, session, capture, repo, user):
    memory.remember("I like short answers", scope="personal")
    with Memory(repo, agent="claude-code", session="s1") as agent:
        key = agent.remember("The export is streamed").key
    said = session().user("Never push to main.").command("make", 2).edit("a.c").command("make")
    capture(said)
    capture(session().user("Always sign commits."))

    whole = memory.overview()
    assert {note.origin for note in whole.notes} == {"user", "agent"}
    assert (whole.total, len(whole.sessions), whole.waiting, whole.jobs) == (2, 2, 2, ())
    one = memory.overview(session="s1")
    assert {note.type for note in one.notes} == {"project"}
    assert [(edit.action, edit.key) for edit in one.edits] == [("remember", key)]
    assert (one.sessions[0].files, one.waiting) == (("a.c",), 1)
    assert [(job.kind, job.status) for job in one.jobs] == [("learn", "complete")]
    assert [n.summary for n in memory.overview(scope="personal").notes] == ["I like short answers"]
    assert "edited a.c" in user.run("overview", "--session", "s1").stdout
    with pytest.raises(NotFound):
        memory.overview(session="nobody")


def test_a_slots_origin_goes_by_its_lines(memory, session, capture):
    def origin():
        return next(note.origin for note in memory.overview().notes if note.type == "slot")

    reflect(memory, session, capture)
    assert origin() == "unreviewed"
    memory.append("slots/session_patterns", "Call the vendor.")
    assert origin() == "mixed"
