"""Each step of the write path fails in turn: the note is whole, and the caller told the truth."""

import builtins
import errno
import os
import sqlite3
import stat
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from rememo import Memory, errors
from rememo.core import disk
from rememo.core.database import Database


def failing(real, code, when=lambda *args: True):
    def call(*args, **options):
        if when(*args):
            raise OSError(code, os.strerror(code))
        return real(*args, **options)

    return call


def is_folder(descriptor):
    return stat.S_ISDIR(os.fstat(descriptor).st_mode)


def full_disk(path, mode="r", *args, real=builtins.open, **options):
    """Takes a few bytes, as a disk that is filling up does."""
    file = real(path, mode, *args, **options)
    if mode == "xb":
        write = file.write
        file.write = lambda data: (write(data[:9]), failing(None, errno.ENOSPC)())
    return file


BEFORE_THE_RENAME = {
    "read-only": (builtins, "open", failing(open, errno.EROFS, lambda *a: a[1:2] == ("xb",))),
    "disk full": (builtins, "open", full_disk),
    "fsync": (os, "fsync", failing(os.fsync, errno.EIO)),
    "rename": (os, "replace", failing(os.replace, errno.EIO)),
}


@pytest.fixture
def note(memory):
    return Path(memory.write("plan", "old").path)


@pytest.mark.parametrize("fault", BEFORE_THE_RENAME.values(), ids=BEFORE_THE_RENAME)
def test_a_failure_before_the_rename_leaves_the_old_note(memory, note, monkeypatch, fault):
    before = note.read_bytes()
    with monkeypatch.context() as patch, pytest.raises(errors.StorageError, match="unchanged"):
        patch.setattr(*fault)
        memory.append("plan", "new")
    assert note.read_bytes() == before and list(note.parent.glob(".*tmp")) == []
    memory.append("plan", "new")
    assert memory.show("plan").body == "old\nnew"


@pytest.mark.parametrize("code", [errno.EINVAL, errno.ENOTSUP, errno.EBADF])
def test_a_folder_that_cannot_be_synced_fails_no_write(memory, note, monkeypatch, code):
    monkeypatch.setattr(os, "fsync", failing(os.fsync, code, is_folder))
    assert memory.append("plan", "new").warnings == memory.forget("plan").warnings == ()


def test_a_reader_that_keeps_the_file_open_fails_no_write(memory, note, monkeypatch):
    def replace(source, target, real=os.replace):
        """Refuses as Windows does."""
        if Path(target) != note:
            return real(source, target)
        error = PermissionError(errno.EACCES, "Access is denied")
        error.winerror = 5
        raise error

    if os.name != "nt":
        monkeypatch.setattr(os, "replace", replace)
    with note.open("rb"):
        memory.write("plan", "n", force=True)
    assert memory.show("plan").body == "n" and list(note.parent.glob(".*tmp")) == []


def test_a_note_that_cannot_be_deleted_is_not_half_forgotten(memory, note, monkeypatch):
    with note.open("rb"), monkeypatch.context() as patch:
        if os.name != "nt":  # Windows itself refuses to delete an open file.
            patch.setattr(os, "unlink", failing(os.unlink, errno.EACCES))
        with pytest.raises(errors.StorageError, match=r"unchanged\..*permissions"):
            memory.forget("plan")
    assert [hit.key for hit in memory.search("old").hits] == ["project:plan"]
    assert not (note.parent / ".forgotten").exists()
    memory.forget("plan")
    assert memory.search("old").hits == () and (note.parent / ".forgotten").exists()


@pytest.mark.parametrize(
    ("code", "advice"), [(errno.ENOSPC, "space"), (errno.EACCES, "permissions")]
)
def test_advice_fits_the_cause(tmp_path, monkeypatch, code, advice):
    monkeypatch.setattr(os, "replace", failing(os.replace, code))
    with pytest.raises(errors.StorageError) as raised:
        disk.save(tmp_path / "file", b"text")
    told = str(raised.value).partition("unchanged")[2]
    assert [word for word in ("space", "permissions") if word in told] == [advice]


@pytest.mark.parametrize("is_offered", [True, False])
def test_macos_is_asked_to_empty_the_drives_cache(tmp_path, monkeypatch, is_offered):
    calls = []

    def fcntl(descriptor, request):
        calls.append(request)
        if not is_offered:
            raise OSError(errno.ENOTSUP, "Not supported")

    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setitem(sys.modules, "fcntl", SimpleNamespace(fcntl=fcntl, F_FULLFSYNC="full"))
        patch.setattr(os, "fsync", lambda descriptor: calls.append("plain"))
        disk.save(tmp_path / "file", b"text")
    assert calls[0] == "full" and ("plain" in calls) != is_offered


@pytest.mark.skipif(os.name == "nt", reason="Windows syncs no folder")
def test_an_unconfirmed_rename_is_reported_as_such(memory, note, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(errors.StorageError, match="was changed"):
        patch.setattr(os, "fsync", failing(os.fsync, errno.EIO, is_folder))
        memory.append("plan", "new")
    assert memory.search("new").hits[0].text == "old\nnew"


@pytest.mark.parametrize(
    ("table", "body"), [("versions", "old"), ("audit", "old\nnew"), ("notes", "old\nnew")]
)
def test_a_full_database_refuses_before_the_save_and_warns_after(
    memory, note, monkeypatch, table, body
):
    def insert(self, into, real=Database.insert, **values):
        if into == table:
            raise sqlite3.OperationalError("database or disk is full")
        return real(self, into, **values)

    with monkeypatch.context() as patch:
        patch.setattr(Database, "insert", insert)
        if body == "old":
            with pytest.raises(errors.StorageError, match="full"):
                memory.append("plan", "new")
        else:
            assert "Saved, but" in memory.append("plan", "new").warnings[0]
    assert memory.search("old").hits[0].text == memory.show("plan").body == body


def test_a_damaged_state_is_set_aside_and_the_notes_go_on(repo, home, user):
    with Memory(repo) as memory:
        memory.write("plan", "old")
    (home / "state" / "state.db").write_bytes(b"garbage!" * 999)
    user.run("append", "plan", "new")
    assert user.json("show", "plan")["body"] == "old\nnew"
    (kept,) = (home / "state").glob("state.db.damaged-*")
    assert kept.read_bytes() == b"garbage!" * 999 and kept.name in user.json("status")["last_error"]
