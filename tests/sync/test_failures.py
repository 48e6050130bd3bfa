"""Remotes that are away, refuse, or hold what they should not; and syncs that are cut short."""

import http.server
import os
import shutil
import subprocess
import sys
import threading
from base64 import b64encode
from pathlib import Path

import pytest

from rememo.errors import Unavailable
from rememo.store.files.remotes import HISTORY
from rememo.store.files.writer import Writer
from rememo.sync.transport import Transport
from support.machines import folder_of, scope_files
from support.user import commit, files_holding, git


def test_an_absent_remote_is_reported_and_the_next_sync_finishes(pair, remote):
    laptop, desktop = pair
    laptop.append("plan", "written offline")
    shutil.move(remote, f"{remote}.away")
    with pytest.raises(Unavailable, match="Your notes are safe"):
        laptop.sync()
    assert "Sync failed" in laptop.status().warnings[0]
    shutil.move(f"{remote}.away", remote)
    assert laptop.sync().sent == desktop.sync().received == 1
    assert laptop.status().warnings == ()


def test_a_refused_push_still_receives(pair, remote):
    laptop, desktop = pair
    desktop.append("plan", "from the desktop")
    desktop.sync()
    laptop.write("mine", "from the laptop")
    git(remote, "config", "receive.maxInputSize", "1")
    with pytest.raises(Unavailable):
        laptop.sync()
    assert "from the desktop" in laptop.show("plan").body
    git(remote, "config", "--unset", "receive.maxInputSize")
    assert laptop.sync().sent == 1


def test_a_push_that_loses_a_race_merges_and_goes_again(pair, monkeypatch):
    laptop, desktop = pair
    laptop.append("plan", "from the laptop")
    desktop.append("plan", "from the desktop")
    desktop.sync()
    desktop.write("late", "from the desktop, after the laptop's fetch")
    fetch = Transport.fetch

    def before_the_desktop(*args):
        monkeypatch.setattr(Transport, "fetch", fetch)
        fetch(*args)
        desktop.sync()

    monkeypatch.setattr(Transport, "fetch", before_the_desktop)
    assert (laptop.sync().received, desktop.sync().received) == (2, 1)
    assert scope_files(laptop) == scope_files(desktop)


def test_a_write_in_the_middle_of_a_merge_is_kept(pair, monkeypatch):
    laptop, desktop = pair
    desktop.append("plan", "from the desktop")
    desktop.sync()
    receive = Writer.receive

    def after_a_write(*args, **options):
        monkeypatch.setattr(Writer, "receive", receive)
        laptop.append("plan", "just now")
        receive(*args, **options)

    monkeypatch.setattr(Writer, "receive", after_a_write)
    laptop.sync()
    desktop.sync()
    assert set(desktop.show("plan").body.split("\n")[3:]) == {"from the desktop", "just now"}


def test_a_first_sync_that_stops_after_its_fetch_leaves_the_remote_whole(
    pair, machine, remote, monkeypatch
):
    newcomer = machine("newcomer")
    with monkeypatch.context() as broken, pytest.raises(ZeroDivisionError):
        broken.setattr(Writer, "receive", lambda *_, **__: 1 / 0)
        newcomer.sync(remote=remote)
    assert newcomer.sync().received == 1


