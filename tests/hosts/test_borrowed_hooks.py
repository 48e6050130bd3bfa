"""Other hosts load Claude Code's hooks. Such a call counts as that host's, once."""

import os

import pytest

from support.hooked import fire

RULE = "Ask before migrating."
START = {"hook_event_name": "SessionStart", "session_id": "s1", "source": "startup"}
TIMED = START | {"timestamp": "2026-10-27T18:50:00Z"}
IN_VS_CODE = TIMED | {"transcript_path": "/data/GitHub.copilot-chat/transcripts/s1.jsonl"}
IN_VS_CODES_MANUAL = {"hookEventName": "SessionStart", "sessionId": "s1", "timestamp": "2026-10-27"}
IN_CURSOR = {"hook_event_name": "sessionStart", "conversation_id": "s1", "cursor_version": "3.2"}


def briefed(memory):
    return [entry.agent for entry in memory.log().entries if entry.action == "brief"]


@pytest.mark.parametrize("name", ["claude-code", "plugin"])
@pytest.mark.parametrize(
    ("host", "payload", "variables"),
    [
        ("copilot", TIMED, ["CLAUDE_PROJECT_DIR", "COPILOT_PROJECT_DIR"]),
        ("copilot", TIMED, []),
        ("copilot", IN_VS_CODE, ["CLAUDE_PROJECT_DIR"]),
        ("copilot", IN_VS_CODES_MANUAL, []),
        ("cursor", IN_CURSOR, ["CLAUDE_PROJECT_DIR"]),
        ("qwen", TIMED, ["CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "QWEN_PROJECT_DIR"]),
    ],
)
@pytest.mark.parametrize("project", [False, True])
def test_the_real_host_is_answered_until_it_has_hooks_of_its_own(
    name, host, payload, variables, project, repo, memory, monkeypatch
):
    (folder := repo / "package").mkdir()
    for variable in variables:
        monkeypatch.setenv(variable, str(folder))
    where = {"workspace_roots": [str(folder)]} if host == "cursor" else {"cwd": str(folder)}
    memory.append("slots/tool_guidelines", RULE)
    assert RULE in str(fire(name, payload | where))
    assert briefed(memory) == [host]
    memory.install(host, project=project)
    assert fire(name, payload | where) == {}
    assert memory.status().last_error == ""


@pytest.mark.parametrize(("payload", "variable"), [(START, "QWEN_PROJECT_DIR"), (TIMED, "TERM")])
def test_claude_code_is_not_mistaken_for_another(payload, variable, repo, memory, monkeypatch):
    """Not when another host's hook started it, nor if its payloads gain a timestamp."""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    monkeypatch.setenv(variable, str(repo))
    memory.append("slots/tool_guidelines", RULE)
    assert RULE in str(fire("claude-code", payload | {"cwd": str(repo)}))
    assert briefed(memory) == ["claude-code"]


@pytest.mark.parametrize("name", ["claude-code", "plugin"])
@pytest.mark.parametrize(
    ("variable", "transcript", "agents"),
    [
        ("DEVIN_PROJECT_DIR", "", []),
        ("FACTORY_PROJECT_DIR", "~/.factory/projects/shop/s1.jsonl", []),
        ("FACTORY_PROJECT_DIR", "~/.claude/projects/shop/s1.jsonl", ["claude-code"]),
    ],
)
def test_a_host_that_rememo_does_not_know_is_not_recorded_as_claude_code(
    name, variable, transcript, agents, repo, memory, monkeypatch
):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo))
    monkeypatch.setenv(variable, str(repo))
    payload = START | {"cwd": str(repo), "transcript_path": os.path.expanduser(transcript)}
    assert bool(fire(name, payload)) == bool(agents)
    assert briefed(memory) == agents
    assert memory.status().last_error == ""
