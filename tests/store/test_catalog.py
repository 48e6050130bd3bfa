"""A note's kind and state, by which every part of rememo decides what to show."""

from contextlib import closing

import pytest

from rememo.core.events import Actor
from rememo.store.index import catalog
from rememo.store.workspace import Workspace


@pytest.fixture
def workspace(repo):
    with closing(Workspace(repo, Actor())) as opened:
        yield opened


def state_of(memory, workspace, key):
    memory.list()  # which indexes what was changed by hand
    return catalog.find(workspace.index, f"project:{key}").state


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("ports", "fact"),
        ("todos", "fact"),
        ("slots/goal", "slot"),
        ("todos/list", "todo"),
        ("checkpoints/codex-1", "checkpoint"),
        ("sync-clashes/ports", "clash"),
    ],
)
def test_a_notes_kind_follows_from_its_folder(memory, workspace, path, kind):
    file = workspace.folder / f"{path}.md"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("Staging uses port 7100.\n")
    memory.list()
    assert catalog.find(workspace.index, f"project:{path}").kind == kind


@pytest.mark.parametrize(("pinned", "kind"), [("true", "rule"), ("false", "fact")])
def test_a_note_of_type_rule_is_a_rule_while_it_is_pinned(memory, workspace, pinned, kind):
    workspace.folder.mkdir(parents=True, exist_ok=True)
    header = f"type: rule\npinned: {pinned}\non: [git push]"
    (workspace.folder / "push.md").write_text(f"---\n{header}\n---\nRun the tests first.\n")
    memory.list()
    note = catalog.find(workspace.index, "project:push")
    assert (note.kind, note.fields["on"]) == (kind, ["git push"])


def test_each_way_to_stop_being_current_has_its_state(memory, workspace):
    memory.write("old", "Deploys go out on Monday.")
    memory.write("new", "Deploys go out on Friday.", supersedes="old")
    memory.write("shelved", "Deploys need two approvals.", status="retired")
    (workspace.folder / "lapsed.md").write_text("---\nexpires: 2020-01-01\n---\nNo deploys.\n")
    states = [state_of(memory, workspace, key) for key in ("new", "old", "shelved", "lapsed")]
    assert states == ["current", "superseded", "retired", "expired"]
    assert [note.key for note in catalog.knowledge(workspace.index)] == ["project:new"]


def test_the_state_follows_the_successor_whichever_file_comes_first(memory, workspace):
    memory.write("other", "Invoices round half to even.")
    successor = workspace.folder / "new.md"
    successor.write_text("---\nsupersedes: [old]\n---\nDeploys go out on Friday.\n")
    memory.list()
    (workspace.folder / "old.md").write_text("Deploys go out on Monday.\n")
    assert state_of(memory, workspace, "old") == "superseded"
    successor.unlink()
    assert state_of(memory, workspace, "old") == "current"


def test_a_todo_list_is_not_a_note_that_a_fact_may_replace(memory):
    memory.todo_set([{"content": "Drain the otter queue nightly from cron"}])
    assert memory.remember("The otter queue is drained nightly from cron.").may_replace == ()
