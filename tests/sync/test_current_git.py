"""Sync under a current git with the defaults of Git 3.0: reftable and SHA-256."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rememo.store.files.remotes import HISTORY
from support.current_git import use_current_git
from support.machines import folder_of, make_remote, scope_files
from support.user import git

pytestmark = pytest.mark.hosts


@pytest.fixture(autouse=True)
def current_git(monkeypatch):
    use_current_git(monkeypatch)


def history(memory, *args):
    return git(folder_of(memory), f"--git-dir={HISTORY}", *args)


def sha1_remote(folder):
    git(folder.parent, "init", "-q", "--bare", "--object-format=sha1", folder)
    return str(folder)


def test_two_machines_merge_through_a_sha256_remote(pair):
    laptop, desktop = pair
    laptop.append("plan", "from the laptop")
    desktop.replace("plan", "first", "opening")
    assert [m.sync().received for m in (laptop, desktop, laptop, desktop)] == [0, 1, 1, 0]
    assert scope_files(laptop) == scope_files(desktop)
    assert len(history(laptop, "rev-parse", "main")) == 64
    assert history(laptop, "rev-parse", "--show-ref-format") == "files"  # An older git reads these.


def test_a_move_to_a_remote_with_the_other_hash_keeps_the_shared_history(pair, tmp_path):
    laptop, desktop = pair
    laptop.forget("plan")
    desktop.write("ports", "Staging is on 7200.")
    older = sha1_remote(tmp_path / "older.git")
    for memory in (laptop, desktop, laptop):
        memory.sync(remote=older)
    assert [note.key for note in laptop.list().notes] == ["project:ports"]
    assert "second line" in history(desktop, "log", "-p")
    assert [path.name for path in folder_of(laptop).glob(".history*")] == [HISTORY]


def test_a_kill_while_the_hash_is_changed_loses_nothing(memory, home, tmp_path, repo):
    memory.write("plan", "Ship on Monday.")
    memory.sync(remote=sha1_remote(tmp_path / "older.git"))
    memory.close()
    shutil.copytree(home, saved := tmp_path / "saved")
    dying = (
        "import os, sys\nfrom rememo import Memory\nleft = [0] * int(sys.argv[1])\n"
        "def die(event, args):\n"
        "    if event == 'os.rename' and '.history-' in str(args) and (left.pop() or not left):\n"
        "        os._exit(9)\n"
        "sys.addaudithook(die)\nMemory(sys.argv[2]).sync(remote=sys.argv[3])"
    )
    for step in range(1, 5):
        remote = make_remote(tmp_path / f"newer-{step}.git")
        assert (
            subprocess.run([sys.executable, "-c", dying, str(step), repo, remote]).returncode == 9
        )
        assert memory.sync(remote=remote).sent == 1
        assert history(memory, "log", "--format=%s") == "python: write project:plan"
        memory.close()
        shutil.rmtree(home)
        shutil.copytree(saved, home)


def test_a_reftable_that_an_earlier_release_made_is_used(memory, remote):
    memory.write("plan", "Ship on Monday.")
    git(folder_of(memory), "init", "-q", "--bare", "-b", "main", HISTORY)
    (folder_of(memory) / HISTORY / "reftable/tables.list.lock").touch()  # as a killed git leaves
    assert memory.sync(remote=remote).sent == 1


def test_hooks_in_gits_settings_do_not_run_in_the_history(memory, remote, tmp_path):
    log = tmp_path / "ran"
    git(Path.home(), "config", "--global", "hook.my linter.command", f"pwd >> {log}; true")
    for event in ("pre-push", "reference-transaction"):
        git(Path.home(), "config", "--global", "--add", "hook.my linter.event", event)
    memory.write("plan", "Ship on Monday.")
    assert memory.sync(remote=remote).sent == 1
    assert set(log.read_text().split()) == {remote}  # The remote's hooks are its own.


def test_a_sha256_remote_is_joined_over_the_older_protocol(pair, remote):
    """An SSH server that does not accept GIT_PROTOCOL speaks it, and git's error differs there."""
    laptop, desktop = pair
    git(Path.home(), "config", "--global", "protocol.version", "0")
    laptop.write("ports", "Staging is on 7200.")
    laptop.sync()
    shutil.rmtree(folder_of(desktop) / HISTORY)
    desktop.sync(remote=remote)
    assert desktop.show("ports").body == "Staging is on 7200."
