"""Where Claude Code keeps a project's transcripts and memory."""

import json
import shutil
from pathlib import Path, PurePosixPath

import pytest

from rememo.hosts import claude_code
from rememo.hosts.claude_code import HOST, project_folder
from support.user import commit


def test_a_chosen_name_holds_only_beside_a_chosen_config_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "shop")
    assert project_folder(PurePosixPath("/src/my.app")).name == "-src-my-app"
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    assert project_folder(PurePosixPath("/src/my.app")) == tmp_path / "projects/shop"


@pytest.mark.parametrize("scopes", range(1, 7))
def test_the_memory_folder_may_be_set_in_any_scope(repo, memory, tmp_path, monkeypatch, scopes):
    monkeypatch.setattr(claude_code, "_POLICY_FOLDER", tmp_path / "policy")
    files = {
        "user": Path.home() / ".claude/settings.json",
        "project": repo / ".claude/settings.json",
        "local": repo / ".claude/settings.local.json",
        "policy": tmp_path / "policy/managed-settings.json",
        "drop-in": tmp_path / "policy/managed-settings.d/10-all.json",
        "later drop-in": tmp_path / "policy/managed-settings.d/20-team.json",
    }
    for scope, file in list(files.items())[:scopes]:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps({"autoMemoryDirectory": f"~/{scope}"}))
    assert HOST.memory_folder(repo, repo) == Path.home() / scope


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
@pytest.mark.parametrize("source", ["clone", "link", "download"])
def test_a_repositorys_own_file_cannot_choose_the_memory_folder(repo, name, source):
    setting = json.dumps({"autoMemoryDirectory": "~/diary"})
    if source == "link":
        (repo / ".claude").symlink_to("elsewhere")
    commit(repo, "Settings", {f"{'elsewhere' if source == 'link' else '.claude'}/{name}": setting})
    if source == "download":
        repo = shutil.copytree(repo, repo.with_name("zip"), ignore=shutil.ignore_patterns(".git"))
    assert HOST.memory_folder(repo, repo) == project_folder(repo) / "memory"
