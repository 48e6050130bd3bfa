"""Which form of hook is installed, and what `doctor` makes of what it finds."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rememo import hosts
from rememo.api.admin import install
from rememo.hosts.base import calls_our_hook
from rememo.hosts.install import claude_code, codex

REPOSITORY = Path(__file__).parents[2]
SERVED = {
    "claude-code": {"UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"},
    "codex": {"UserPromptSubmit", "PreToolUse", "PostToolUse"},
}
each_host = pytest.mark.parametrize("host", SERVED)
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts and links")


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on PATH, so that no real host is asked for its version."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    return folder


def hooks_in(file):
    return {event: g["hooks"][0] for event, (g,) in json.loads(file.read_text())["hooks"].items()}


def served(host, project=None):
    hooks = hooks_in(hosts.get(host).hooks_file(project))
    return {event for event, hook in hooks.items() if hook["type"] == "mcp_tool"}


def findings(memory, host):
    found = memory.doctor().findings
    return [(f.state, f.message) for f in found if f.subject == host and "review" not in f.message]


def put_released_files(host):
    file = hosts.get(host).hooks_file(None)
    servers = (
        Path.home() / ".claude.json" if host == "claude-code" else file.with_name("config.toml")
    )
    file.parent.mkdir(exist_ok=True)
    for path, name in ((file, f"{host}-hooks.json"), (servers, f"{host}-mcp.*")):
        (source,) = (REPOSITORY / "tests/released/installed-1").glob(name)
        path.write_text(source.read_text().replace("@PYTHON@", sys.executable))


@each_host
def test_prompt_and_tool_hooks_go_to_the_server_unless_the_flag_says_otherwise(memory, host):
    memory.install(host, command_hooks=True)
    commands = hosts.get(host).hooks_file(None).read_text()
    assert served(host) == set()
    assert {state for state, _ in findings(memory, host)} <= {"ok"}
    memory.install(host)
    assert served(host) == SERVED[host]
    memory.install(host, command_hooks=True)
    assert hosts.get(host).hooks_file(None).read_text() == commands


@pytest.mark.parametrize(
    ("host", "version", "is_new"),
    [
        ("claude-code", "2.1.99 (Claude Code)", False),
        ("claude-code", "2.1.118 (Claude Code)", True),
        ("codex", "codex-cli 0.149.1", False),
        ("codex", "codex-cli 0.177.0", True),
    ],
)
def test_an_old_host_gets_commands(memory, programs, host, version, is_new):
    program = programs / hosts.get(host).program
    program.write_text(f"#!/bin/sh\necho '{version}'\n")
    program.chmod(0o755)
    memory.install(host)
    assert bool(served(host)) == is_new


@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.parametrize("launcher", [["C:\\My Tools\\rememo.exe"], ["python", "-m", "rememo"]])
def test_a_program_with_arguments_is_known_as_our_hook(launcher, sort_keys):
    hook = {"command": launcher[0], "args": [*launcher[1:], "hook", "claude-code"]}
    text = json.dumps(hook, indent=2, sort_keys=sort_keys)
    assert calls_our_hook(text) and not calls_our_hook(text.replace("rememo", "not-rememo"))


def test_a_projects_claude_settings_hold_only_what_other_hosts_can_read(memory, repo):
    memory.install("claude-code", project=True)
    assert served("claude-code", repo) == set()


@each_host
def test_doctor_suggests_the_upgrade_of_released_hooks(memory, host):
    put_released_files(host)
    assert [state for state, _ in findings(memory, host)] == ["note"]
    memory.install(host)
    assert served(host) == SERVED[host]  # each event still has one hook


def test_doctor_runs_the_command_that_was_written(memory):
    memory.install("gemini")
    file = hosts.get("gemini").hooks_file(None)
    file.write_text(file.read_text().replace(f"{sys.executable} ", "/removed/python "))
    ((state, message), *_) = findings(memory, "gemini")
    assert state == "problem" and "/removed/python" in message


def test_doctor_notices_a_server_that_is_off_gone_or_mute(memory, repo):
    memory.install("claude-code")
    file = Path.home() / ".claude.json"
    installed = json.loads(file.read_text())
    for change, told in (
        ({"projects": {str(repo): {"disabledMcpServers": ["rememo"]}}}, "switched off"),
        ({"mcpServers": {}}, "lacks the MCP server"),
        ({"mcpServers": {"rememo": {"command": "/removed/python"}}}, "does not answer"),
    ):
        file.write_text(json.dumps(installed | change))
        ((state, message),) = findings(memory, "claude-code")
        assert state == "problem" and told in message


def test_doctor_notices_codexs_server_switched_off(memory):
    memory.install("codex")
    with (Path.home() / ".codex/config.toml").open("a") as config:
        config.write("enabled = false\n")
    assert "switched off" in findings(memory, "codex")[0][1]


def test_doctor_reports_an_mcp_package_that_cannot_be_imported(user, tmp_path):
    user.run("install", "claude-code")
    (tmp_path / "mcp.py").write_text("raise OSError('DLL load failed')")
    done = user.run("doctor", env={"PYTHONPATH": str(tmp_path)}, status=1)
    assert "DLL load failed" in done.stdout and "--command-hooks" in done.stdout


def test_hooks_go_through_the_link_that_an_upgrade_moves(memory, programs, tmp_path, monkeypatch):
    def upgrade(version):
        (folder := tmp_path / version).mkdir()
        (folder / "rememo").write_text(f'#!/bin/sh\nexec "{python}" -m rememo "$@"\n')
        (folder / "rememo").chmod(0o755)
        (programs / "rememo").unlink(missing_ok=True)
        (programs / "rememo").symlink_to(folder / "rememo")

    python = sys.executable
    upgrade("1.0")
    assert install.launcher()[0] == python  # The link leads to another installation.
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(tmp_path / "1.0/python"))
        for host in hosts.NAMES:
            assert "1.0" not in "".join(change.diff for change in memory.install(host).changes)
    upgrade("1.1")
    shutil.rmtree(tmp_path / "1.0")
    command = hooks_in(hosts.get("claude-code").hooks_file(None))["SessionStart"]["command"]
    payload = json.dumps(
        {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(tmp_path)}
    )
    assert "rememo-memory" in subprocess.check_output(command, shell=True, input=payload, text=True)


def test_the_plugin_has_the_hooks_that_install_writes():
    command, folder = "rememo hook plugin", REPOSITORY / "plugin"
    for_claude = claude_code.hooks_for("plugin", {"command": command}, "plugin:rememo:rememo")
    assert hooks_in(folder / "hooks/hooks.json") == for_claude
    for_codex = codex.hooks_for("plugin", command, "rememo")
    assert hooks_in(folder / "hooks/codex.json") == for_codex
    server = json.loads((folder / ".mcp.json").read_text())["mcpServers"]["rememo"]
    assert server["env_vars"] == codex.PASSED_VARIABLES


def test_doctor_gets_an_answer_from_what_was_written_for_every_host(memory):
    for host in hosts.NAMES:
        memory.install(host)
    found = memory.doctor().findings
    assert [f for f in found if "does not answer" in f.message or "lacks" in f.message] == []
    assert ("mcp", "ok") in [(f.subject, f.state) for f in found]


@pytest.mark.parametrize("is_shared", [False, True])
def test_an_upgrade_widens_our_hook_to_every_tool_and_no_other_hook(memory, is_shared):
    memory.install("claude-code")
    file = hosts.get("claude-code").hooks_file(None)
    settings = json.loads(file.read_text())
    (group,) = settings["hooks"]["PreToolUse"]
    theirs = [{"type": "command", "command": "./audit"}] * is_shared
    ours = group["hooks"][0]
    group.update(matcher="mcp__.*rememo__.*", hooks=[ours, *theirs])
    file.write_text(json.dumps(settings))
    assert [state for state, _ in findings(memory, "claude-code")] == ["note"]
    memory.install("claude-code")
    kept = [{"matcher": "mcp__.*rememo__.*", "hooks": theirs}] * is_shared
    assert json.loads(file.read_text())["hooks"]["PreToolUse"] == [*kept, {"hooks": [ours]}]


def test_doctor_says_that_geminis_sandbox_keeps_hooks_from_saving(memory, monkeypatch):
    memory.install("gemini")
    assert "sandbox" not in str(findings(memory, "gemini"))
    monkeypatch.setenv("GEMINI_SANDBOX", "docker")
    assert "sandbox" in str(findings(memory, "gemini"))
