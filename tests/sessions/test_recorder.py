"""Transcripts that are read again, copied, or too large for a hook."""

from contextlib import closing

import pytest

from rememo.core.home import Home
from rememo.store.schedule import worker_lock
from rememo.store.state.schema import open_state
from support.transcript import Transcript
from support.user import files_holding


@pytest.fixture
def talk(tmp_path):
    return Transcript(tmp_path / "s1.jsonl")


@pytest.fixture
def save(memory):
    return lambda talk: memory.show(memory.checkpoint(host="claude-code", transcript=talk.path).key)


def as_an_older_reader_left_it(missed):
    with closing(open_state(Home().open(), 30)) as state:
        state.run("DELETE FROM entries WHERE text = ?", [missed])
        state.run("UPDATE conversations SET position = json_remove(position, '$.reader')")
        state.run("UPDATE conversations SET outline = '{}'")


def test_an_older_readers_session_is_read_again_and_stays_purged(memory, save, talk, home):
    private = "The wombat vault opens at dawn."
    key = save(talk.user("Tidy the vault.").user("Leave the keys.").assistant(private)).key
    memory.forget(memory.remember(private).key, purge=True)
    as_an_older_reader_left_it("Leave the keys.")
    again = save(talk)
    assert again.key == key and "Leave the keys." in again.body
    assert memory.status().messages == 3 and not files_holding(home, "wombat")


def test_stored_turns_outlive_a_transcript_that_lost_them(memory, save, talk):
    save(talk.user("Tidy the vault.").assistant("Tidied."))
    as_an_older_reader_left_it("")
    talk.path.write_text("")
    assert "Tidied." in save(talk.user("Now lock it.")).body


def test_a_forks_copied_messages_are_found_once_and_handed_over(memory, save, talk, tmp_path):
    save(talk.user("Keep previews in the heron bucket."))
    fork = Transcript(tmp_path / "fork.jsonl")
    fork.path.write_text(talk.path.read_text())
    fork.tip = talk.tip
    assert "heron bucket" in save(fork.user("Add a heron header.")).body
    found = sorted(hit.text for hit in memory.search("heron").hits if hit.kind == "message")
    assert found == ["Add a heron header.", "Keep previews in the heron bucket."]


def test_a_huge_message_is_left_to_the_worker_and_holds_up_no_brief(memory, user, talk):
    talk.user("Find the slow query.").assistant("Send the log.")
    talk.user("Here:\n" + "12:00:01 SELECT 1 took 9ms\n" * 15_000 + "Leave the indexes alone.")
    with worker_lock(Home().open(), 30):
        user.hook("Stop", "s1", transcript_path=talk.assistant("It is the join."))
        brief = user.hook("SessionStart", "s2", source="startup")
    assert "Send the log." in brief and "the join" not in brief
    memory.jobs_run()
    brief = user.hook("SessionStart", "s1", source="compact", transcript_path=talk)
    assert "Leave the indexes alone." in brief and "It is the join." in brief


def test_a_secret_that_the_agent_repeats_is_redacted_there_too(save, talk, home):
    talk.user("The admin password is quittengelee48 and DB_PASSWORD=postgres. Log in to postgres.")
    body = save(talk.assistant("I got into postgres with quittengelee48.")).body
    assert "I got into postgres with [redacted password]." in body
    assert not files_holding(home, "quittengelee")


def test_a_repeat_is_looked_for_in_later_turns_but_not_in_paths(save, talk):
    talk.user("Start it with POSTGRES_PASSWORD=shop-api2 set.").edit("shop-api2/migrate.py")
    body = save(talk.user("Now tidy shop-api2.")).body
    assert "shop-api2/migrate.py" in body and "Now tidy [redacted password]." in body
    assert "PASSWORD=[redacted password]" in body
