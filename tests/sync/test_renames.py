"""Changes that meet across two files: renames, successors and removals."""

import pytest

from rememo.errors import NotFound
from support.machines import folder_of, scope_files

TEXT = "first line\nsecond line\nthird line"


def by_hand(memory, name="release"):
    (folder_of(memory) / name).parent.mkdir(exist_ok=True)
    (folder_of(memory) / "plan.md").rename(folder_of(memory) / f"{name}.md")


def by_writing_anew(memory, name="release"):
    text = memory.show("plan").body
    memory.forget("plan")
    memory.write(name, text)


def settle(first, second):
    results = [first.sync(), second.sync(), first.sync()]
    assert scope_files(first) == scope_files(second)
    return results[-1]


def bodies(memory):
    return {note.key: memory.show(note.key).body for note in memory.list().notes}


@pytest.fixture(params=[1, -1], ids=["laptop first", "desktop first"])
def order(request, pair):
    return pair[:: request.param]


@pytest.mark.parametrize("rename", [by_hand, by_writing_anew])
def test_a_rename_does_not_revive_a_note_forgotten_elsewhere(pair, order, rename):
    rename(pair[0])
    pair[1].forget("plan")
    settle(*order)
    assert bodies(pair[0]) == bodies(pair[1]) == {}


@pytest.mark.parametrize("name", ["ops/release", "Plan", "ml-checkpoints/plan"])
def test_an_edit_follows_a_rename(pair, order, name):
    by_hand(pair[0], name)
    pair[1].append("plan", "fourth line")
    assert settle(*order).removed == ()
    assert bodies(pair[0]) == bodies(pair[1]) == {f"project:{name}": f"{TEXT}\nfourth line"}


def test_new_words_in_a_renamed_note_outlive_a_forget(pair, order):
    by_hand(pair[0])
    pair[0].append("release", "new words")
    pair[1].forget("plan")
    assert len(settle(*order).clashes) == 1
    assert "new words" in pair[1].show("release").body


def test_two_renames_leave_one_note(pair, order):
    by_hand(pair[0], "release")
    by_hand(pair[1], "roadmap")
    settle(*order)
    assert list(bodies(pair[0]).values()) == [TEXT]


def test_a_rename_onto_another_machines_new_note_loses_neither(pair, order):
    by_hand(pair[0])
    pair[1].write("release", "Tag on Fridays.")
    settle(*order)
    assert {*TEXT.split("\n"), "Tag on Fridays."} == {*pair[0].show("release").body.split("\n")}


def test_two_successors_are_flagged_once_until_settled(pair):
    laptop, desktop = pair
    laptop.write("blue", "Deploy blue.", supersedes="plan")
    laptop.write("navy", "Deploy navy.", supersedes="blue")
    desktop.write("green", "Deploy green.", supersedes="plan")
    [flag] = settle(laptop, desktop).clashes
    assert "by project:green and by project:navy" in desktop.show(flag).body
    desktop.forget(flag)
    desktop.write("lime", "Deploy lime.", supersedes="green")
    assert settle(desktop, laptop).clashes == ()


def test_a_flag_that_was_settled_elsewhere_is_not_raised_again(pair):
    laptop, desktop = pair
    laptop.write("blue", "Deploy blue.", supersedes="plan")
    desktop.write("green", "Deploy green.", supersedes="plan")
    laptop.sync()
    desktop.forget(*desktop.sync().clashes)
    assert settle(desktop, laptop).clashes == ()


def test_a_note_that_one_machine_split_in_two_is_no_clash(pair):
    for name in ("build", "ship"):
        (folder_of(pair[0]) / f"{name}.md").write_text(f"---\nsupersedes: plan\n---\nTo {name}.")
    assert settle(*pair).clashes == ()


def test_removals_are_listed_once_even_if_they_came_in_the_background(user, machine, remote, repo):
    other = machine("desktop", repo)
    for name in ("ports", "hosts", "kept"):
        other.write(name, f"The {name}.")
    other.sync(remote=remote)
    user.run("sync", "--remote", remote)
    other.forget("ports")
    other.sync()
    user.hook("SessionStart", source="startup")
    user.run("jobs", "run")
    user.run("show", "ports", status=NotFound.exit_status)
    other.forget("hosts")
    assert other.sync().removed == ()

    assert user.run("sync").stdout.split()[-2:] == ["project:ports", "project:hosts"]
    assert user.json("sync")["removed"] == []
