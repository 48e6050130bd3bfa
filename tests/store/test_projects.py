"""Which directories share notes, and which never do."""

import os
import re
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from rememo import Memory
from rememo.core import disk, notices
from rememo.core.home import Home
from rememo.store import relatives
from rememo.store.project import resolver
from rememo.store.project.registry import Registry
from support.user import User, commit, git, inside, make_repository


def save(folder, key="fact"):
    Memory(folder).write(key, "A fact.")


def keys(folder):
    return sorted(note.key.partition(":")[2] for note in Memory(folder).list().notes)


@pytest.mark.parametrize(
    "pair", [("red/api", "blue/api"), ("りんご", "みかん"), ("pay-web", "pay/web")]
)
def test_unrelated_repositories_share_nothing(tmp_path, pair):
    first, second = (make_repository(tmp_path / name) for name in pair)
    save(first)
    assert (keys(first), keys(second)) == (["fact"], [])


@pytest.mark.parametrize("origin", [None, "git@example.org:zoo/otter.git"])
def test_notes_follow_subfolders_worktrees_moves_and_a_new_remote(tmp_path, origin):
    main = make_repository(tmp_path / "otter", origin)
    commit(main, "Start", {"src/deep/a.py": ""})
    git(main, "worktree", "add", "-q", tmp_path / "linked")
    save(main / "src" / "deep", "a")
    save(tmp_path / "linked", "b")
    git(main, "worktree", "remove", tmp_path / "linked")
    assert keys(main) == ["a", "b"]
    main = main.rename(tmp_path / "heron")
    assert keys(main) == ["a", "b"]
    git(main, "config", "remote.origin.url", "https://example.org/zoo/heron")
    assert keys(main) == ["a", "b"]


def test_bare_repositories_in_one_folder_are_apart(tmp_path, repo):
    commit(repo, "Start")
    for name in ("one", "two"):
        git(tmp_path, "clone", "-q", "--bare", repo, f"bare/{name}.git")
        git(tmp_path / f"bare/{name}.git", "remote", "remove", "origin")
        git(tmp_path / f"bare/{name}.git", "worktree", "add", "-q", tmp_path / name)
    save(tmp_path / "one")
    assert keys(tmp_path / "two") == []


def test_shallow_and_full_clones_share_however_the_remote_is_spelt(tmp_path, repo):
    commit(repo, "One")
    commit(repo, "Two")
    git(tmp_path, "clone", "-q", repo, "full")
    git(tmp_path, "clone", "-q", "--depth=1", repo.as_uri(), "shallow")
    save(tmp_path / "full")
    assert keys(tmp_path / "shallow") == ["fact"]
    save(make_repository(tmp_path / "ssh", "git@Example.org:a/b.git"), "b")
    assert keys(make_repository(tmp_path / "https", "https://me:pw@example.org/a/b/")) == ["b"]


def test_notes_survive_git_init_and_the_first_commit(tmp_path):
    folder = tmp_path / "new"
    folder.mkdir()
    save(folder)
    git(folder, "init", "-q")
    assert keys(folder) == ["fact"]
    commit(folder, "Start")
    assert keys(folder) == ["fact"]
    git(folder, "commit", "-q", "--amend", "--allow-empty", "-m", "Begin")
    git(folder, "config", "some.setting", "1")
    assert keys(folder) == ["fact"]


def test_clones_of_one_template_with_their_own_remotes_are_apart(tmp_path, repo):
    commit(repo, "Template")
    for client in ("acme", "zenith"):
        git(tmp_path, "clone", "-q", repo, client)
        git(tmp_path / client, "remote", "set-url", "origin", f"https://example.org/{client}/app")
    save(tmp_path / "acme")
    shutil.rmtree(tmp_path / "acme")
    assert keys(tmp_path / "zenith") == []


def test_another_repository_at_the_same_path_starts_empty(tmp_path):
    folder = make_repository(tmp_path / "work", "https://example.org/acme/app")
    commit(folder, "Acme")
    save(folder)
    shutil.rmtree(folder)
    commit(make_repository(folder, "https://example.org/zenith/app"), "Zenith")
    assert keys(folder) == []


@contextmanager
def mounted(folder):
    """As in a container, where whatever is worked on is at one path."""
    workspace = folder.rename(folder.with_name("workspace"))
    yield workspace
    workspace.rename(folder)


def from_template(template, client, origin, *options):
    git(template.parent, "clone", "-q", *options, template, client)
    git(folder := template.parent / client, "remote", "remove", "origin")
    if origin:
        git(folder, "remote", "add", "origin", f"https://example.org/{client}/app")
    return folder


