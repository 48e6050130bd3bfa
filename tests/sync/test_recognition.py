"""Which projects meet on a remote, and which stay apart."""

import shutil

import pytest

from rememo.errors import BadInput
from support.machines import make_remote
from support.user import commit, git, make_repository


def meet(first, second, remote):
    first.write("secret-plan", "The first project's plan.")
    first.sync(remote=remote)
    second.write("other", "The second project's plan.")
    result = second.sync(remote=remote)
    return result.received == first.sync().received == 1, result


@pytest.fixture
def template(repo):
    commit(repo, "Start")
    return repo


def copy(template, folder, origin=None):
    shutil.copytree(template, folder)
    if origin:
        git(folder, "remote", "add", "origin", origin)
    return folder


@pytest.mark.parametrize(
    "origins",
    [
        ("git@example.invalid:a/shop.git", "https://example.invalid/a/shop"),
        ("git@example.invalid:a/shop.git", None),
        (None, None),
    ],
)
def test_a_project_is_recognised_under_another_path(machine, remote, template, tmp_path, origins):
    first = machine("laptop", copy(template, tmp_path / "one", origins[0]))
    second = machine("desktop", copy(template, tmp_path / "two", origins[1]))
    assert meet(first, second, remote)[0]


@pytest.mark.parametrize("name", ["thesis", "taxes"])
def test_a_folder_outside_git_is_recognised_only_by_its_name(machine, remote, tmp_path, name):
    folders = [tmp_path / "a/thesis", tmp_path / "b" / name]
    for folder in folders:
        folder.mkdir(parents=True)
    met, _ = meet(machine("laptop", folders[0]), machine("desktop", folders[1]), remote)
    assert met == (name == "thesis")


def test_two_clients_from_one_template_stay_apart(machine, remote, template, tmp_path):
    first = machine("laptop", copy(template, tmp_path / "a/api", "git@example.invalid:a/api"))
    second = machine("desktop", copy(template, tmp_path / "b/api", "git@example.invalid:b/api"))
    met, result = meet(first, second, remote)
    assert (met, result.received) == (False, 0)
    assert "--branch" in result.warnings[0]


def test_two_projects_on_one_machine_stay_apart_however_alike(machine, remote, template, tmp_path):
    first = machine("laptop", copy(template, tmp_path / "a/api"))
    second = machine("laptop", copy(template, tmp_path / "b/api"))
    assert meet(first, second, remote)[1].received == 0
    assert [note.key for note in first.list().notes] == ["project:secret-plan"]


def test_unrelated_histories_stay_apart_until_joined(machine, remote, template, tmp_path):
    commit(other := make_repository(tmp_path / "elsewhere/shop"), "Another start")
    first, second = machine("laptop", template), machine("desktop", other)
    assert meet(first, second, remote)[1].received == 0
    with pytest.raises(BadInput, match="It has: rememo/shop"):
        second.sync(branch="main")
    assert second.sync(branch=first.sync().branch).received == 1


def test_a_merged_project_does_not_bring_its_remote_along(machine, remote, repo, tmp_path):
    source, target = machine("laptop", repo), machine("laptop", make_repository(tmp_path / "bank"))
    source.write("plan", "The shop's plan.")
    source.sync(remote=remote)
    merged = source.status().project_id
    target.project_merge(merged)
    assert target.show("plan").body == "The shop's plan."
    with pytest.raises(BadInput, match="no remote"):
        target.sync()


def test_a_new_or_emptied_remote_gets_everything(pair, remote, tmp_path):
    laptop, desktop = pair
    assert laptop.sync(remote=make_remote(tmp_path / "new.git")).sent == 1
    git(remote, "branch", "-D", desktop.sync().branch)
    assert desktop.sync().sent == 1


@pytest.mark.parametrize(
    "url", [".", ".git", "https://example.invalid/a/shop.git", "--upload-pack=x", "ext::sh -c x"]
)
def test_the_projects_own_repository_and_commands_are_no_remote(machine, url):
    with pytest.raises(BadInput):
        machine("laptop").sync(remote=url)


@pytest.fixture
def clones(machine, template, tmp_path):
    """A full and a shallow clone of one origin."""
    commit(template, "Second")
    for name, depth in (("full", 9), ("shallow", 1)):
        git(tmp_path, "clone", "-q", f"--depth={depth}", template.as_uri(), name)
    return machine("laptop", tmp_path / "full"), machine("desktop", tmp_path / "shallow")


@pytest.mark.parametrize("order", [1, -1])
def test_clones_that_are_set_up_while_empty_meet(clones, remote, order):
    for memory in clones:
        memory.sync(remote=remote)
    assert meet(*clones[::order], None)[0]


def test_a_shallow_clone_meets_the_repository_that_it_came_from(
    machine, remote, template, tmp_path
):
    commit(template, "Second")
    git(tmp_path, "clone", "-q", "--depth=1", template.as_uri(), "elsewhere/shop")
    shallow = machine("desktop", tmp_path / "elsewhere/shop")
    assert meet(machine("laptop", template), shallow, remote)[0]


def test_two_branches_of_one_project_are_pointed_out_until_joined(clones, remote, tmp_path):
    laptop, desktop = clones
    laptop.write("ports", "Staging is on 7200.")
    desktop.write("plan", "Ship on Monday.")
    first = laptop.sync(remote=remote).branch
    second = desktop.sync(remote=(aside := make_remote(tmp_path / "aside.git"))).branch
    git(aside, "push", "-q", remote, second)
    assert f"--branch {first}" in desktop.sync(remote=remote).warnings[0]
    assert f"--branch {second}" in laptop.sync().warnings[0]
    assert desktop.sync(branch=first).warnings == ()
    assert (laptop.sync().received, laptop.sync().warnings) == (1, ())
