"""Uses rememo as a person or a host does: through real processes."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

REMEMO = [sys.executable, "-m", "rememo"]


def git(folder, *args):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", *identity, *args], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def make_repository(folder, origin=None):
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


def commit(folder, message, files=None):
    for name, text in (files or {}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    git(folder, "add", "-A")
    git(folder, "commit", "-q", "--allow-empty", "-m", message)
    return git(folder, "rev-parse", "HEAD")


def files_holding(folder, text):
    """Every file below the folder whose name or bytes hold the text, in any letter case."""
    files = (path for path in folder.rglob("*") if path.is_file())
    return [p for p in files if text.lower().encode() in (p.name.encode() + p.read_bytes()).lower()]


def in_terminal(folder, *args, typed="", columns=80):
    """What a command prints to a terminal, without colour, when the user types `typed`."""
    keyboard, terminal = pytest.importorskip("pty").openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    env = os.environ | {"COLUMNS": str(columns), "NO_COLOR": "1"}
    shown = b""
    with subprocess.Popen([*REMEMO, *args], cwd=folder, env=env, **streams) as process:
        os.close(terminal)
        os.write(keyboard, typed.encode())
        # Linux raises when the other end has closed.
        with open(keyboard, "rb", buffering=0) as screen, suppress(OSError):
            while chunk := screen.read(4096):
                shown += chunk
    assert process.returncode == 0, shown
    return shown.decode().replace("\r\n", "\n")


class User:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *args, stdin="", env=None, status=0):
        done = subprocess.run(
            [*REMEMO, *map(str, args)],
            cwd=self.folder,
            env={**os.environ, **(env or {})},
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def json(self, *args, **options):
        return json.loads(self.run(*args, "--json", **options).stdout)

    def hook(self, event, session="s1", *, host="claude-code", env=None, **fields):
        """The context that the hook injects; empty if it stays silent."""
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(self.folder)}
        payload |= {name: str(value) for name, value in fields.items()}
        reply = json.loads(
            self.run("hook", host, stdin=json.dumps(payload), env=env).stdout or "{}"
        )
        assert "systemMessage" not in reply or "hookSpecificOutput" in reply, reply
        return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def inside(memory, work):
    """Calls `work` with the memory's workspace, for a test of what no command shows."""
    from rememo.api.operations import PLAIN, run

    return run(memory, PLAIN, work)
