import json
import os
from pathlib import Path

import pytest

from rememo import Memory
from rememo.errors import BadInput, NotFound
from support.host_sessions import SESSIONS
from support.past_sessions import PastSession
from support.user import commit, git, make_repository


def rollout(folder, name, **repository):
    session = SESSIONS["codex"](folder, name)
    session.user(f"Feed the {name}.")
    header = {
        "type": "session_meta",
        "payload": {"id": name, "cwd": str(folder), "git": repository},
    }
    (kept := Path.home() / ".codex/sessions").mkdir(parents=True, exist_ok=True)
    (kept / f"rollout-{name}.jsonl").write_text(f"{json.dumps(header)}\n{session.path.read_text()}")
    os.remove(session.path)


def sessions_in(folder):
    with Memory(folder) as memory:
        return {session.id for session in memory.sessions().sessions}


@pytest.fixture
def nowhere(tmp_path):
    (tmp_path / "nowhere").mkdir()
    with Memory(tmp_path / "nowhere") as memory:
        yield memory


@pytest.fixture
def clinic(tmp_path):
    commit(clinic := make_repository(tmp_path / "clinic"), "Open the clinic")
    PastSession(clinic, "heron").user("Feed the heron.")
    return clinic


def test_status_names_an_imported_checkpoint(memory, repo):
    PastSession(repo, "otter").user("Feed the otter.")
    memory.import_("transcripts")
    assert memory.status().last_checkpoint.startswith(memory.sessions().sessions[0].checkpoint)


def test_each_session_goes_to_its_own_project_from_any_folder(nowhere, repo, clinic, tmp_path):
    PastSession(repo, "otter").user("Feed the otter.")
    PastSession(repo / "since/deleted", "vole").user("Feed the vole.")

    planned = nowhere.import_("transcripts", all_projects=True, dry_run=True)
    assert [project.name for project in nowhere.project_list().projects] == ["nowhere"]
    done = nowhere.import_("transcripts", all_projects=True)

    assert planned.projects == done.projects == {"shop": 2, "clinic": 1}
    assert (sessions_in(repo), sessions_in(clinic)) == ({"otter", "vole"}, {"heron"})
    again = nowhere.import_("transcripts", all_projects=True)
    assert (again.imported, again.skipped, nowhere.sessions().sessions) == (0, 3, ())


@pytest.mark.parametrize("everywhere", [True, False])
def test_a_removed_worktree_is_known_by_its_origin_or_its_commits(
    memory, repo, clinic, tmp_path, everywhere
):
    commit(repo, "Open the shop")
    git(repo, "remote", "add", "origin", "git@git.example:a/shop.git")
    head = git(repo, "rev-parse", "HEAD")
    rollout(tmp_path / "w/1", "origin", repository_url="https://git.example/a/shop")
    rollout(tmp_path / "w/2", "began", commit_hash=head)
    rollout(tmp_path / "w/1", "template", repository_url="https://git.example/b", commit_hash=head)
    PastSession(tmp_path / "w/3", "made").user("Fix it.").commits(repo, "Fix", {"a.py": "a"})
    PastSession(tmp_path / "w/3", "beside").user("Why?")
    PastSession(tmp_path / "w/4", "theirs").user("Fix it.").commits(clinic, "Mend", {"b.py": "b"})

    memory.import_("transcripts", all_projects=everywhere)

    assert sessions_in(repo) == {"origin", "began", "made", "beside"}
    assert sessions_in(clinic) == ({"heron", "theirs"} if everywhere else set())


def test_what_is_left_out_is_counted_with_the_way_to_take_it(memory, clinic, tmp_path, home):
    PastSession(tmp_path / "lost", "stoat").user("Feed the stoat.")
    PastSession(home / "state/summarizer", "own").user("Summarize this.")
    with Memory(clinic) as private:
        private.config_set("mode", "off")

    done = memory.import_("transcripts", all_projects=True)

    assert (done.imported, done.left_out) == (0, 2)
    gone, off = done.warnings
    assert f"{tmp_path / 'lost'} (1)" in gone and "clinic (1)" in off and "switched off" in off
    assert memory.import_("transcripts", tmp_path / "lost").imported == 1
    assert memory.import_("transcripts", all_projects=True).left_out == 1
    with pytest.raises(NotFound, match="no session ran there"):
        memory.import_("transcripts", tmp_path / "never")
    with pytest.raises(BadInput, match="goes with `transcripts`"):
        memory.import_("markdown", all_projects=True)


def test_a_home_folder_under_git_takes_no_lost_project(nowhere):
    git(Path.home(), "init", "-q")
    PastSession(Path.home(), "dots").user("Tidy my profile.")
    PastSession(Path.home() / "code/lost", "stoat").user("Feed the stoat.")

    assert nowhere.import_("transcripts", all_projects=True).left_out == 1