CLIENTS = {
    "origins": lambda template, name: from_template(template, name, True),
    "no origins": lambda template, name: from_template(template, name, False),
    "no description": lambda template, name: from_template(template, name, True, "--template="),
    "no commits": lambda template, name: make_repository(template.parent / name),
    "no git": lambda template, name: Path(tempfile.mkdtemp(dir=template.parent)),
}


@pytest.mark.parametrize("client", CLIENTS.values(), ids=CLIENTS)
def test_folders_that_take_turns_at_one_path_keep_their_own_notes(repo, client):
    commit(repo, "Template")
    folders = {name: client(repo, name) for name in ("acme", "zenith")}
    for name, folder in folders.items():
        with mounted(folder) as workspace:
            save(workspace, name)
    for name, folder in [*folders.items()] * 2:
        with mounted(folder) as workspace:
            assert keys(workspace) == [name]


def amend_record(folder, **marks):
    """Gives the repository's record what no test can set on a file: a ctime, or an inode."""
    registry, path = Registry(Home()), str(folder / ".git")
    with registry.editing():
        registry.places[path] = registry.places[path]._replace(**marks)


@pytest.mark.parametrize("kind", ["origins", "no origins", "no description", "no commits"])
def test_repositories_whose_settings_were_written_at_one_moment_are_apart(repo, kind):
    commit(repo, "Template")
    acme, zinc = (CLIENTS[kind](repo, name) for name in ("acme", "zinc"))
    if kind != "no description":
        os.utime(acme / ".git/description", (1, 1))
    with mounted(acme) as workspace:
        save(workspace)
        amend_record(workspace, stamp=disk.stamp(zinc / ".git/config"))
    for folder, notes in ((zinc, []), (acme, ["fact"])):
        with mounted(folder) as workspace:
            assert keys(workspace) == notes


def test_repositories_that_were_made_at_one_moment_are_told_apart_by_their_commits(repo):
    commit(repo, "Template")
    acme, zinc = (from_template(repo, name, False) for name in ("acme", "zinc"))
    shutil.copystat(acme / ".git/description", zinc / ".git/description")
    commit(acme, "Acme's own")
    with mounted(acme) as workspace:
        save(workspace)
        amend_record(workspace, stamp=disk.stamp(zinc / ".git/config"))
    with mounted(zinc) as workspace:
        assert keys(workspace) == []


def test_a_repository_with_no_commits_is_known_on_a_mount_that_gives_it_a_new_inode(tmp_path):
    save(folder := make_repository(tmp_path / "new"))
    amend_record(folder, birth=f"1 {(folder / '.git/description').stat().st_mtime_ns}")
    assert keys(folder) == ["fact"]


def test_turns_at_one_path_are_told_apart_when_git_cannot_run(repo, monkeypatch):
    commit(repo, "Template")
    acme, zenith = (from_template(repo, name, True) for name in ("acme", "zenith"))
    with mounted(acme) as workspace:
        save(workspace)
    monkeypatch.setenv("PATH", "")
    for folder, notes in ((zenith, []), (acme, ["fact"])):
        with mounted(folder) as workspace:
            assert keys(workspace) == notes


def test_a_path_is_taken_only_while_another_repository_is_there(repo):
    commit(repo, "Template")
    acme, zenith = (from_template(repo, name, True) for name in ("acme", "zenith"))
    with mounted(acme) as workspace:
        project = inside(Memory(workspace), lambda w: w.project)
    assert not resolver.is_taken(Registry(Home()), workspace, project, 1)
    for folder in (zenith, acme):
        with mounted(folder):
            assert resolver.is_taken(Registry(Home()), workspace, project, 1) == (folder == zenith)


def test_a_link_goes_and_comes_back_with_its_repository(repo):
    commit(repo, "Template")
    save(repo)
    acme, zenith = (from_template(repo, name, True) for name in ("acme", "zenith"))
    with mounted(acme) as workspace:
        User(workspace).run("project", "link", "shop")
    for folder, notes in ((zenith, []), (acme, ["fact"])):
        with mounted(folder) as workspace:
            assert keys(workspace) == notes


def test_a_repository_is_known_after_a_move_to_another_disk_or_with_a_new_origin(tmp_path, repo):
    commit(repo, "Start")
    save(repo)
    copy = shutil.copytree(repo, tmp_path / "copy")
    repo.joinpath(".git").rename(tmp_path / "gone")
    assert keys(copy) == ["fact"]
    git(copy, "remote", "add", "origin", "https://example.org/old/app")
    assert keys(copy) == ["fact"]
    git(copy, "remote", "set-url", "origin", "https://example.org/new/app")
    assert keys(copy.rename(tmp_path / "moved")) == ["fact"]


