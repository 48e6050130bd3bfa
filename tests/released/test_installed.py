"""What a released `install` wrote keeps working after an upgrade. Never edit a fixture; add one.

`installed-N/` holds the files of release 0.N, with @PYTHON@ in place of the interpreter's path.
"""

import asyncio
import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from functools import reduce
from pathlib import Path
from types import SimpleNamespace

import pytest
from mcp import Client, StdioServerParameters

from support.host_sessions import SESSIONS
from support.mcp_client import connect

PYTHON = Path(sys.executable).as_posix()
RULE, FACT = "Ask before migrating.", "The staging database listens on port 7200."
PROMPT = "Which port does the staging database listen on?"


@pytest.fixture(params=["installed-1", "installed-2"])
def installed(request):
    def read(name, python=PYTHON):
        path = Path(__file__).with_name(request.param) / name
        if not path.exists():
            pytest.skip("that release did not know this host")
        return path.read_text(encoding="utf-8").replace("@PYTHON@", python)

    return read


@pytest.fixture(autouse=True)
def notes(memory):
    memory.slot_create("rules", pinned=True)
    memory.write("slots/rules", RULE, force=True)
    memory.write("staging", FACT)


def checkpoints(home):
    """Read from the files, since a `Memory` would catch up on what a hook failed to save."""
    return "".join(p.read_text(encoding="utf-8") for p in home.rglob("checkpoints/**/*.md"))