class AsksForPassword(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(401)
        self.send_header("WWW-Authenticate", 'Basic realm="git"')
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("user_part", ["", f"ghp_s3cretvalue{'a1B2c' * 5}@", "me:s3cretvalue@"])
def test_no_password_is_asked_for_or_logged(memory, home, user_part, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with http.server.HTTPServer(("127.0.0.1", 0), AsksForPassword) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with pytest.raises(Unavailable, match="without a prompt") as failure:
                memory.sync(remote=f"http://{user_part}127.0.0.1:{server.server_port}/notes.git")
        finally:
            server.shutdown()
    assert "s3cretvalue" not in f"{failure.value} {memory.status()} {memory.log()}"
    assert files_holding(home, "s3cretvalue") == []


class ServesGit(AsksForPassword):
    def do_GET(self):
        if self.headers["Authorization"] != f"Basic {b64encode(b'me:s3cretvalue').decode()}":
            return super().do_GET()
        path, _, query = self.path.partition("?")
        request = {"REQUEST_METHOD": self.command, "QUERY_STRING": query, "REMOTE_USER": "me"}
        request |= {"PATH_TRANSLATED": self.server.folder + path, "GIT_HTTP_EXPORT_ALL": "1"}
        request |= {"CONTENT_TYPE": self.headers.get("Content-Type", "")}
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.flush_headers()
        self.wfile.write(
            subprocess.check_output(["git", "http-backend"], input=body, env=os.environ | request)
        )

    do_POST = do_GET


def test_a_password_in_the_url_goes_to_gits_helper(memory, home, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    git(tmp_path, "init", "-q", "--bare", "notes.git")
    git(tmp_path, "config", "--global", "credential.helper", "store")
    with http.server.HTTPServer(("127.0.0.1", 0), ServesGit) as server:
        server.folder = str(tmp_path)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            url = f"http://me:s3cretvalue@127.0.0.1:{server.server_port}/notes.git"
            assert "does not store" in memory.sync(remote=url).warnings[0]
            memory.write("ports", "Staging uses port 7100.")
            assert memory.sync().sent == 1
        finally:
            server.shutdown()
    assert files_holding(home, "s3cretvalue") == []


# Dies, with no clean-up, just before the Nth git command or change of a file.
DYING_SYNC = """
import os, sys
from rememo import Memory
left = int(sys.argv[1])
def die(event, _):
    global left
    if event in ("subprocess.Popen", "os.rename", "os.remove") and not (left := left - 1):
        os._exit(9)
with Memory(sys.argv[2]) as memory:
    memory.status()
    sys.addaudithook(die)
    memory.sync()
"""


def test_a_kill_at_any_step_is_finished_by_the_next_sync(pair, tmp_path, monkeypatch):
    laptop, desktop = pair
    for name, memory in (("laptop", laptop), ("desktop", desktop)):
        memory.replace("plan", "first line", f"reworded on the {name}")
        memory.append("plan", f"appended on the {name}")
        memory.write(name, f"new on the {name}")
    desktop.sync()
    for memory in pair:
        memory.close()
    changing = [tmp_path / name for name in ("laptop-home", "desktop-home", "remote.git")]
    for folder in changing:
        shutil.copytree(folder, f"{folder}.saved")
    monkeypatch.setenv("REMEMO_HOME", str(tmp_path / "laptop-home"))
    for step in range(1, 100):
        command = [sys.executable, "-c", DYING_SYNC, str(step), tmp_path / "laptop-shop"]
        if (status := subprocess.run(command).returncode) != 9:
            break
        (folder_of(laptop) / HISTORY / "refs/heads/main.lock").touch()  # as a killed git leaves
        assert len(laptop.sync().clashes) == 1
        desktop.sync()
        assert scope_files(laptop) == scope_files(desktop)
        everything = b"".join(scope_files(desktop).values()).decode()
        for name in ("laptop", "desktop"):
            assert everything.count(f"reworded on the {name}") == 1
            assert desktop.show("plan").body.count(f"appended on the {name}") == 1
            assert desktop.show(name).body == f"new on the {name}"
        for memory in pair:
            memory.close()
        for folder in changing:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}.saved", folder)
    assert (status, step > 12) == (0, True)


def test_only_plain_notes_come_in_from_a_remote(pair, remote, tmp_path):
    laptop, _ = pair
    clone, outside = tmp_path / "clone", tmp_path / "outside"
    outside.mkdir()
    git(tmp_path, "clone", "-q", "-b", laptop.sync().branch, remote, clone)
    (clone / "link.md").symlink_to(outside)
    (clone / "topic").symlink_to(outside)
    (clone / "fine.md").write_text("A note.")
    (clone / "fine.md").chmod(0o755)
    unwanted = [".gitattributes", "config.toml", "addons/x/__init__.py", "MEMORY.md", "..\\up.md"]
    unwanted += [f"{HISTORY}/hooks/pre-push", "@claude-code/x.md", ".forgotten/x.sh"]
    files = dict.fromkeys(unwanted, "unwanted") | {"huge.md": "unwanted" * 200_000}
    commit(clone, "Add things", files | {"leak.md": "The token is ghp_" + "b" * 36})
    git(clone, "push", "-q")
    result = laptop.sync()
    folder = folder_of(laptop)
    assert (result.received, len(result.warnings)) == (2, 10)
    assert set(scope_files(laptop)) == {"plan.md", "fine.md", "leak.md"}
    assert files_holding(folder, "unwanted") == files_holding(folder, "b" * 36) == []
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    assert not (folder / "fine.md").stat().st_mode & 0o111
    assert laptop.sync().received == 0


@pytest.mark.parametrize("obstacle", ["link", "folder", "file", "other case"])
def test_a_note_whose_place_is_taken_is_set_aside(pair, tmp_path, obstacle):
    laptop, desktop = pair
    desktop.write("ops/deploy", "Deploy on Mondays.")
    desktop.sync()
    (outside := tmp_path / "outside").mkdir()
    place = folder_of(laptop) / "ops"
    {
        "link": lambda: place.symlink_to(outside),
        "folder": lambda: Path(place, "deploy.md").mkdir(parents=True),
        "file": place.touch,
        "other case": lambda: laptop.write("ops/Deploy", "Another note."),
    }[obstacle]()
    assert len(laptop.sync().clashes) == 1
    laptop.sync()
    desktop.sync()
    assert all("Mondays" in memory.search("Mondays").hits[0].text for memory in pair)
    assert list(outside.iterdir()) == []


def test_a_tombstone_that_is_nested_too_deeply_stops_nothing(pair, tmp_path):
    laptop, desktop = pair
    (tombstones := folder_of(laptop) / ".forgotten").mkdir(exist_ok=True)
    (tombstones / "key_deep.json").write_text("[" * 100_000)
    laptop.sync()
    desktop.sync()
    assert (folder_of(desktop) / ".forgotten/key_deep.json").exists()
    (chat := tmp_path / "chat.jsonl").write_text('{"messages": [{"role": "user", "text": "Hi"}]}')
    (note := tmp_path / "ports.md").write_text("Staging is on 7200.")
    assert desktop.import_("chat", chat).imported == desktop.import_("markdown", note).imported == 1
