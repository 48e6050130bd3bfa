"""Each thing that can be wrong is named, with its fix."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from rememo import Memory, hosts
from support.past_sessions import PastSession

GIT = shutil.which("git")


def problems(memory):
    return {
        f.subject: f"{f.message} {f.fix}" for f in memory.doctor().findings if f.state == "problem"
    }


def test_a_sound_installation_passes(memory, user):
    memory.install("tau")
    report = user.json("doctor")
    states = {finding["subject"]: finding["state"] for finding in report["findings"]}
    assert report["ok"]
    assert [states[subject] for subject in ("tau", "store", "index", "queue")] == ["ok"] * 4


def test_only_a_real_hook_counts_as_a_call_and_no_library_logs(memory, user, repo):
    PastSession(repo, "imported").user("Feed the walrus.")
    memory.import_("transcripts")
    memory.install("claude-code")
    before = user.run("doctor")
    assert "not been given memory" in before.stdout and before.stderr == ""
    user.hook("SessionStart")
    assert "last given memory" in user.run("doctor").stdout


def test_doctor_and_status_say_what_waits_for_review(memory, user, repo):
    with Memory(repo, agent="codex") as agent:
        agent.append("slots/guidance", "Squash every merge.")
    assert "1: run `rememo review`" in user.run("status").stdout
    assert "1 proposal to accept" in user.run("doctor").stdout


def test_each_hosts_trouble_comes_with_its_fix(memory, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "git").symlink_to(GIT)
    for host in ("claude-code", "codex", "gemini", "tau"):
        memory.install(host)
    settings = hosts.get("claude-code").hooks_file(None)
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"disableAllHooks": True}))
    extension = hosts.get("tau").hooks_file(None)
    extension.write_text(extension.read_text().replace('LAUNCHER = ["', 'LAUNCHER = ["/gone'))
    found = problems(memory)
    assert found.keys() == {"claude-code", "codex", "gemini", "tau"}
    assert "not been reviewed" in found["codex"]
    assert "Remove disableAllHooks" in found["claude-code"]
    assert "trust the folder" in found["gemini"]
    assert "Run `rememo install tau`." in found["tau"]


def test_trouble_in_the_store_does_not_stop_the_other_checks(memory, user, home):
    Path(memory.remember("A fact.").path).with_name("bad.md").write_text("---\ntags: [a,\n---\nx")
    home.chmod(0o755)
    memory.close()
    (home / "state/state.db").write_bytes(b"garbage" * 1000)
    report = user.run("doctor", status=1).stdout
    assert "chmod 700" in report and "state.db" in report and "bad" in report


def test_notes_that_no_project_leads_to_are_named_with_the_way_back(repo, home):
    with Memory(repo) as memory:
        folder = Path(memory.remember("A fact.").path).parent
    for record in home.glob("state/projects.json*"):
        record.unlink()
    with Memory(repo) as memory:
        (lost,) = [f for f in memory.doctor().findings if folder.name in f.message]
        assert folder.name in memory.status().warnings[0]
        memory.project_link(lost.fix.rstrip("`.").split()[-1])
    with Memory(repo) as memory:
        assert memory.search("fact").hits and not memory.status().warnings


@pytest.mark.parametrize(
    ("kind", "is_named"), [("nfs4", True), ("fuse.sshfs", True), ("xfs", False)]
)
def test_a_home_on_a_network_disk_is_a_problem(memory, home, monkeypatch, kind, is_named):
    mounts = {"/": "nfs4", str(home.parent): kind, str(home / "personal"): "cifs"}
    table = [SimpleNamespace(mountpoint=at, fstype=fs, opts="rw") for at, fs in mounts.items()]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: table)
    assert ("network file system" in problems(memory).get("store", "")) == is_named


def test_a_repository_that_git_refuses_is_a_problem(memory, monkeypatch):
    memory.status()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    assert "safe.directory" in problems(memory)["index"]
    assert "safe.directory" in memory.status().warnings[0]
