"""Edits in place are noticed without a look at every file."""

import sys
from pathlib import Path

import pytest

from rememo.store import refresh
from rememo.store.index import sweep, watcher
from support.host_sessions import ClaudeCode
from support.user import inside

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")


@pytest.fixture
def watching(monkeypatch):
    monkeypatch.setattr(watcher, "_watchers", {})


@pytest.fixture
def listed(monkeypatch):
    """The folders whose files have all been looked at."""
    folders, list_folder = [], sweep._list
    monkeypatch.setattr(
        sweep, "_list", lambda folder: folders.append(folder) or list_folder(folder)
    )
    return folders


def rewrite(path, old, new):
    Path(path).write_text(Path(path).read_text().replace(old, new))


@linux_only
def test_a_server_checks_only_what_was_touched(watching, memory, listed):
    path = memory.write("topic/a", "The otter sleeps.").path
    memory.write("personal:b", "The stoat runs.")
    memory.search("otter")
    listed.clear()
    rewrite(path, "otter", "heron")
    assert memory.search("heron").hits and not memory.search("otter").hits
    assert listed == []


@linux_only
def test_an_edit_is_not_lost_with_a_sweep_that_was_never_applied(watching, memory):
    path = memory.write("a", "The otter sleeps.").path
    for old, new in (("otter", "heron"), ("heron", "stoat")):  # before it watches, and after
        rewrite(path, old, new)
        inside(memory, lambda w: sweep.Sweep(w.index, w.roots).scan(every_file=True))
        assert memory.search(new).hits


@linux_only
def test_an_edit_that_raises_no_event_is_found_in_time(watching, memory, tmp_path, monkeypatch):
    (tmp_path / "twin").hardlink_to(memory.write("a", "The otter sleeps.").path)
    memory.search("otter")
    rewrite(tmp_path / "twin", "otter", "heron")
    monkeypatch.setattr(watcher, "_TRUSTED_SECONDS", 0)
    assert memory.search("heron").hits


def test_a_start_on_a_very_large_store_checks_what_it_shows(memory, repo, listed, monkeypatch):
    monkeypatch.setattr(refresh, "_SWEPT_FOR_A_BRIEF", 1)
    path = memory.write("a", "The otter sleeps.", type="feedback").path
    memory.write("b", "The stoat runs.")
    memory.search("otter")
    listed.clear()
    rewrite(path, "otter", "heron")
    assert "heron" in ClaudeCode(repo).fire("start", source="startup")
    assert listed == []
    assert "reindex" in [job.kind for job in memory.jobs().jobs]
