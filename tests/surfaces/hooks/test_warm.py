"""Hooks that a running process answers: the MCP server, and a bridge's child."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from mcp import MCPError

from rememo.core import error_log
from rememo.core.home import Home
from rememo.core.lock import locked
from support.host_sessions import ClaudeCode, Codex, Tau
from support.mcp_client import connect
from support.user import REMEMO, make_repository

FACT = "The staging database listens on port 7200."
PROMPT = "Which port does the staging database listen on?"


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture(autouse=True)
def note(memory):
    return Path(memory.write("staging", FACT, name="Staging port", path="*.env").path)


@pytest.fixture
def server(repo):
    with connect(repo) as connection:
        yield connection


def test_the_server_answers_as_a_new_process_does(server, repo, user):
    for kind in (ClaudeCode, Codex):
        payload = json.dumps(kind(repo).payload("prompt", prompt=PROMPT))
        cold = json.loads(user.run("hook", kind.name, stdin=payload).stdout)
        assert server.hook(kind(repo), "prompt", prompt=PROMPT) == cold
        assert FACT in context(cold)
        assert cold["systemMessage"] == 'rememo: recalled "Staging port"'
    assert "hook" not in server.names()
    with pytest.raises(MCPError, match="No tool 'hok'"):
        server.call("hok")


def test_the_server_follows_each_session(server, repo, tmp_path):
    first, cleared = ClaudeCode(repo), ClaudeCode(repo)
    elsewhere = ClaudeCode(make_repository(tmp_path / "other"))
    elsewhere.start()
    elsewhere.folder = repo

    def is_told(session):
        return FACT in context(server.hook(session, "prompt", prompt=PROMPT))

    sessions = (first, first, cleared, first, elsewhere)
    assert [is_told(session) for session in sessions] == [True, False, True, False, False]
    first.fire("start", source="compact")  # in another process than the server
    assert is_told(first)


def test_the_server_sees_changes_by_hand_and_to_settings(server, repo, note, memory):
    def told(prompt):
        return context(server.hook(ClaudeCode(repo), "prompt", prompt=prompt))

    assert "7200" in server.call("search", query="staging")
    note.write_text(note.read_text().replace(FACT, "The walrus cluster is drained on Sundays."))
    assert "Sundays" in server.call("search", query="walrus")
    note.with_name("heron.md").write_text("The heron gateway needs a client certificate.")
    assert "certificate" in told("What does the heron gateway need?")
    memory.reindex()
    note.unlink()
    assert told("When is the walrus cluster drained?") == ""
    memory.config_set("recall.enabled", False)
    assert told("What does the heron gateway need?") == ""


def test_tools_in_parallel_bring_a_note_once(server, repo):
    claude = ClaudeCode(repo)

    def read(number):
        arguments = json.dumps(
            {"file_path": str(repo / f"{number}.env")}
        )  # as Claude Code sends it
        return context(server.hook(claude, "tool_end", tool_name="Read", tool_input=arguments))

    with ThreadPoolExecutor(6) as pool:
        assert "".join(pool.map(read, range(6))).count(FACT) == 1


def test_a_hook_does_not_wait_behind_tools_that_are_stuck(server, repo, home):
    server.call("search", query="staging")
    with ThreadPoolExecutor(12) as pool, locked(home / "state/write.lock", 5):
        writes = [pool.submit(server.call, "remember", text=f"Fact {n}.") for n in range(12)]
        assert FACT in context(server.hook(ClaudeCode(repo), "prompt", prompt=PROMPT))
        assert not any(write.done() for write in writes)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe")
def test_a_hook_that_hangs_is_given_up_and_the_next_is_answered(server, repo):
    claude = ClaudeCode(repo)
    (repo / ".claude").mkdir()
    os.mkfifo(pipe := repo / ".claude/settings.json")  # Reading it never ends.
    reply = server.hook(claude, "prompt", prompt=PROMPT)
    assert reply.keys() == {"systemMessage"} and "gave up" in reply["systemMessage"]
    pipe.unlink()
    assert FACT in context(server.hook(claude, "prompt", prompt=PROMPT))


def test_a_bad_call_is_logged_and_is_no_error_for_the_model(server):
    assert server.call("hook", host="claude-code", hook_event_name="UserPromptSubmit") == ""
    assert "no session_id" in error_log.latest(Home())[-1].message


def test_a_bridges_child_answers_each_line_with_a_line(repo, checkpoints):
    tau = Tau(repo)
    tau.user("Fix the CSV export.")
    ask = json.dumps(tau.payload("prompt", prompt=PROMPT))
    lines = [ask, "{oops", ask, json.dumps(tau.payload("turn_end"))]
    command = [*REMEMO, "hook", "tau", "--lines"]
    printed = subprocess.check_output(command, input="\n".join(lines), text=True, timeout=60)
    first, bad, second, saved = map(json.loads, printed.splitlines())
    assert FACT in context(first) and first["recalled"] == 'rememo: recalled "Staging port"'
    assert bad == second == {}
    assert "checkpoint saved" in saved["systemMessage"] and len(checkpoints()) == 1


def test_the_line_for_the_user_names_what_was_sent_and_has_a_switch(repo, memory):
    memory.append("slots/tool_guidelines", "Ask before migrating.")
    for number in range(3):
        memory.write(f"env-{number}", f"Variable {number}.", name=f"Env\x1b {number}", path="a.env")
    claude, call = ClaudeCode(repo), {"tool_name": "Read", "tool_input": {"file_path": "a.env"}}
    assert claude.reply("start", source="startup")["systemMessage"].startswith(
        "rememo: recalled a brief of"
    )
    line = claude.reply("tool_end", **call)["systemMessage"]
    assert line == 'rememo: recalled "Env 2", "Env 1" and 2 more'
    memory.config_set("recall.announce", False)
    assert ClaudeCode(repo).reply("tool_end", **call).keys() == {"hookSpecificOutput"}
