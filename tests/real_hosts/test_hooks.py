"""Hooks on tool calls, and hooks with no process of their own, in the real hosts."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from rememo import hosts
from rememo.api.admin import install
from rememo.hosts.claude_code import project_folder
from rememo.hosts.install import claude_code
from rig.steps import say
from rig.waiting import wait_until
from support.user import git

FACT = "Invoices round half to even, because the ledger does and the auditors compare the two."
ON_FILE = "The tax table is generated, so change rates.csv and never edit it by hand."
# On a busy machine, Qwen Code can miss the output of a command that exits at once.
CHECK = "test -e wombat.key || { echo 'Error: the signing key is absent'; sleep 1; exit 1; }\n"
COUNTER = """\
import os, sys
if sys.orig_argv[-2:-1] == ["hook"] or "--lines" in sys.orig_argv:
    with open(os.path.expanduser("~/hook-processes"), "a") as log:
        log.write("started\\n")
"""


def only(*names):
    return pytest.mark.parametrize("host", names, indirect=True)


def test_a_files_note_and_an_errors_fix_reach_the_model(host, connect, store, sandbox):
    connect(host)
    (sandbox.project / "check.sh").write_text(CHECK)
    (sandbox.project / "tax.py").write_text("RATE = 1\n")
    store.remember(ON_FILE, name="Generated", description="A generated file", path="tax.py")
    check = host.shell("sh check.sh")
    host.run("See to the checks.", check, host.shell("touch wombat.key"), check, say("Done."))
    (sandbox.project / "wombat.key").unlink()

    edit = host.edit_file("tax.py", "RATE = 1", "RATE = 2")
    run = host.run("Hello.", edit, host.shell("cat tax.py"), check, say("Done."))
    assert ON_FILE not in run.turns[0].memory
    assert run.turns[-1].memory.count(ON_FILE) == 1
    assert "It ran: `touch wombat.key`" not in run.turns[-2].memory
    assert "It ran: `touch wombat.key`" in run.turns[-1].memory
    assert "rememo: recalled" not in run.turns[-1].text
    assert store.status().last_error == ""


@pytest.mark.parametrize(
    ("host", "processes"),
    # A start, a turn's end and an end; or the one child of a bridge.
    [("claude-code", 3), ("codex", 3), ("tau", 1), ("opencode", 1), ("pi", 1)],
    indirect=["host"],
)
def test_no_process_starts_for_a_prompt_or_a_tool(host, processes, connect, store, sandbox):
    connect(host)
    store.remember(FACT, name="Money rule", description="On money")
    (sandbox.root / "sitecustomize.py").write_text(COUNTER)
    steps = [host.shell("echo one"), host.shell("echo two"), say("Half to even.")]
    run = host.run("How should invoices round?", *steps, env={"PYTHONPATH": str(sandbox.root)})
    assert FACT in run.turns[0].memory
    assert (sandbox.home / "hook-processes").read_text().count("started") == processes
    assert "hook" not in run.tool_result.lower()


@only("claude-code", "codex", "tau", "opencode", "pi")
def test_the_session_goes_on_when_the_server_is_killed(host, connect, store, sandbox):
    connect(host)
    wait = host.shell("touch waiting; until test -e killed; do sleep 0.1; done")
    process = host.start("Paint the fence.", wait, host.shell("echo $((6*7))"), say("Painted."))
    wait_until((sandbox.project / "waiting").exists, "the first command", timeout=90)
    children = psutil.Process(process.pid).children(recursive=True)
    (server,) = [c for c in children if c.cmdline()[-1:] == ["--lines"]] or [
        c for c in children if c.cmdline()[-1:] == ["mcp"]
    ]
    server.kill()
    (sandbox.project / "killed").touch()
    assert "Painted." in process.finish().stdout
    assert "42" in host.model.turns[-1].tool_results[-1]
    assert "Paint the fence." in store.list(type="checkpoint").notes[0].summary


@only("claude-code", "codex", "opencode", "opencode-2")
def test_a_subagent_and_its_parent_each_get_a_files_note(host, connect, store, sandbox):
    connect(host)
    (sandbox.project / "tax.py").write_text("RATE = 1\n")
    store.remember(ON_FILE, name="Generated", description="A generated file", path="tax.py")
    subagent = host.subagent("Look.", host.shell("echo coats: $((6 * 7)); cat tax.py"))
    run = host.run("Hello.", subagent, host.shell("cat tax.py"), say("Seen."))
    assert ON_FILE in next(turn for turn in run.turns if "coats: 42" in turn.text).memory
    assert run.turns[-1].memory.count(ON_FILE) == 1


@pytest.mark.parametrize("platform", ["linux", "win32"])
def test_claude_code_runs_a_command_from_a_path_with_a_space(
    claude, sandbox, store, monkeypatch, platform
):
    (folder := sandbox.root / "My Tools").symlink_to(sys.prefix)
    python = folder / Path(sys.executable).relative_to(sys.prefix)
    monkeypatch.setenv("PATH", sandbox.env["PATH"])
    monkeypatch.setattr(install, "launcher", lambda: [str(python), "-m", "rememo"])
    monkeypatch.setattr(claude_code, "sys", SimpleNamespace(platform=platform))
    store.install("claude-code", command_hooks=True)
    hooks = json.loads(hosts.get("claude-code").hooks_file(None).read_text())["hooks"]
    assert ("args" in hooks["UserPromptSubmit"][0]["hooks"][0]) == (platform == "win32")
    store.remember(FACT, name="Money rule", description="On money")
    assert FACT in claude.run("How should invoices round?").turns[0].memory


def test_claude_codes_folder_for_a_long_path_is_found(claude, sandbox, store):
    (folder := sandbox.project / ("a" * 120) / ("é😀b" * 30)).mkdir(parents=True)
    claude.run("Hello.", cwd=folder)
    assert len(list(project_folder(folder).glob("*.jsonl"))) == 1


@pytest.mark.parametrize("start", ["package", "../linked"])
def test_claude_codes_local_settings_are_the_main_checkouts(claude, sandbox, store, start):
    git(sandbox.project, "commit", "--allow-empty", "-m", "Start")
    git(sandbox.project, "worktree", "add", "../linked")
    folder = (sandbox.project / start).resolve()
    for place in (sandbox.project, folder):
        (place / ".claude").mkdir(parents=True)
        setting = {"autoMemoryDirectory": f"~/notes-of-{place.name}"}
        (place / ".claude/settings.local.json").write_text(json.dumps(setting))
    found = hosts.get("claude-code").memory_folder(sandbox.project, folder)
    assert str(found) in claude.run("Hello.", cwd=folder).turns[0].text


@only("claude-code", "qwen", "opencode", "opencode-2")
def test_the_hosts_summarizer_is_told_to_keep_the_users_words(host, connect, store):
    connect(host).run("Paint the fence, but never the gate.", say("Painted."))
    (request, *_) = host.compact("Go on.", say("Ok.")).compactions
    instructions = request.text.partition("keep in their own words")[2].partition("/rememo-memory")
    assert "never the gate" in instructions[0]