def run_command(hook, payload, folder):
    done = subprocess.run(
        hook["command"],
        shell=True,
        cwd=folder,
        input=json.dumps(payload),
        capture_output=True,
        encoding="utf-8",
        timeout=60,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def call_tool(hook, payload, folder):
    with connect(folder) as server:
        return server.call(hook["tool"], **filled(hook["input"], payload))


def filled(template, payload):
    """The template with its `${field.inner}` placeholders replaced, as a host replaces them."""
    if isinstance(template, dict):
        return {name: filled(value, payload) for name, value in template.items()}
    if not template.startswith("${"):
        return template
    return reduce(
        lambda value, name: value and value.get(name, ""), template[2:-1].split("."), payload
    )


HOOK_CALLERS = {"command": run_command, "mcp_tool": call_tool}


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a POSIX shell")
@pytest.mark.parametrize(
    ("host", "file", "prompt", "saving"),
    [
        ("claude-code", "claude-code-hooks.json", "UserPromptSubmit", "Stop PreCompact SessionEnd"),
        ("codex", "codex-hooks.json", "UserPromptSubmit", "Stop PreCompact SessionEnd"),
        ("gemini", "gemini.json", "BeforeAgent", "AfterAgent PreCompress SessionEnd"),
    ],
)
def test_the_hooks(installed, host, file, prompt, saving, repo, home):
    hooks = json.loads(installed(file, shlex.quote(PYTHON)))["hooks"]
    session = SESSIONS[host](repo)

    def fire(event, **fields):
        payload = {"hook_event_name": event, "session_id": session.id, "cwd": str(repo), **fields}
        payload["transcript_path"] = str(session.path)
        hook = hooks.pop(event)[0]["hooks"][0]
        reply = json.loads(HOOK_CALLERS[hook["type"]](hook, payload, repo) or "{}")
        assert "systemMessage" not in reply or "hookSpecificOutput" in reply, reply
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")

    context = fire("SessionStart", source="startup") + fire(prompt, prompt=PROMPT)
    assert RULE in context and FACT in context
    if "SubagentStart" in hooks:
        assert RULE in fire("SubagentStart", agent_id="a1")
    for event in [name for name in hooks if "Tool" in name]:
        fire(event, tool_name="mcp__rememo__search", tool_input={"query": "port"})
    for event in saving.split():
        session.user(f"Fix the CSV export before {event}.")
        session.assistant("Done.")
        fire(event)
        assert f"before {event}" in checkpoints(home)
    assert not hooks


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a POSIX shell")
@pytest.mark.parametrize(
    ("file", "event"),
    [
        ("copilot-hooks.json", "SessionStart"),
        ("cursor-hooks.json", "sessionStart"),
        ("qwen.json", "SessionStart"),
    ],
)
def test_the_other_hosts_start_hooks(installed, file, event, repo):
    (entry,) = json.loads(installed(file, shlex.quote(PYTHON)))["hooks"][event]
    (hook,) = entry.get("hooks", [entry])
    session = {"session_id": "s1", "conversation_id": "s1"}
    folder = {"cwd": str(repo), "workspace_roots": [str(repo)]}
    assert RULE in run_command(hook, {"hook_event_name": event, **session, **folder}, repo)


@pytest.mark.parametrize(
    ("file", "table"),
    [
        ("claude-code-mcp.json", "mcpServers"),
        ("codex-mcp.toml", "mcp_servers"),
        ("gemini.json", "mcpServers"),
        ("opencode-mcp.json", "mcp"),
        ("copilot-mcp.json", "mcpServers"),
        ("pi-mcp.json", "mcpServers"),
        ("qwen.json", "mcpServers"),
    ],
)
def test_the_mcp_entries(installed, file, table, repo):
    parse = tomllib.loads if file.endswith(".toml") else json.loads
    entry = parse(installed(file))[table]["rememo"]
    program, *args = [entry["command"], *entry["args"]] if "args" in entry else entry["command"]
    server = StdioServerParameters(command=program, args=args, cwd=repo, env=dict(os.environ))

    async def search():
        async with Client(server, cache=None) as client:
            return await client.call_tool("search", {"query": "staging"})

    assert FACT in asyncio.run(search()).content[0].text


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_the_opencode_plugin(installed, repo, home, tmp_path):
    session = SESSIONS["opencode"](repo)
    session.user("Fix the CSV export.")
    session.assistant("Done.")
    plugin = tmp_path / "rememo.mjs"
    plugin.write_text(installed("opencode-plugin.js"), encoding="utf-8")
    caller = Path(__file__).with_name("opencode_caller.mjs")
    printed = subprocess.check_output(
        ["node", caller, plugin, session.id, PROMPT, session.path.parent],
        cwd=repo,
        env={**os.environ, "OPENCODE_DB": str(tmp_path / "opencode.db")},
        timeout=120,
    )
    given = json.loads(printed)
    assert [notice for notice in given["notices"] if "recalled" not in notice] == []
    assert [RULE in brief for brief in given["briefs"]] == [True, True, True]
    assert FACT in given["recall"]
    assert "Fix the CSV export." in checkpoints(home)


class Tau:
    """Stands in for the object that Tau hands to an extension."""

    def __init__(self, session):
        self.events, self.commands, self.tools = {}, {}, {}
        self.sections, self.messages, self.notices = [], [], []
        self.context = SimpleNamespace(
            cwd=session.folder,
            session_id=session.id,
            is_running=False,
            transcript=[],
            paths=SimpleNamespace(project_session_dir=lambda _: session.path.parent),
        )

    def on(self, event, handler):
        self.events[event] = handler

    def register_command(self, name, handler, description):
        self.commands[name] = handler

    def register_tool(self, tool):
        self.tools[tool.name] = tool

    def add_prompt_section(self, title, text):
        self.sections.append(text)

    def send_custom_message(self, text, custom_type, deliver_as):
        self.messages.append(text)

    def notify(self, text, level="info"):
        self.notices.append((level, text))

    async def append_entry(self, kind, data):
        pass

    async def fire(self, event, **fields):
        await self.events[event](SimpleNamespace(**fields), self.context)


def test_the_tau_extension(installed, repo, home, memory, monkeypatch):
    tools = SimpleNamespace(AgentTool=SimpleNamespace, AgentToolResult=SimpleNamespace)
    monkeypatch.setitem(sys.modules, "tau_agent.tools", tools)
    monkeypatch.setenv("REMEMO_TAU_SESSION", "")  # The extension sets it; this undoes that.
    extension, session = {}, SESSIONS["tau"](repo)
    exec(installed("tau-extension.py.txt"), extension)
    tau = Tau(session)
    extension["setup"](tau)
    assert tau.sections[0]

    async def converse():
        await tau.fire("input", text=PROMPT, source="interactive")
        await tau.fire("agent_start")
        assert RULE in tau.messages[0] and FACT in tau.messages[0]
        await tau.tools["rememo_remember"].execute_fn("call-1", {"text": "Lint with ruff."})
        assert ("tau", session.id) in [(e.agent, e.session) for e in memory.log(limit=1).entries]
        for event in ("agent_settled", "compaction_start", "session_shutdown"):
            session.user(f"Fix the CSV export before {event}.")
            session.assistant("Done.")
            await tau.fire(event)
            assert f"before {event}" in checkpoints(home)
        assert all("checkpoint saved" in text or "recalled" in text for _, text in tau.notices)
        tau.commands["checkpoint"]("the quoting of commas", None)
        tau.commands["orient"]("staging", None)
        await tau.fire("session_shutdown")

    asyncio.run(converse())
    assert {level for level, _ in tau.notices} == {"info"}
    assert "the quoting of commas" in checkpoints(home)
    assert any(RULE in text for _, text in tau.notices)
    tau.commands["remember"]("Deploy on Tuesdays.", None)
    assert "Deploy on Tuesdays." in [hit.text for hit in memory.search("Tuesdays").hits]
    assert memory.status().project_id in tau.commands["memory"]("", None)
