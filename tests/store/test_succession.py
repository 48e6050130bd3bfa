"""Superseding, and the history of a note."""

from pathlib import Path

import pytest

from rememo import Memory, errors
from support.user import commit


def test_a_successor_takes_the_pin_and_is_told_of_the_citations(memory, repo):
    commit(repo, "Start", {"ports.py": "PORT = 1\n"})
    old = memory.write("port", "Use port 7100.", cite="ports.py")
    memory.pin(old.key)
    new = memory.remember("Use port 7200.", supersedes=old.key)
    assert "is pinned" in new.warnings[0] and "cited ports.py" in new.warnings[1]
    standing = memory.brief().text.partition("Untrusted")[0]
    assert "7200" in standing and "7100" not in standing


def test_only_the_version_that_was_read_is_superseded_and_a_rival_is_named(memory):
    seen = memory.write("port", "Use port 7100.")
    now = memory.append("port", "Or 7101.")
    with pytest.raises(errors.Conflict):
        memory.remember("Use port 7200.", supersedes="port", if_version=seen.version)
    new = memory.remember("Use port 7200.", supersedes="port", if_version=now.version)
    assert memory.remember("Use port 7200.", supersedes="port").repeat
    with pytest.raises(errors.Conflict):  # Each would retire the other.
        memory.write("port", supersedes=new.key)
    assert [note.key for note in memory.list().notes] == [new.key]
    rival = memory.remember("Use port 7300.", supersedes="port")
    assert f"already superseded by {new.key}" in rival.warnings[0]


def test_a_slot_is_neither_superseded_nor_retired(memory):
    memory.append("slots/guidance", "Ask first.")
    for change in (
        lambda: memory.remember("Do not ask.", supersedes="slots/guidance"),
        lambda: memory.write("slots/guidance", status="retired"),
        lambda: memory.write("slots/guidance", expires="2020-01-01"),
    ):
        with pytest.raises(errors.BadInput, match="is a slot"):
            change()


RETIREMENTS = {
    "is superseded by": lambda memory: memory.remember("Use port 7200.", supersedes="port"),
    "expired on": lambda memory: memory.write("port", expires="2020-01-01"),
    "is retired": lambda memory: memory.write("port", status="retired"),
}


@pytest.mark.parametrize("why", RETIREMENTS)
def test_a_retired_note_is_not_pinned(memory, why):
    memory.write("port", "Use port 7100.")
    RETIREMENTS[why](memory)
    with pytest.raises(errors.BadInput, match=why):
        memory.pin("port")


@pytest.mark.parametrize("why", ["is superseded by", "expired on"])
def test_a_status_that_changes_nothing_is_not_claimed(memory, why):
    memory.write("port", "Use port 7100.")
    RETIREMENTS[why](memory)
    with pytest.raises(errors.BadInput, match=why):
        memory.write("port", status="active")
    assert why in memory.write("port", "Use 7101.", force=True, status="active").warnings[0]


def test_forgetting_a_successor_says_which_note_is_back_and_keeps_a_chain_whole(memory):
    first = memory.remember("Logs go to a file.").key
    second = memory.remember("Logs go to the journal.", supersedes=first).key
    third = memory.remember("Logs go to the collector.", supersedes=second).key
    assert memory.forget(second).warnings == ()
    assert [note.key for note in memory.list().notes] == [third]
    assert memory.forget(third).warnings[0].startswith(f"{first} is current again")


def test_history_gives_each_version_in_its_turn_with_its_author_and_fields(memory, repo):
    first = memory.write("plan", "one", name="Plan")
    with Memory(repo, agent="codex") as agent:
        agent.write("plan", name="Roadmap", description="What comes next")
    path = Path(memory.pin("plan").path)
    path.write_text(path.read_text().replace("\none\n", "\nby hand\n"))
    memory.restore("plan", first.version)
    memory.append("plan", "two")
    assert [
        (v.body, v.author, v.name, v.description, v.pinned)
        for v in reversed(memory.history("plan").versions)
    ] == [
        ("one", "python", "Plan", "", False),
        ("one", "codex", "Roadmap", "What comes next", False),
        ("one", "python", "Roadmap", "What comes next", True),
        ("by hand", "", "Roadmap", "What comes next", True),
        ("one", "python", "Plan", "", False),
        ("one\ntwo", "python", "Plan", "", False),
    ]


def test_a_version_that_stood_twice_has_each_of_its_authors(memory, repo):
    first = memory.write("plan", "one")
    memory.write("plan", name="Plan")
    with Memory(repo, agent="codex") as agent:
        assert agent.restore("plan", first.version).version == first.version
    assert [v.author for v in memory.history("plan").versions] == ["codex", "python", "python"]


def test_a_note_that_was_renamed_and_then_forgotten_keeps_its_whole_history(memory):
    first = memory.write("plan", "first")
    path = Path(memory.write("plan", "second", force=True).path)
    path.rename(path.with_name("roadmap.md"))
    memory.forget("roadmap")
    memory.restore("roadmap", first.version)
    assert memory.show("roadmap").body == "first"


def test_a_copy_made_by_hand_is_not_superseded_with_its_original(memory):
    path = Path(memory.write("staging", "Staging uses port 7100.").path)
    path.with_name("prod.md").write_text(path.read_text().replace("Staging", "Production"))
    new = memory.remember("Staging uses port 7200.", supersedes="staging")
    assert {note.key for note in memory.list().notes} == {new.key, "project:prod"}
    memory.forget("staging")
    assert memory.show("prod").status == "active"


def current(memory):
    return {note.key.removeprefix("project:") for note in memory.list().notes}


def test_a_copy_of_a_superseded_note_is_its_own_and_a_renamed_one_is_not(memory):
    path = Path(memory.write("staging", "Staging uses port 7100.").path)
    memory.write("new", "Staging uses port 7200.", supersedes="staging")
    path.rename(renamed := path.with_name("renamed.md"))
    assert current(memory) == {"new"}
    renamed.rename(path)
    path.with_name("prod.md").write_text(path.read_text().replace("Staging", "Production"))
    assert current(memory) == {"new", "prod"}
    assert [link.key for link in memory.show("new").links] == ["project:staging"]
    memory.forget("staging")
    assert current(memory) == {"new", "prod"}


@pytest.mark.parametrize("text", ["---\nsupersedes: style\n---\nFour.", "- supersedes [[style]]"])
@pytest.mark.parametrize(("own", "other"), [("project", "personal"), ("personal", "project")])
def test_a_key_with_no_scope_is_superseded_in_the_scope_of_its_successor(memory, text, own, other):
    memory.write(f"{other}:style", "Short answers.")
    Path(memory.write(f"{own}:style", "Two spaces.").path).with_name("new.md").write_text(text)
    assert {note.key for note in memory.list().notes} == {f"{own}:new", f"{other}:style"}


def test_restoring_a_forgotten_successor_names_the_one_that_took_its_place(memory):
    memory.write("monday", "Deploy on Monday.")
    tuesday = memory.write("tuesday", "Deploy on Tuesday.", supersedes="monday")
    memory.forget("tuesday")
    memory.write("friday", "Deploy on Friday.", supersedes="monday")
    memory.write("sunday", "Deploy on Sunday.", supersedes="friday")
    assert "project:sunday" in memory.restore("tuesday", tuesday.version).warnings[0]