@pytest.mark.parametrize("in_git", [True, False])
def test_places_that_the_first_release_recorded_are_known(tmp_path, home, in_git):
    folder = make_repository(tmp_path / "old") if in_git else tmp_path
    save(folder)
    path = home / "state/projects.json"
    path.write_text(re.sub(r',\s*"(birth|tip)": ".*"', "", path.read_text()))
    assert keys(folder) == ["fact"] and "birth" in path.read_text()


def test_a_repository_that_the_first_release_recorded_is_known_after_a_move(tmp_path, home):
    commit(folder := make_repository(tmp_path / "old"), "Start")
    save(folder)
    path = home / "state/projects.json"
    path.write_text(re.sub(r',\s*"(birth|tip)": ".*"', "", path.read_text()))
    assert keys(folder.rename(tmp_path / "moved")) == ["fact"]


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_text("{")])
def test_a_lost_registry_is_restored_and_the_user_is_told(repo, home, lose):
    save(repo)
    lose(home / "state/projects.json")
    assert keys(repo) == ["fact"] and "restored" in notices.recent(Home())[0]


def pointer(folder):
    with Memory(folder) as memory:
        return inside(memory, relatives.line)


def test_a_submodule_is_a_project_of_its_own_and_names_its_parent(tmp_path, repo):
    commit(library := make_repository(tmp_path / "library"), "Start")
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", library, "lib")
    save(repo)
    assert keys(repo / "lib") == [] and "submodule of project shop" in pointer(repo / "lib")
    assert pointer(make_repository(repo / "vendored")) == ""


def test_a_moved_folder_is_pointed_to_its_notes_and_no_other_folder_is(tmp_path):
    for name in ("old", "unrelated"):
        (tmp_path / name).mkdir()
    save(tmp_path / "old")
    moved = (tmp_path / "old").rename(tmp_path / "new")
    assert pointer(tmp_path / "unrelated") == ""
    User(moved).run(*re.search(r"`rememo (.*)`", pointer(moved))[1].split())
    assert keys(moved) == ["fact"] and pointer(moved) == ""


def test_a_configured_name_is_used_everywhere_and_moves_nothing(tmp_path):
    user = User(make_repository(tmp_path / "books"))
    path = user.json("remember", "A fact.")["path"]
    user.run("config", "set", "project.name", "ledger")
    assert user.json("status")["project"] == "ledger"
    assert "Project: ledger" in user.hook("SessionStart")
    assert user.json("remember", "A fact.")["path"] == path


def test_a_folder_made_where_another_was_deleted_is_another_project(tmp_path):
    """Also when the file system gives it the same inode."""
    folder = tmp_path / "workspace"
    folder.mkdir()
    first = os.stat(folder).st_ino
    with Memory(folder) as memory:
        memory.remember("The first client's queue drains nightly.")
    before = resolver.observe(folder, None).birth
    folder.rmdir()
    folder.mkdir()
    if before == str(first) and os.stat(folder).st_ino == first:
        pytest.skip("This file system gives the two folders no mark that tells them apart.")
    with Memory(folder) as memory:
        assert memory.list().notes == ()


def test_a_plain_folders_link_is_not_for_repositories_put_at_its_path(tmp_path, repo):
    save(repo)
    (plain := tmp_path / "plain").mkdir()
    with mounted(plain) as workspace:
        User(workspace).run("project", "link", "shop")
    for name in ("acme", "zenith"):
        with mounted(make_repository(tmp_path / name)):
            assert keys(workspace) == []
    with mounted(plain):
        assert keys(workspace) == ["fact"]


def test_a_link_passes_to_the_repository_made_in_its_folder_and_to_no_other(tmp_path, repo):
    save(repo)
    (plain := tmp_path / "plain").mkdir()
    origin = "https://example.org/acme/app"
    with mounted(plain) as workspace:
        User(workspace).run("project", "link", "shop")
        git(workspace, "init", "-q")
        git(workspace, "remote", "add", "origin", origin)
        assert keys(workspace) == ["fact"]
    for name, url, notes in (("other", None, []), ("clone", origin, ["fact"])):
        with mounted(make_repository(tmp_path / name, url)):
            assert keys(workspace) == notes


def test_a_project_opened_from_elsewhere_reads_no_repository_that_took_its_path(tmp_path, memory):
    folder = make_repository(tmp_path / "app", "git@example.org:zoo/otter.git")
    commit(folder, "Feed the otter")
    save(folder)
    assert memory.search("otter", all_projects=True).hits
    folder.rename(tmp_path / "away")
    commit(make_repository(folder, "git@example.org:sea/walrus.git"), "Feed the walrus")
    assert memory.search("walrus", all_projects=True).hits == ()
