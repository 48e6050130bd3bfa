import os
import subprocess

import pytest

from support.past_sessions import PastSession
from support.user import REMEMO


def at_a_terminal(folder, answers):
    pty = pytest.importorskip("pty")
    keyboard, terminal = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    with subprocess.Popen([*REMEMO, "install", "claude-code"], cwd=folder, **streams) as process:
        os.close(terminal)
        os.write(keyboard, answers.encode())
        assert process.wait(60) == 0
    shown = b""
    with open(keyboard, "rb", buffering=0) as screen:
        try:
            while chunk := screen.read(4096):
                shown += chunk
        except OSError:  # how Linux says that the other end has closed
            pass
    return shown.decode()


def preset(memory):
    return next(s.value for s in memory.config().settings if s.name == "summarizer.preset")


def test_a_script_is_told_the_commands_and_nothing_is_done_for_it(user, memory, repo):
    PastSession(repo, "s1").user("Feed the walrus.")

    told = user.run("install", "claude-code", stdin="y\ny\ny\n").stderr

    assert "1 past session" in told and "`rememo import transcripts`" in told
    assert "`rememo reindex`" in told and "quota" in told
    assert (memory.sessions().sessions, preset(memory)) == ((), "")
    assert [offer.name for offer in memory.offers().offers] == ["sessions", "model", "summarizer"]


def test_a_person_is_asked_once_and_again_only_after_a_failure(memory, repo):
    PastSession(repo, "s1").user("Feed the walrus.")

    shown = at_a_terminal(repo, "\n\n\n")  # The model cannot be fetched: tests are offline.

    assert "Imported 1 past session." in shown and "100%" in shown and "Could not download" in shown
    assert (len(memory.sessions().sessions), preset(memory)) == (1, "")
    PastSession(repo, "s2").user("Feed it again.")
    assert at_a_terminal(repo, "n\n").count("[Y/n]") == 1
    assert memory.offers().offers == ()


def test_the_summarizer_is_set_for_every_project(memory):
    memory.offers_answer("summarizer", True)

    setting = next(s for s in memory.config().settings if s.name == "summarizer.preset")
    assert (setting.value, setting.origin) == ("host", "global")
