"""How a conversation is divided into turns, and what each turn knows."""

from contextlib import closing

import pytest

from rememo.core import clock
from rememo.core.home import Home
from rememo.sessions import turns
from rememo.store.state.conversations import Conversation
from rememo.store.state.schema import open_state
from support.transcript import Transcript


@pytest.fixture
def talk(tmp_path):
    return Transcript(tmp_path / "s1.jsonl")


@pytest.fixture
def read(memory, talk):
    with closing(open_state(Home().open(), 30)) as state:

        def read(after=0):
            memory.checkpoint(host="claude-code", transcript=talk.path)
            name = state.row("SELECT project, host, session FROM conversations")
            return turns.read(Conversation.find(state, *name), after)

        yield read


def test_a_yes_and_a_remark_belong_to_the_turn_that_they_steer(talk, read):
    talk.user("Replace the polling in the uploader with a file watcher.").assistant("Inotify?")
    talk.user("yes").edit("watch.py").user("Leave the poller in place for the other platforms.")
    talk.edit("watch.py").command("pytest", 1, "OSError: too many open files").assistant("Done.")
    talk.user("commit").assistant("Committed.")

    first, second = read()

    assert first.request.text.startswith("Replace the polling") and second.request.text == "commit"
    assert [typed.answers for typed in first.typed] == ["", "Inotify?", "Inotify?"]
    assert first.files == {"watch.py": 2} and not first.is_working


def test_turns_read_from_the_middle_know_what_they_answer(talk, read):
    talk.user("Tidy the vault.").edit("vault.py").assistant("Shall I also lock it?")
    done = read()[-1].entries[-1].seq
    refused = "The user doesn't want to proceed. To tell you how, the user said:\nNever as root."
    talk.user("yes").tool("Bash", {"command": "sudo lock"}, refused, failed=True)

    (turn,) = read(after=done)

    assert [(typed.text, typed.answers, typed.refused) for typed in turn.typed] == [
        ("yes", "Shall I also lock it?", ""),
        ("Never as root.", "Shall I also lock it?", "sudo lock"),
    ]


def test_a_turn_knows_which_memory_it_was_sent(memory, user, talk, read):
    key = memory.remember("The heron queue is drained nightly by cron.").key
    talk.user("Tidy the vault first of all.").edit("vault.py").assistant("Tidied.")
    asked = "When is the heron queue drained by cron?"
    assert key in user.hook("UserPromptSubmit", "s1", prompt=asked)
    talk.user(asked).assistant("Nightly.")

    assert [[item.key for sent in turn.sent for item in sent.items] for turn in read()] == [
        [],
        [key],
    ]


def test_it_does_so_even_if_the_hook_ran_before_the_prompt_was_dated(memory, user, talk, read):
    memory.remember("The heron queue is drained nightly by cron.")
    talk.user("Tidy the vault first of all.").edit("vault.py").assistant("Tidied.")
    done, asked = read()[-1].entries[-1].seq, "When is the heron queue drained by cron?"
    user.hook("UserPromptSubmit", "s1", prompt=asked)
    talk.user(asked, timestamp=clock.days_ago(-1 / 1440))

    (turn,) = read(after=done)

    assert "heron" in turn.sent[0].text
