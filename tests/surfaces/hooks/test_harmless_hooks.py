"""Whatever a hook meets, the agent's work goes on, and nothing is left behind."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from rememo import hosts
from rememo.core import error_log
from rememo.core.home import Home
from rememo.core.lock import locked
from rig.waiting import wait_until
from support.host_sessions import SESSIONS, ClaudeCode, Codex
from support.user import REMEMO, commit


def run_hook(user, session, moment, **fields):
    """Exit 0, and nothing or one object with keys that every host accepts."""
    payload = json.dumps(session.payload(moment, **fields))
    reply = json.loads(user.run("hook", session.name, stdin=payload).stdout or "{}")
    assert reply.keys() <= {"hookSpecificOutput", "systemMessage", "recalled"}
    return reply


def last_failure():
    return error_log.latest(Home())[-1].message


def test_bad_input_is_logged_and_blocks_nothing(user, session):
    for stdin in ("", "{oops"):
        assert user.run("hook", session.name, stdin=stdin).stdout == ""
        assert "not JSON" in last_failure()
    run_hook(user, session, "turn_end", transcript_path=str(user.folder / "missing"))
    assert "no transcript" in last_failure()


def test_a_held_lock_is_logged_and_only_delays_the_checkpoint(user, session, memory, home):
    memory.append("slots/tool_guidelines", "Ask before migrating.")
    session.user("Fix the CSV export.")
    with locked(home / "state/write.lock", 5):
        run_hook(user, session, "turn_end")
        assert "held the lock" in last_failure()
        assert "Ask before migrating." in session.start()
    memory.jobs_run()
    assert "Fix the CSV export." in memory.list(type="checkpoint").notes[0].summary


def test_an_unusable_store_is_told_to_the_user_once(user, session, home):
    home.write_text("not a folder")
    assert "Cannot use" in run_hook(user, session, "start", source="startup")["systemMessage"]
    assert run_hook(user, session, "prompt", prompt="Hello.") == {}


def test_the_reply_has_the_hosts_exact_shape(user, session, memory):
    memory.append("slots/tool_guidelines", "Łódź ✓ 東京")
    memory.config_set("recall.announce", False)
    moment = "prompt" if session.name == "gemini" else "start"
    reply = run_hook(user, session, moment, source="startup", prompt="Hello.")
    context = reply["hookSpecificOutput"].pop("additionalContext")
    assert reply == {"hookSpecificOutput": {"hookEventName": session.events[moment]}}
    assert "Łódź ✓ 東京" in context


def test_hooks_from_subfolders_write_nothing_in_the_repository(new_session, repo, checkpoints):
    commit(repo, "Start", {f"{folder}/x.py": "" for folder in ("a", "b", "b/c")})

    def files():
        return {path: path.stat().st_mtime_ns for path in repo.rglob("*") if path.is_file()}

    before = files()
    for folder in ("a", "b", "b/c"):
        session = new_session(repo / folder)
        session.user("Fix the CSV export.")
        for moment in session.events:
            session.fire(moment, source="startup", prompt="Fix the CSV export.")
    assert files() == before
    assert len(checkpoints()) == 3


@pytest.mark.skipif(sys.platform == "win32", reason="uses shell scripts")
def test_no_agent_is_called_and_no_process_stays(repo, home, tmp_path, monkeypatch):
    for host in map(hosts.get, hosts.NAMES):
        (tmp_path / host.program).write_text(f"#!/bin/sh\ntouch {tmp_path}/called\n")
        (tmp_path / host.program).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    for session in (kind(repo) for kind in SESSIONS.values()):
        for number in range(4):
            session.user(f"Fix export number {number}.")
            for moment in session.events:
                session.fire(moment, source="startup", prompt="Fix the export.")
    subprocess.run([*REMEMO, "mcp"], cwd=repo, stdin=subprocess.DEVNULL, timeout=60, check=True)

    def workers():
        children = (p for p in psutil.Process().children() if p.status() != psutil.STATUS_ZOMBIE)
        return [child for child in children if child.cwd().startswith(str(home))]

    wait_until(lambda: not workers(), "the worker's exit")
    assert not (tmp_path / "called").exists()


def imports_of(session, moment, prompt="Hello."):
    """(the reply, the modules that the hook's process has imported by its end)."""
    program = (
        "import os, sys; before, leave = set(sys.modules), os._exit\n"
        "os._exit = lambda _: (print(*set(sys.modules) - before, file=sys.stderr), leave(0))\n"
        "from rememo.__main__ import main; main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", program, "hook", session.name],
        input=json.dumps(session.payload(moment, source="startup", prompt=prompt)),
        capture_output=True,
        text=True,
    )
    return done.stdout, set(done.stderr.split())


def test_a_start_on_many_notes_loads_no_heavy_library(memory, repo):
    folder = os.path.dirname(memory.remember("The first fact.").path)
    for number in range(2000):
        with open(f"{folder}/note-{number}.md", "w", encoding="utf-8") as file:
            file.write(f"Fact number {number}.")
    memory.reindex()
    reply, modules = imports_of(Codex(repo), "start")
    assert "2,001 notes" in reply
    assert not modules & {"mcp", "pydantic", "numpy", "onnxruntime", "tree_sitter", "click"}


def test_a_prompt_loads_no_settings_editor_or_writer(session):
    session.start()
    session.turn("Fix the CSV export.")
    modules = imports_of(session, "prompt")[1]
    assert "rememo.recall.prompt.deliver" in modules
    assert not modules & {
        "rememo.hosts.install.base",
        "rememo.store.files.writer",
        "yaml",
        "tomlkit",
    }


def test_a_silent_prompt_imports_exactly_these_modules(memory, repo):
    """Imports are most of a cold hook's time. Add to the list only what every prompt needs."""
    memory.remember("The logger writes to the audit bucket every night, in batches of a thousand.")
    session = ClaudeCode(repo)
    session.start()
    session.turn("Fix the CSV export.")
    memory.jobs_run()
    reply, modules = imports_of(session, "prompt", "Rename the logger in the payment handler.")
    assert reply == ""
    ours = {name for name in modules if name.partition(".")[0] == "rememo"}
    assert ours == set(Path(__file__).with_name("prompt_imports.txt").read_text().split())
    assert {name.partition(".")[0] for name in modules - ours} <= sys.stdlib_module_names
    assert not modules & {"dataclasses", "hashlib", "logging", "shlex", "subprocess", "tomllib"}


@pytest.mark.parametrize("moment", ["start", "turn_end"])
def test_a_start_and_a_turns_end_do_without_the_records(repo, moment):
    session = ClaudeCode(repo)
    session.turn("Fix the CSV export.")
    session.user("Add a header.")
    assert "rememo.records" not in imports_of(session, moment, "")[1]


@pytest.mark.parametrize("kind", [ClaudeCode, Codex])
def test_the_plugin_yields_to_installed_hooks(kind, repo, memory, user):
    memory.append("slots/tool_guidelines", "Ask before migrating.")
    payload = json.dumps(kind(repo).payload("start", source="startup"))
    env = {"CLAUDE_PROJECT_DIR": str(repo)} if kind is ClaudeCode else {}
    assert "Ask before migrating." in user.run("hook", "plugin", stdin=payload, env=env).stdout
    assert memory.log().entries[0].agent == kind.name
    memory.install(kind.name)
    assert user.run("hook", "plugin", stdin=payload, env=env).stdout == ""
