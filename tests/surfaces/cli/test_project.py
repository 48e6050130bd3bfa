import json
import shutil
from pathlib import Path

import pytest

from rememo import Memory
from support.user import commit, git, make_repository


@pytest.fixture
def old(tmp_path):
    with Memory(make_repository(tmp_path / "old")) as opened:
        yield opened


def names(rememo):
    return {p["name"]: p["notes"] for p in rememo("project", "list")["projects"]}


def test_a_rename_and_the_setting_agree_and_move_nothing(rememo, memory, old):
    path = memory.write("a", "A.").path
    memory.config_set("project.name", "books")
    assert names(rememo) == {"books": 1}
    rememo("project", "rename", "books", "ledger")
    assert names(rememo) == {"ledger": 1}
    assert memory.status().project == "ledger"
    assert "Project: ledger" in memory.brief().text
    assert memory.show("a").path == path
    assert "ledger?" in rememo("project", "link", "leger", status=1)["error"]["message"]


def test_a_folder_outside_git_is_listed_once_it_holds_something(rememo, memory):
    rememo("remember", "Keep answers short.", "--scope", "personal", folder=Path.home())
    assert names(rememo) == {"shop": 0}
    rememo("remember", "The photos are on the second disk.", folder=Path.home())
    assert names(rememo) == {"shop": 0, Path.home().name: 1}


def test_a_link_covers_subfolders_and_worktrees_and_can_be_undone(rememo, memory, old, tmp_path):
    memory.write("shared", "From the shop.")
    old.write("own", "From the old one.")
    commit(tmp_path / "old", "Start", {"src/a.py": ""})
    git(tmp_path / "old", "worktree", "add", "-q", tmp_path / "tree")
    linked = rememo("project", "link", "shop", folder=tmp_path / "old/src")
    assert "rememo project merge" in linked["warnings"][0]
    for folder in ("old", "old/src", "tree/src"):
        assert rememo("show", "shared", folder=tmp_path / folder)["body"] == "From the shop."
    rememo("project", "unlink", tmp_path / "old")
    assert [note.key for note in old.list().notes] == ["project:own"]


def test_notes_are_found_again_after_the_registry_is_lost(rememo, memory, home):
    memory.write("a", "A.")
    project = memory.status().project_id
    (home / "state/projects.json").unlink()
    rememo("project", "link", project)
    assert rememo("show", "a")["body"] == "A."


def test_a_merge_needs_a_yes_and_two_projects(rememo, old):
    old.write("a", "A.")
    assert "--yes" in rememo("project", "merge", "old", status=1)["error"]["message"]
    assert rememo("project", "merge", "old", "--dry-run")["moved"] == 1
    assert "itself" in rememo("project", "merge", "shop", "--yes", status=1)["error"]["message"]
    assert names(rememo) == {"old": 1, "shop": 0}


def test_a_merge_keeps_both_notes_of_one_key_with_their_links_and_history(rememo, memory, old):
    memory.write("deploy", "Use blue.")
    memory.write("Ports", "7100")
    memory.append("slots/guidance", "Go slowly.")
    old.write("deploy", "Use red.")
    old.replace("deploy", "red", "green")
    old.write("ports", "7200")
    old.append("slots/guidance", "Go carefully.")
    old.write("guide", "See [[deploy|the steps]].")
    assert rememo("project", "merge", "old", "--yes")["renamed"] == {
        "project:deploy": "project:deploy-from-old",
        "project:ports": "project:ports-from-old",
        "project:slots/guidance": "project:slots/guidance_from_old",
    }
    assert [v.body for v in memory.history("deploy").versions] == ["Use blue."]
    moved = memory.history("deploy-from-old").versions
    assert [v.body for v in moved] == ["Use green.", "Use red."]
    assert [link.key for link in memory.show("guide").links] == ["project:deploy-from-old"]
    assert all(text in memory.brief().text for text in ("Go slowly.", "Go carefully."))
    assert old.show("deploy").body == "Use blue."
    assert names(rememo) == {"shop": 7}


def test_a_merged_note_does_not_supersede_a_stranger_of_the_same_key(rememo, memory, old):
    memory.write("port", "The shop is on 80.")
    folder = Path(old.write("port", "It is on 7100.").path).parent
    (folder / "new.md").write_text("---\nsupersedes: [port]\n---\nIt is on 7200.")
    rememo("project", "merge", "old", "--yes")
    assert {note.key for note in memory.list().notes} == {"project:port", "project:new"}


def test_a_merge_brings_everything_that_is_not_a_well_formed_note(rememo, memory, old, tmp_path):
    for side, said in ((old, "quokka"), (memory, "wombat")):
        chat = {"id": "c1", "time": "2031-04-05", "messages": [{"id": "1", "role": "user"}]}
        chat["messages"][0]["text"] = f"We saw a {said}."
        (tmp_path / "chat.jsonl").write_text(json.dumps(chat))
        side.import_("chat", tmp_path / "chat.jsonl")
    gone = old.write("gone", "Soon forgotten.")
    old.forget("gone")
    old.config_set("recall.items", 2)
    folder = Path(gone.path).parent
    odd = {"broken.md": b"---\ntags: [a,\n---\nStill here.", "a/plan.png": b"\x89PNG"}
    (folder / "a").mkdir()
    for name, content in odd.items():
        (folder / name).write_bytes(content)
    with (folder / "MEMORY.md").open("a", encoding="utf-8") as overview:
        overview.write("Builds need Java 21\n")
    assert "recall.items" in rememo("project", "merge", "old", "--yes")["warnings"][0]
    target = Path(memory.status().folder)
    assert {name: (target / name).read_bytes() for name in odd} == odd
    assert all(memory.search(word).hits for word in ("quokka", "wombat", "Java"))
    assert len(list(target.glob(".forgotten/*"))) == 1
    assert "forget" in [entry.action for entry in memory.log().entries]
    memory.restore("gone", gone.version)
    assert not folder.exists()


def test_an_interrupted_merge_is_finished_by_repeating_it(rememo, memory, old, monkeypatch):
    memory.write("a", "The shop's.")
    for key, text in (("a", "First."), ("b", "Second."), ("c", "See [[a]].")):
        old.write(key, text)
    move = shutil.move

    def fail_at_b(source, target):
        if source.name == "b.md":
            raise OSError(5, "Input/output error", str(source))
        move(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "move", fail_at_b)
        rememo("project", "merge", "old", "--yes", status=1)
    rememo("project", "merge", "old", "--yes")
    assert names(rememo) == {"shop": 4}
    assert memory.show(memory.show("c").links[0].key).body == "First."
