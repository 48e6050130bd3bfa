"""Conversations, commits and lessons are sent only as far as the evidence goes."""

import pytest

from support.user import commit, git

THUMBNAILS = [
    "Thumbnails of portrait photos come out sideways in the gallery.",
    "The resizer ignored EXIF orientation, so portrait thumbnails were sideways. "
    "It now calls exif_transpose first. All 212 tests pass. Pushed to origin.",
]
AGAIN = "Portrait thumbnails are sideways in the admin gallery too."


def test_a_finding_is_sent_without_the_status_of_its_day(memory, chat):
    chat("a", "2026-03-01", THUMBNAILS)
    text = memory.recall(AGAIN).text
    assert "exif_transpose" in text and "212" not in text and "Pushed" not in text


def test_the_log_names_each_message_that_was_quoted(memory, chat, user):
    chat("a", "2026-03-01", [*THUMBNAILS, "yes", "Done."])
    assert "exif_transpose" in user.hook("UserPromptSubmit", prompt=AGAIN)
    entry = memory.log().entries[0]
    said = {message.ref: message.text for message in memory.show(entry.key).messages}
    assert [said[item.ref] for item in entry.given] == THUMBNAILS


def test_a_request_answered_only_by_a_status_is_not_sent(memory, chat):
    chat("a", "2026-03-01", ["Address the reviewer's nitpicks.", "All nitpicks are resolved."])
    found = memory.recall("What are the reviewer's nitpicks?", explain=True)
    assert found.text == "" and found.candidates[0].reason.endswith("a report of status")


LOG = """Building shipment manifest for depot Leeds
    carrier handshake negotiated, quota 40 of 900
WARN manifest.py:88 pallet_weight=None
Printer spool flushed, courier notified"""


def test_the_same_pasted_log_brings_only_an_answer_that_is_about_it(memory, chat):
    chat("a", "2026-03-01", [f"{LOG}\nmake it colourful", "Headings are now green, through Rich."])
    assert memory.recall(f"{LOG}\nis that normal?").text == ""
    cause = "The depot scale is offline, so the manifest has no pallet weight for the courier."
    chat("b", "2026-03-02", [f"{LOG}\nwhat is wrong?", cause])
    assert cause in memory.recall(f"{LOG}\nis that normal?").text


def test_output_that_the_user_pasted_is_not_quoted_as_their_words(memory, chat):
    reply = f"{LOG}\nNo, thumbnails must keep their EXIF orientation for the printers."
    chat("a", "2026-03-01", [*THUMBNAILS, reply, "Portrait thumbnails keep the tag now."])
    text = memory.recall(AGAIN).text
    assert "must keep their EXIF" in text and "pallet_weight" not in text and "quota" not in text


def test_a_bare_yes_and_the_agents_narration_are_left_out(memory, chat):
    chat("a", "2026-03-01", [*THUMBNAILS, "yes", "Done."])
    assert "user: yes" not in memory.recall(AGAIN).text


def test_a_routine_request_recalls_nothing_of_the_last_one(memory, chat):
    chat("a", "2026-03-01", ["Commit this and run the tests.", "The commit is 4f2a1c9."])
    assert memory.recall("commit this and run the tests").text == ""


def test_later_talk_on_another_subject_is_not_attached(memory, chat):
    memory.remember("The newsletter goes out through Mailgun, with a batch size of 500.")
    chat("b", "2999-01-01", ["Use tabs instead of spaces in the newsletter footer markup.", "Ok."])
    text = memory.recall("What is the Mailgun batch size?").text
    assert "500" in text and "tabs" not in text and "earlier" not in text


def test_an_agents_repeat_of_a_note_is_not_sent_as_news(memory, chat):
    rule = "Newsletters go through Mailgun instead of Sendmail, throttled to 500 recipients hourly."
    key = memory.remember(rule).key
    chat("b", "2999-01-01", ["Go on.", f"I recall this: {rule}"])
    assert memory.recall("Are newsletters throttled?").keys == (key,)


