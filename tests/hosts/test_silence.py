"""Hooks that are installed, but never called."""

import os
import shutil
import sys
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

import rememo
from rememo import hosts
from rememo.core import clock
from rememo.hosts.claude_code import project_folder
from support.hooked import fire, write_lines

LATER = "2999-01-01T00:00:00Z"


@pytest.fixture
def talk(repo, memory, monkeypatch, tmp_path):
    """Plays a session of Claude Code that fires only the named hooks. Returns what its user saw."""
    monkeypatch.setenv("PATH", str(tmp_path))  # so that no real host is asked for its version
    memory.install("claude-code")

    def play(session, *hooks, time=None):
        path, lines, shown = project_folder(repo) / f"{session}.jsonl", [], []

        def hook(name, **fields):
            payload = {"session_id": session, "cwd": str(repo), "transcript_path": str(path)}
            if name in hooks:
                reply = fire("claude-code", {"hook_event_name": name, **payload, **fields})
                shown.append(reply.get("systemMessage", ""))

        hook("SessionStart", source="startup")
        for number in range(4):
            hook("UserPromptSubmit", prompt=(prompt := f"Drain queue {number}."))
            line = {"type": "user", "uuid": f"{session}{number}", "timestamp": time or clock.now()}
            parent = {"parentUuid": lines[-1]["uuid"] if lines else None}
            lines.append(line | parent | {"message": {"role": "user", "content": prompt}})
        write_lines(path, lines)
        hook("Stop")
        return " ".join(shown)

    return play


def problems(memory):
    found = memory.doctor().findings
    return [
        f"{f.message} {f.fix}" for f in found if f.state == "problem" and f.subject in hosts.NAMES
    ]


def test_a_missing_prompt_hook_is_told_once(talk, memory):
    assert "prompt hook" not in talk("a", "SessionStart", "Stop")
    assert "--command-hooks" in talk("b", "SessionStart", "Stop")
    assert "prompt hook" not in talk("c", "SessionStart", "Stop")
    (problem,) = problems(memory)
    assert "No prompt hook" in problem


def test_hooks_that_arrive_raise_no_alarm(talk, memory, monkeypatch):
    ticks = (f"2998-01-01T00:{n // 60:02}:{n % 60:02}Z" for n in range(3600))
    monkeypatch.setattr(
        clock, "now", lambda: next(ticks)
    )  # A person types less than once a second.
    talk("a", "SessionStart", "Stop")
    talk("b", "UserPromptSubmit", "Stop")
    assert "prompt hook" not in talk("c", "SessionStart", "UserPromptSubmit", "Stop")
    assert problems(memory) == []


def test_a_session_without_any_hook_counts_only_after_the_installation(talk, memory):
    talk("a", time="2020-01-01T00:00:00Z")
    assert problems(memory) == []
    talk("b", time=LATER)
    (problem,) = problems(memory)
    assert "No hook came" in problem


def test_a_server_whose_package_was_replaced_says_so(repo, tmp_path):
    package = tmp_path / "site" / "rememo"
    shutil.copytree(Path(rememo.__file__).parent, package)
    environment = os.environ | {"PYTHONPATH": str(package.parent)}
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "rememo", "mcp"], cwd=repo, env=environment
    )

    async def checkpoint_after_an_upgrade():
        async with Client(server) as client:
            await client.list_tools()
            shutil.rmtree(package)
            return await client.call_tool("checkpoint", {"focus": "The tax line."})

    result = anyio.run(checkpoint_after_an_upgrade)
    assert result.is_error and "restart the agent" in result.content[0].text
