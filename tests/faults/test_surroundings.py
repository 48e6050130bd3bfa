"""What surrounds the notes goes wrong: git, folders, databases, settings, other files."""

import errno
import json
import os
import sqlite3
from pathlib import Path

import pytest

from rememo import Memory, errors
from rememo.store import consequences
from support.user import User, commit, git, make_repository

RULE = "Ask before migrating."


@pytest.fixture
def folder(memory):
    return Path(memory.append("slots/guidance", RULE).path).parent.parent


def test_a_repository_keeps_its_project_while_git_cannot_run(tmp_path, monkeypatch):
    origin = "https://example.invalid/a/b"
    first, clone = (make_repository(tmp_path / name, origin) for name in "ab")
    commit(first, "Start")
    project = Memory(first).status().project_id
    git(first, "config", "x.y", "z")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        assert {Memory(at).status().project_id for at in (first, clone)} == {project}
    assert Memory(first).status().project_id == project


def test_a_session_keeps_its_project_when_its_folder_is_renamed(user, repo, tmp_path):
    commit(repo, "Start")
    with Memory(repo) as memory:
        memory.append("slots/guidance", RULE)
    user.hook("SessionStart", source="startup")
    moved = User(repo.rename(tmp_path / "moved"))
    assert RULE in moved.hook("SessionStart", source="compact")


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot delete an open file")
def test_an_index_deleted_under_a_live_process_is_rebuilt_by_others(memory, user, home):
    key = memory.remember("Quokkas smile.").key
    for index in home.glob("cache/*.db"):
        index.unlink()
    assert user.json("search", "quokka")["hits"][0]["key"] == key
    assert memory.search("quokka").hits[0].key == key


def test_a_hook_heals_a_damaged_state(memory, folder, user, home):
    memory.close()
    (home / "state" / "state.db").write_bytes(b"garbage!" * 999)
    start = {"hook_event_name": "SessionStart", "session_id": "s", "cwd": str(user.folder)}
    assert RULE in user.run("hook", "claude-code", stdin=json.dumps(start)).stdout


@pytest.mark.parametrize("name", ["memory.md", "x" * 210 + ".md", "Note.MD"], ids=len)
def test_a_file_that_no_key_can_name_is_reported_and_stops_nothing(memory, folder, name):
    (folder / "MEMORY.md").unlink(missing_ok=True)
    (folder / name).write_text("---\npinned: true\n---\nBe kind.\n")
    assert RULE in memory.brief().text
    assert f"{name} is not a note" in memory.status().warnings[0]


def test_an_unreadable_folder_stops_nothing(memory, folder, monkeypatch):
    def refusing(path, *args, real=os.open, **options):  # A mode would not stop root.
        if Path(path).name == "old":
            raise PermissionError(errno.EACCES, "Permission denied")
        return real(path, *args, **options)

    (folder / "old").mkdir()
    monkeypatch.setattr(os, "open", refusing)
    assert RULE in memory.brief().text


def test_a_note_replaced_by_a_link_does_not_fail_the_prompt(memory, user, tmp_path):
    path = Path(memory.remember("The quokka cache uses zstd.").path)
    path.symlink_to(path.rename(tmp_path / "away.md"))
    memory.remember("Something else.")
    assert "zstd" not in user.hook("UserPromptSubmit", prompt="what does the quokka cache use?")
    assert "symbolic link" in memory.status().warnings[0]


def test_damage_met_after_the_save_does_not_repeat_it(memory, folder, monkeypatch):
    def damaged(*_, **__):
        raise sqlite3.DatabaseError("no such table: notes")

    monkeypatch.setattr(consequences, "_describe_moved_links", damaged)
    saved = memory.write("slots/guidance", f"{RULE}\nTwo.", force=True)
    assert "no such table" in saved.warnings[0]
    monkeypatch.setattr(consequences, "report", damaged)
    with pytest.raises(errors.StorageError, match="had been saved"):
        memory.append("slots/guidance", "Three.")
    assert memory.show("slots/guidance").body == f"{RULE}\nTwo.\nThree."


def test_a_file_that_is_briefly_in_use_is_still_replaced(memory, monkeypatch):
    refusals = [PermissionError(errno.EACCES, "In use")] * 2

    def replace(*paths, real=os.replace):
        if refusals:
            raise refusals.pop()
        real(*paths)

    monkeypatch.setattr(os, "replace", replace)
    assert memory.show(memory.write("a", "Saved.").key).body == "Saved."


def test_an_unknown_setting_is_only_a_warning_and_numbers_have_a_limit(memory, folder, home):
    (home / "config.toml").write_text("[recall]\nbugdet = 3\n")
    assert memory.config_set("recall.items", 2).value == 2
    assert "recall.budget?" in memory.status().warnings[0]
    with pytest.raises(errors.BadInput, match="1,000,000"):
        memory.config_set("history.versions", "9" * 20)
