"""The commands that `install` writes on Windows run, from a folder with an awkward name."""

import json
import os
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from types import SimpleNamespace

import pytest

from rememo import hosts
from rememo.hosts.install import claude_code, qwen, settings_files, written
from support.tools import TOOLS

AWKWARD = "Tom's and O\N{RIGHT SINGLE QUOTATION MARK}Neil's $tools"


def test_claude_codes_hook_runs_and_on_windows_needs_no_shell(repo, tmp_path):
    folder = tmp_path / AWKWARD
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    Path(paths["purelib"], "rememo.pth").write_text("\n".join(sys.path))
    python = Path(paths["scripts"], "python")

    def rememo(*args):
        command = [python, "-m", "rememo", *args, "--json"]
        return json.loads(subprocess.run(command, cwd=repo, capture_output=True).stdout)

    rememo("install", "claude-code")
    settings = json.loads(hosts.get("claude-code").hooks_file(None).read_bytes())
    (hook,) = settings["hooks"]["SessionStart"][0]["hooks"]
    payload = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(repo)})
    command = [hook["command"], *hook["args"]] if os.name == "nt" else ["sh", "-c", hook["command"]]
    reply = subprocess.check_output(command, input=payload.encode())
    assert "Neil" in hook["command"] and b"rememo-memory" in reply
    told = [f["message"] for f in rememo("doctor")["findings"] if f["subject"] == "claude-code"]
    assert told and not any("hook does not answer" in message for message in told)


@pytest.fixture
def powershell(tmp_path, monkeypatch):
    """Makes the installers write for Windows, and puts PowerShell where `doctor` looks for it."""
    (programs := tmp_path / "bin").mkdir()
    program = TOOLS / "powershell/powershell/pwsh"
    assert program.exists(), "Run scripts/install-hosts."
    (programs / "powershell").symlink_to(program)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.defpath}")
    monkeypatch.setenv("POWERSHELL_TELEMETRY_OPTOUT", "1")
    monkeypatch.setenv("POWERSHELL_UPDATECHECK", "Off")
    for module in (claude_code, qwen, settings_files, written):
        monkeypatch.setattr(module, "sys", SimpleNamespace(platform="win32"))


@pytest.mark.hosts
@pytest.mark.parametrize("name", ["plain", AWKWARD])
def test_powershell_runs_every_hosts_hook(memory, powershell, tmp_path, monkeypatch, name):
    (prefix := tmp_path / name).symlink_to(sys.prefix)
    monkeypatch.setattr(sys, "executable", str(prefix / "bin/python"))
    for host in hosts.NAMES:
        memory.install(host)

    def unanswered():
        return {f.subject for f in memory.doctor().findings if "hook does not answer" in f.message}

    assert unanswered() == set()
    prefix.unlink()
    assert unanswered() == set(hosts.NAMES)
