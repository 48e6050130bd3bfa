"""Command hooks and searches that hand their work to a running server."""

import json
import os
import re
import shutil
import stat
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

import rememo
from rememo import Memory
from rememo.core import error_log
from rememo.core.home import Home
from rig.waiting import wait_until
from support.embedding import real_model
from support.host_sessions import ClaudeCode
from support.mcp_client import connect
from support.user import make_repository

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")
FACT = "The staging database listens on port 7200."
PROMPT = "Which port does the staging database listen on?"
# So that a busy machine does not make the caller give up on the server.
_MAIN = (
    "from rememo.core.relay import ask; ask.__kwdefaults__['patience'] = 3\n"
    "from rememo.__main__ import main; main()"
)


@pytest.fixture(autouse=True)
def note(home, memory):
    memory.write("staging", FACT, name="Staging port")


@pytest.fixture
def start_server(tmp_path):
    """Starts a server in a project of its own, and returns its process."""
    folder = make_repository(tmp_path / "elsewhere")

    def start(**variables):
        before = psutil.Process().children()
        stack.enter_context(connect(folder, "gemini-cli-mcp-client", **variables)).names()
        return next(child for child in psutil.Process().children() if child not in before)

    with ExitStack() as stack:
        yield start


def run(folder, *args, stdin="", **variables):
    """(the output, whether the process opened a workspace itself, the modules that it imported)."""
    command = [sys.executable, "-X", "importtime", "-c", _MAIN, *args]
    done = subprocess.run(
        command, cwd=folder, input=stdin, env=os.environ | variables, capture_output=True, text=True
    )
    modules = set(re.findall(r"\| +([\w.]+)$", done.stderr, re.M))
    return done.stdout, "rememo.store.refresh" in modules, modules


def prompt(session, text=PROMPT, **variables):
    payload = json.dumps(session.payload("prompt", prompt=text))
    return run(session.folder, "hook", session.name, stdin=payload, **variables)


def test_a_server_gives_each_host_the_hooks_own_answer(new_session, repo, start_server):
    alone, was_alone, _ = prompt(new_session(repo))
    start_server()
    session = new_session(repo)
    served, is_alone, modules = prompt(session)
    assert served == alone and was_alone and not is_alone
    assert not modules & {"json", "pathlib", "socket", "sqlite3"}
    assert FACT not in prompt(session)[0]


def test_the_hooks_variables_decide_and_never_the_servers(repo, tmp_path, start_server):
    other = str(make_repository(tmp_path / "other"))
    start_server(REMEMO_MODE="off", CLAUDE_PROJECT_DIR=other)
    replies = [
        prompt(ClaudeCode(repo), **variables)[:2]
        for variables in ({}, {"REMEMO_MODE": "off"}, {"CLAUDE_PROJECT_DIR": other}, {})
    ]
    assert [FACT in reply for reply, _ in replies] == [True, False, False, True]
    assert not any(is_alone for _, is_alone in replies)


def test_what_only_the_hooks_process_can_tell_stays_there(repo, tmp_path, start_server):
    start_server()
    session = ClaudeCode(repo)
    without_folder = json.dumps(session.payload("prompt", prompt=PROMPT) | {"cwd": ""})
    for reply, is_alone, _ in (
        run(repo, "hook", "claude-code", stdin=without_folder),
        prompt(ClaudeCode(repo), HOME=str(tmp_path)),
        prompt(ClaudeCode(repo), PYTHONPATH=str(tmp_path)),
    ):
        assert FACT in reply and is_alone
    assert run(repo, "hook", "claude-code", stdin="{oops")[0] == ""
    assert [entry.message[:28] for entry in error_log.latest(Home())] == [
        "The hook's input is not JSON"
    ]


def test_a_suspended_or_killed_server_is_passed_over(repo, memory, start_server):
    first = start_server()
    first.suspend()
    reply, is_alone, _ = prompt(ClaudeCode(repo))
    assert FACT in reply and is_alone
    first.resume()
    second = start_server()
    first.kill()
    wait_until(lambda: not first.is_running() or first.status() == "zombie", "its end")
    assert prompt(ClaudeCode(repo))[:2] == (reply, False)
    second.kill()
    assert prompt(ClaudeCode(repo))[:2] == (reply, True)
    assert [entry.action for entry in memory.log().entries].count("recall") == 3
    assert not error_log.latest(Home())


def test_a_server_that_dies_at_its_work_leaves_it_to_the_hook(repo, memory, start_server):
    server, session = start_server(), ClaudeCode(repo)
    (repo / ".claude").mkdir()
    os.mkfifo(pipe := repo / ".claude/settings.json")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", _MAIN, "hook", "claude-code"]
    with subprocess.Popen(command, **pipes) as hook:
        hook.stdin.write(json.dumps(session.payload("prompt", prompt=PROMPT)))
        hook.stdin.close()
        with pipe.open("w"):  # It opens once the server is reading it.
            pipe.unlink()
            server.kill()
            assert FACT in hook.stdout.read()
    assert [entry.action for entry in memory.log().entries].count("recall") == 1