@pytest.mark.parametrize(
    "question",
    [
        "what happened to the XML export?",
        "Didn't we have an XML export for accountants?",
        "where did the xml export go",
    ],
)
def test_a_question_about_something_removed_finds_the_commit(memory, repo, question):
    commit(repo, "Add the CSV export", {"csv.py": "1"})
    commit(repo, "Remove the XML export\n\nNobody had opened one since 2024.", {"a.py": "1"})
    assert "since 2024" in memory.recall(question).text


def test_a_reverted_commit_never_comes_alone(memory, repo):
    message = "Cache shipping quotes in Redis\n\nCarrier lookups slowed the basket page."
    commit(repo, "Start", {"a.py": "1"})
    commit(repo, message, {"a.py": "2"})
    git(repo, "revert", "--no-edit", "HEAD")
    text = memory.recall("Carrier lookups for shipping quotes slow the basket page down.").text
    assert text.index('Revert "Cache') < text.index("since reverted")


def test_a_merge_does_not_repeat_its_branch(memory, repo):
    subject = "Throttle avatar uploads to spare the proxy"
    wanted = commit(repo, f"{subject}\n\nSigned-off-by: Dev <dev@example.com>", {"a.py": "1"})
    commit(repo, f"Merge pull request #7 from dev/throttle-avatar\n\n{subject}.", {"a.py": "2"})
    found = memory.recall("why do we throttle avatar uploads?")
    assert found.keys == (f"project:commits/{wanted[:12]}",) and "Signed" not in found.text


def test_nothing_is_recalled_for_a_machines_prompt(memory):
    memory.remember("The quarterly ledger job needs the large runner.")
    notice = "<task-notification><summary>quarterly ledger job done</summary></task-notification>"
    assert memory.recall(notice).text == ""
    assert memory.recall("quarterly ledger job done").text


def test_a_lesson_that_only_names_the_edited_files_is_not_sent(memory):
    path = memory.write("lessons/a", "`tox` failed, and later passed.", type="lesson").path
    assert memory.recall("tox failed").keys
    with open(path, "w", encoding="utf-8") as file:
        file.write("---\ntype: lesson\norigin: extracted\nconfidence: 0.3\n---\n`tox` failed.")
    assert not memory.recall("tox failed").keys


def test_the_same_request_about_another_link_recalls_nothing(memory, chat):
    link = "https://code.example.com/acme/storefront/merge_requests"
    chat("a", "2026-03-01", [f"review {link}/41", "Nothing blocks it; two remarks on naming."])
    assert memory.recall(f"review {link}/58").text == ""


@pytest.mark.parametrize("steps", [1, 2])
def test_talk_of_a_superseded_decision_comes_after_the_current_one(memory, chat, steps):
    chat("a", "2026-03-01", ["Keep the expenses in one JSON file, with no db.", "It is written."])
    key = memory.remember("Expenses are kept in one JSON file.").key
    for text in ["Everything moved to CSV.", "Everything moved to SQLite."][-steps:]:
        key = memory.remember(text, supersedes=key).key
    text = memory.recall("which db do we use").text
    assert text.index("moved to SQLite") < text.index(f"older than {key}") < text.index("no db")
    assert "CSV" not in text


def test_other_talk_of_that_session_is_not_marked(memory, chat):
    chat("a", "2026-03-01", [*THUMBNAILS, "Keep the expenses in one JSON file.", "It is written."])
    old = memory.remember("Expenses are kept in one JSON file.").key
    memory.remember("Everything moved to SQLite.", supersedes=old)
    text = memory.recall(AGAIN).text
    assert "exif_transpose" in text and "SQLite" not in text and "older than" not in text


@pytest.mark.parametrize("mark", ["?", "？", "؟"])
def test_a_question_is_never_given_as_what_was_settled(memory, chat, mark):
    chat("a", "2026-03-01", [*THUMBNAILS, f"Are portrait thumbnails always 64 px{mark}", "No."])
    text = memory.recall(AGAIN).text
    assert "EXIF" in text and "64" not in text
