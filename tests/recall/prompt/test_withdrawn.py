"""What the user took back does not return through a conversation."""

from pathlib import Path

import pytest

from support.transcript import Transcript

WRONG = "The backup bucket is named otter."
QUESTION = "What is the backup bucket named?"


def told(memory):
    hits = memory.search("backup bucket otter").hits
    return memory.recall(QUESTION).text + "".join(hit.text for hit in hits)


@pytest.mark.parametrize("is_captured_first", [True, False])
def test_an_answer_in_other_words_is_an_echo(memory, chat, is_captured_first):
    key = memory.remember(WRONG).key
    steps = [
        lambda: chat("a", "2026-03-01", [QUESTION, "That would be otter, in the Dublin region."]),
        lambda: memory.forget(key),
    ]
    for step in steps if is_captured_first else steps[::-1]:
        step()
    assert "otter" not in told(memory)


def test_less_is_an_echo_in_a_session_that_was_sent_the_note(memory, user, tmp_path):
    key = memory.remember(WRONG, when=["restore last night's dump"]).key
    assert "otter" in user.hook("UserPromptSubmit", prompt="restore last night's dump")
    talk = Transcript(tmp_path / "t.jsonl").user("restore last night's dump")
    user.hook("Stop", transcript_path=talk.assistant("I fetched it from the otter bucket."))
    assert "fetched" in told(memory)
    memory.forget(key)
    assert "otter" not in told(memory)


def test_the_right_value_and_the_same_word_elsewhere_are_still_found(memory, chat):
    memory.forget(memory.remember(WRONG).key)
    chat("a", "2026-03-01", [QUESTION, "The backup bucket is named heron."])
    chat("b", "2026-03-02", ["Draw a mascot.", "I drew an otter with a hat."])
    assert "heron" in memory.recall(QUESTION).text and "with a hat" in told(memory)


@pytest.mark.parametrize("rewording", [None, "Sign release tags when asked to."])
def test_what_review_turned_down_is_not_recalled(memory, user, tmp_path, rewording):
    talk = Transcript(tmp_path / "t.jsonl").user("From now on sign release tags with the YubiKey.")
    talk.assistant("Understood: release tags get a YubiKey signature.")
    user.hook("SessionEnd", transcript_path=talk)
    user.run("jobs", "run")
    prompt = "How do release tags get their YubiKey signature?"
    assert "YubiKey" in memory.recall(prompt).text
    (proposal,) = memory.review().proposals
    if rewording:
        memory.review_accept(proposal.id, text=rewording)
    else:
        memory.review_reject(proposal.id)
    assert "YubiKey" not in memory.recall(prompt).text


def test_the_log_keeps_a_key_with_a_space_whole(memory, user):
    note = Path(memory.status().folder, "backup bucket.md")
    note.parent.mkdir(parents=True, exist_ok=True)
    note.write_text(WRONG)
    assert "otter" in user.hook("UserPromptSubmit", prompt=QUESTION)
    assert "characters  project:backup bucket\n" in user.run("log").stdout
