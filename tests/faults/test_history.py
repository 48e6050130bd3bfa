"""`state.db` is damaged, deleted or on a full disk: little is lost, and the user is told."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from rememo import Memory
from rememo.core import disk, notices
from rememo.core.home import Home
from rememo.store.state.schema import open_state
from support.kills import killed_at_each_step
from support.transcript import Transcript
from support.user import REMEMO

PAGE = 4096
MESSAGES = 300


@pytest.fixture
def state(repo, home, tmp_path):
    """The closed file, with a long conversation and an old version in it, and no backup."""
    talk = Transcript(tmp_path / "t.jsonl")
    for number in range(MESSAGES):
        talk.user(f"Request {number} about the wombat queue. {'Padding. ' * 20}")
    with Memory(repo) as memory:
        memory.checkpoint(host="claude-code", session="s", transcript=talk.path)
        memory.write("plan", "first")
        memory.write("plan", "second", force=True)
    return home / "state/state.db"


def back_up():
    with closing(open_state(Home(), 5)) as opened:
        opened.back_up()


def repair():
    with closing(open_state(Home(), 5)) as opened:
        return opened.repair()


def query(path, sql):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(sql).fetchall()


def root_page(path, name):
    return query(path, f"SELECT rootpage FROM sqlite_master WHERE name = '{name}'")[0][0]


def spoil(path, page, content=bytes(PAGE)):
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(content)


def page_of(path, number):
    """The last page that holds the message, which is the one in `entries`."""
    return path.read_bytes().rindex(f"userRequest {number} about".encode()) // PAGE + 1


def history(path):
    return query(path, "SELECT seq, text FROM entries"), query(path, "SELECT * FROM versions")


def test_a_bad_page_in_the_log_costs_no_history_and_is_reported(state, user, home):
    before = history(state)
    spoil(state, root_page(state, "audit"))
    assert "has been repaired" in user.run("log").stderr
    assert history(state) == before
    (kept,) = home.glob("state/state.db.damaged-*")
    assert any(kept.name in warning for warning in user.json("status")["warnings"])
    assert "the log" in notices.take_unshown(Home()) and not notices.take_unshown(Home())


def test_without_a_backup_only_the_rows_on_bad_pages_are_lost(state, repo):
    pages = [page_of(state, number) for number in (100, 200)]
    on_them = sum(state.read_bytes()[(p - 1) * PAGE : p * PAGE].count(b"Request ") for p in pages)
    before = len(history(state)[0])
    for page in pages:
        spoil(state, page)
    assert repair()
    assert before - on_them <= len(history(state)[0]) < before
    assert Memory(repo).search("Request 150 wombat").hits[0].text.startswith("Request 150 ")
    assert "no backup" in notices.take_unshown(Home())


def test_with_a_backup_no_single_bad_page_loses_anything(state):
    back_up()
    before, sound = history(state), state.read_bytes()
    for page in range(1, len(sound) // PAGE + 1):
        state.write_bytes(sound)
        spoil(state, page, bytes(PAGE) if page % 2 else random.Random(page).randbytes(PAGE))
        repair()
        assert history(state) == before, page
        assert query(state, "PRAGMA integrity_check") == [("ok",)]


def test_a_file_that_was_cut_short_keeps_its_start(state):
    os.truncate(state, page_of(state, 250) * PAGE)
    assert repair() and len(history(state)[0]) >= 250


def test_messages_outlast_the_row_of_their_conversation(state, repo):
    before = history(state)
    spoil(state, root_page(state, "conversations"))
    assert repair() and history(state) == before
    assert "Request 7 " in Memory(repo).show("conversations/claude-code/s").body


def test_the_backup_revives_no_row_that_was_deleted_since(state):
    back_up()
    query(state, "DELETE FROM entries WHERE text LIKE 'Request 5 %'")
    after = history(state)
    spoil(state, page_of(state, 200))
    assert repair() and history(state) == after


def test_damage_never_replaces_a_good_backup(state):
    back_up()
    before = history(state)
    spoil(state, root_page(state, "entries"))
    back_up()
    assert history(state) == history(state.with_name("state.db.backup")) == before


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_file_is_restored_from_the_backup_that_the_worker_keeps(state, user, lose):
    user.run("jobs", "run")
    lose(state)
    assert [v["body"] for v in user.json("history", "plan")["versions"]] == ["second", "first"]
    assert "restored from its backup" in user.run("doctor").stdout


def test_a_lost_file_with_no_backup_is_reported(state, user):
    assert not user.json("status")["warnings"]
    state.unlink()
    assert "was missing, with no backup" in user.json("status")["warnings"][0]


@pytest.mark.parametrize("harm", ["page", "deletion"])
def test_a_kill_at_any_step_of_a_repair_loses_nothing(state, home, harm):
    back_up()
    before = history(state)
    spoil(state, page_of(state, 100)) if harm == "page" else state.unlink()
    steps = 0
    for steps in killed_at_each_step(home, repair):
        repair()
        assert history(state) == before, steps
    assert steps > 10


@pytest.fixture
def no_deleting(monkeypatch):
    """As on Windows, while another process has a database open."""

    def refusing(real):
        def call(path, *args, **options):
            if path.suffix == ".db":
                raise PermissionError(13, "In use")
            return real(path, *args, **options)

        return call

    monkeypatch.setattr(disk, "patiently", lambda change: change())
    for name in ("unlink", "rename"):
        monkeypatch.setattr(Path, name, refusing(getattr(Path, name)))


def test_databases_that_cannot_be_deleted_are_replaced_in_place(state, repo, no_deleting):
    before = history(state)
    spoil(state, root_page(state, "audit"))
    with Memory(repo) as server, Memory(repo) as other:
        assert server.search("wombat").hits
        assert other.reindex().messages == MESSAGES
        assert other.log().entries == ()
        assert server.search("wombat").hits and server.log().entries == ()
    assert history(state) == before


_ON_A_FULL_DISK = """
mount -t tmpfs -o size=8m none "$SMALL" && cp -a "$REMEMO_HOME/." "$SMALL" || exit
export REMEMO_HOME="$SMALL"
echo "Added by hand: numbat." > "$(echo "$SMALL"/projects/*)/hand.md"
cat /dev/zero > "$SMALL/filler" 2> /dev/null
for command in "show plan" "search numbat" "history plan" status doctor "write new text"; do
    echo "== $command"; "$@" $command 2>&1
done
"""


@pytest.mark.skipif(not shutil.which("unshare"), reason="needs Linux's mount namespaces")
def test_on_a_full_disk_notes_are_read_and_the_cause_is_named(state, repo, tmp_path):
    (small := tmp_path / "small").mkdir()
    command = ["unshare", "-rm", "sh", "-c", _ON_A_FULL_DISK, "sh", *REMEMO]
    environment = {**os.environ, "SMALL": str(small)}
    done = subprocess.run(command, cwd=repo, env=environment, capture_output=True, text=True)
    show, search, old, *others = done.stdout.split("== ")[1:]
    assert "second" in show and "by hand" in search and "first" in old
    assert all("is full" in said or "No space" in said for said in others), others
    assert "can be written" not in done.stdout
    assert "move it away" not in done.stdout and "Traceback" not in done.stdout