def test_a_search_goes_by_its_own_folder_and_mode(repo, start_server):
    alone = [run(repo, "search", "staging", *flags)[0] for flags in ([], ["--json"])]
    start_server()
    served = [run(repo, "search", "staging", *flags)[:2] for flags in ([], ["--json"])]
    assert served == [(output, False) for output in alone] and "7200" in alone[0]
    assert "Memory is off" in run(repo, "search", "staging", "--json", REMEMO_MODE="off")[0]


def test_sockets_are_private_and_those_of_ended_servers_go(start_server):
    ended = start_server()
    ended.kill()
    wait_until(lambda: not ended.is_running() or ended.status() == "zombie", "its end")
    start_server()
    assert stat.S_IMODE((Home().cache / "servers").stat().st_mode) == 0o700
    assert len(os.listdir(Home().cache / "servers")) == 1


def test_a_sandbox_that_forbids_sockets_changes_nothing(repo, tmp_path, start_server):
    (tmp_path / "sitecustomize.py").write_text(
        "import sys\n"
        "def forbid(event, _):\n"
        "    if event == 'socket.connect':\n"
        "        raise PermissionError(1, 'Operation not permitted')\n"
        "sys.addaudithook(forbid)\n"
    )
    start_server()
    reply, is_alone, _ = prompt(ClaudeCode(repo), PYTHONPATH=str(tmp_path))
    assert FACT in reply and is_alone
    assert prompt(ClaudeCode(repo))[:2] == (reply, False)


def test_a_home_too_long_for_an_address_has_a_server_too(repo, tmp_path, monkeypatch, start_server):
    monkeypatch.setenv("REMEMO_HOME", str(tmp_path / ("long" * 30)))
    with Memory(repo) as memory:
        memory.write("staging", FACT)
    start_server()
    reply, is_alone, _ = prompt(ClaudeCode(repo))
    assert FACT in reply and not is_alone


def test_git_add_ons_and_the_worker_are_the_hooks_own(repo, tmp_path, memory, start_server):
    (programs := tmp_path / "bin").mkdir()
    (programs / "git").write_text(f'#!/bin/sh\necho >> "$TRACE"\nexec {shutil.which("git")} "$@"\n')
    (programs / "git").chmod(0o755)
    (addon := Home().addons / "whose").mkdir(parents=True)
    (addon / "__init__.py").write_text(
        "import os\nfrom rememo.addons import hookimpl\n"
        "@hookimpl\ndef brief(): return 'Traced to ' + os.environ['TRACE']\n"
    )
    memory.config_set("summarizer.command", "sh -c 'echo >> \"$TRACE.model\"'", global_=True)
    servers, hooks = str(tmp_path / "server"), str(tmp_path / "hook")
    start_server(TRACE=servers)
    session = ClaudeCode(repo)

    def served(moment):
        variables = {"TRACE": hooks, "PATH": f"{programs}:{os.environ['PATH']}"}
        payload = json.dumps(session.payload(moment))
        reply, is_alone, _ = run(repo, "hook", session.name, stdin=payload, **variables)
        assert not is_alone
        return reply

    session.user("Move the staging database to another port.")
    session.assistant("It is moved.")
    served("end")
    wait_until(Path(f"{hooks}.model").exists, "the worker's call of the model")
    assert Path(hooks).exists() and not [*tmp_path.glob("server*")]
    assert f"Traced to {hooks}" in served("start")


@pytest.mark.model
@pytest.mark.skipif(sys.platform == "darwin", reason="needs a process's memory maps")
def test_one_server_holds_the_model_for_all(request, memory, repo, start_server):
    def holds_model(process):
        return any(re.search("onnxruntime|numpy", part.path) for part in process.memory_maps())

    memory.config_set("semantic.model", str(real_model(request).folder), global_=True)
    memory.remember(
        "Avatars are cached for a day.", when=["my new profile picture does not appear"]
    )
    memory.reindex()
    text = "I uploaded a different photo of myself but still see the previous one?"
    alone = prompt(ClaudeCode(repo), text)[0]
    first = start_server()
    wait_until(lambda: holds_model(first), "the model")
    assert "Avatars" in alone and prompt(ClaudeCode(repo), text)[:2] == (alone, False)
    with connect(repo, client="claude-code") as second:
        assert second.hook(ClaudeCode(repo), "prompt", prompt=text) == json.loads(alone)
        assert [*filter(holds_model, psutil.Process().children())] == [first]
        first.kill()
        assert "Avatars" in json.dumps(second.hook(ClaudeCode(repo), "prompt", prompt=f"{text}?"))


def test_what_a_server_may_run_for_a_hook_reads_the_callers_variables():
    package = Path(rememo.__file__).parent
    folders = ("hosts", "recall", "rules", "sessions", "store", "surfaces/hooks")
    files = [f for name in folders for f in (package / name).rglob("*.py")]
    reads = re.compile(r"os\.environ\.get|os\.getenv|in os\.environ")
    assert not [f for f in files if "install" not in f.parts and reads.search(f.read_text("utf-8"))]
