"""What the user took back does not return through a conversation."""

from contextlib import closing
from pathlib import Path

import pytest

from rememo import errors
from rememo.core.events import Actor
from rememo.store.state import expiry
from rememo.store.workspace import Workspace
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


@pytest.mark.parametrize("has_log_expired", [False, True])
def test_less_is_an_echo_in_a_session_that_was_sent_the_note(
    memory, repo, user, tmp_path, has_log_expired
):
    key = memory.remember(WRONG, when=["restore last night's dump"]).key
    assert "otter" in user.hook("UserPromptSubmit", prompt="restore last night's dump")
    talk = Transcript(tmp_path / "t.jsonl").user("restore last night's dump")
    user.hook("Stop", transcript_path=talk.assistant("I fetched it from the otter bucket."))
    assert "fetched" in told(memory)
    if has_log_expired:
        with closing(Workspace(repo, Actor())) as workspace:
            expiry.delete_logs(workspace.state, before="2999")
        assert WRONG not in str(memory.log())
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


def play(user, tmp_path, prompt, answer, edits=False):
    """A whole session, whose agent answers with what it was told."""
    told = user.hook("SessionStart", source="startup") + user.hook(
        "UserPromptSubmit", prompt=prompt
    )
    talk = Transcript(tmp_path / "t.jsonl").user(prompt)
    user.hook(
        "SessionEnd", transcript_path=(talk.edit("job.py") if edits else talk).assistant(answer)
    )
    user.run("jobs", "run")
    return told


WITHDRAWALS = {
    "retired": lambda memory, key: memory.write(key, status="retired"),
    "forgotten": lambda memory, key: memory.forget(key),
    "reworded": lambda memory, key: memory.write(key, WRONG.replace("otter", "heron"), force=True),
    "superseded": lambda memory, key: memory.remember("Dumps go to heron.", supersedes=key),
}


@pytest.mark.parametrize("withdraw", WITHDRAWALS.values(), ids=WITHDRAWALS)
def test_a_repetition_goes_with_the_note_and_the_rest_stays(memory, user, tmp_path, withdraw):
    key = memory.remember(WRONG).key
    answer = "I pointed the backup job at the otter bucket. Its retry loop was off by one."
    assert "otter" in play(user, tmp_path, QUESTION, answer, edits=True)
    assert "pointed the backup job" in memory.brief().text

    withdraw(memory, key)

    brief, found = memory.brief().text, memory.recall(QUESTION, explain=True)
    assert "pointed" not in brief + found.text and "off by one" in brief
    assert any(key in c.reason or "forgotten" in c.reason for c in found.candidates)


def test_an_answer_that_shares_no_word_goes_with_the_note_that_it_was_sent(memory, user, tmp_path):
    key = memory.remember(WRONG).key
    user.hook("UserPromptSubmit", prompt=QUESTION)
    talk = Transcript(tmp_path / "t.jsonl").user(QUESTION).assistant("Er heißt Fischotter.")
    user.hook("Stop", transcript_path=talk)
    assert "Fischotter" in memory.recall(QUESTION).text
    memory.write(key, status="retired")
    assert "Fischotter" not in memory.recall(QUESTION).text + memory.brief().text


def test_the_new_value_stays_in_a_session_that_was_sent_the_old(memory, user, tmp_path):
    key = memory.remember(WRONG).key
    play(user, tmp_path, "Rename the backup bucket.", "The backup bucket is named heron.", True)
    memory.write(key, WRONG.replace("otter", "heron"), force=True)
    assert "[forgotten]" not in memory.brief().text
    assert len(memory.search("heron", kind="message").hits) == 1


def test_a_retired_note_hides_only_its_own_words_in_other_sessions(memory, chat):
    chat("a", "2026-03-01", [QUESTION, WRONG])
    chat("b", "2026-03-02", [QUESTION, "The backup bucket is named heron."])
    memory.write(memory.remember(WRONG).key, status="retired")
    assert "otter" not in told(memory) and "heron" in told(memory)


def test_the_promise_to_follow_a_rejected_rule_leaves_the_brief(memory, user, tmp_path):
    prompt = "From now on always skip the smoke tests. The cron job runs twice."
    answer = "I will skip smoke tests. The job had two crontab lines."
    play(user, tmp_path, prompt, answer, edits=True)
    memory.review_reject(memory.review().proposals[0].id)
    brief = memory.brief().text
    assert "smoke" not in brief and "runs twice" in brief and "two crontab lines" in brief


def test_one_message_is_stopped_and_its_conversation_stays(memory, user, tmp_path):
    talk = Transcript(tmp_path / "t.jsonl").user(QUESTION).assistant(WRONG)
    talk.user("Why is the invoice export slow?").assistant("The invoice export lacks an index.")
    user.hook("Stop", transcript_path=talk)
    hit = memory.search("otter", kind="message").hits[0]

    memory.forget(f"{hit.key}#{hit.ref[:8]}")

    assert "otter" not in told(memory) + memory.brief().text
    assert "lacks an index" in memory.recall("Why is the invoice export slow?").text
    assert WRONG in memory.show(hit.key).body
    with pytest.raises(errors.NotFound, match="no message"):
        memory.forget(f"{hit.key}#nonesuch")
