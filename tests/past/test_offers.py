import json
import shutil
import tomllib

import pytest
from packaging.requirements import Requirement

from support.past_sessions import PastSession
from support.summarizer import ScriptedSummarizer
from support.user import in_terminal, make_repository


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on the PATH, so that no real agent can be offered or asked."""
    (folder := tmp_path / "bin").mkdir()
    for name in ("git", "sh", "cat", "ls", "grep"):
        (folder / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(folder))
    return folder


@pytest.fixture
def claude(programs, tmp_path):
    model = ScriptedSummarizer(tmp_path / "model")
    script = f'[ "$1" = --version ] && echo 2.1.300 && exit\n{model.command}'
    (programs / "claude").write_text(f"#!/bin/sh\n{script}\n")
    (programs / "claude").chmod(0o755)
    quotes = [{"n": 1, "words": "make it a draft"}, {"n": 2, "words": "as a draft, I said"}]
    model.says(json.dumps({"rules": [{"text": "Open pull requests as drafts.", "quotes": quotes}]}))
    return model


def at_a_terminal(folder, answers):
    return " ".join(in_terminal(folder, "install", "claude-code", typed=answers).split())


def preset(memory):
    return setting(memory, "summarizer.preset")


def setting(memory, name):
    return next(s.value for s in memory.config().settings if s.name == name)


def test_a_script_is_told_the_commands_and_nothing_is_done_for_it(user, memory, repo):
    PastSession(repo, "s1").user("Feed the walrus.")

    told = user.run("install", "claude-code", stdin="y\ny\ny\n").stderr

    assert "1 past session" in told and "`rememo import transcripts --all-projects`" in told
    assert "`rememo reindex`" in told and "quota" in told
    assert (memory.sessions().sessions, preset(memory)) == ((), "")
    assert [offer.name for offer in memory.offers().offers] == ["sessions", "model", "summarizer"]


def test_a_person_is_asked_once_and_again_only_after_a_failure(memory, repo):
    PastSession(repo, "s1").user("Feed the walrus.")

    shown = at_a_terminal(repo, "\n\n\n")  # The model cannot be fetched: tests are offline.

    assert "Imported 1 past session." in shown and "Could not download" in shown
    assert (len(memory.sessions().sessions), preset(memory)) == (1, "")
    PastSession(repo, "s2").user("Feed it again.")
    assert at_a_terminal(repo, "n\n").count("[Y/n]") == 1
    assert memory.offers().offers == ()


def test_the_summarizer_is_set_for_every_project(memory):
    memory.offers_answer("summarizer", True)

    setting = next(s for s in memory.config().settings if s.name == "summarizer.preset")
    assert (setting.value, setting.origin) == ("host", "global")


def test_install_ends_with_what_the_user_keeps_saying_in_any_project(
    memory, repo, tmp_path, claude
):
    clinic = make_repository(tmp_path / "clinic")
    PastSession(clinic, "s1").user("Please make it a draft")
    PastSession(clinic, "s2", "2024-03-06T10:00:00Z").user("Open it as a draft, I said")

    shown = at_a_terminal(repo, "y\nn\nn\ny\n")

    assert "2 past sessions of claude-code in 1 project: clinic (2)" in shown
    assert "1 call now" in shown and "Waiting for the model" in shown
    ending = shown.partition("What you tell your agents in clinic:")[2]
    assert "Open pull requests as drafts." in ending and "> as a draft, I said" in ending
    assert f"cd {clinic} && rememo review" in ending
    assert (setting(memory, "learn.every"), setting(memory, "learn.preset")) == (5, "claude-code")


def test_the_command_for_a_later_yes_switches_learning_on_too(user, memory, repo, claude):
    PastSession(repo, "s1").user("Please make it a draft")
    memory.import_("transcripts")
    command = memory.offers().offers[-1].command.split()[1:]
    assert memory.learn(automatic=True, confirm=lambda _: False).dry_run
    assert (claude.prompts, setting(memory, "learn.every")) == ([], 0)

    user.run(*command, "--yes")

    assert (len(claude.prompts), setting(memory, "learn.every")) == (1, 5)
    assert "learn" not in [offer.name for offer in memory.offers().offers]


def test_a_model_that_fails_leaves_learning_off_and_on_offer(memory, repo, programs, claude):
    PastSession(repo, "s1").user("Please make it a draft")
    (programs / "claude").write_text("#!/bin/sh\necho Not logged in >&2; exit 1\n")

    shown = in_terminal(repo, "install", "claude-code", typed="y\nn\nn\ny\n", columns=200)

    assert "Not logged in\nTo try again, run `rememo learn --all-projects --automatic`" in shown
    assert [offer.name for offer in memory.offers().offers] == ["learn"]


@pytest.mark.parametrize(
    ("python", "system", "machine", "kernel", "has_wheel"),
    [
        ("3.14", "linux", "x86_64", "#1 SMP", True),
        ("3.15", "linux", "x86_64", "#1 SMP", False),
        ("3.13", "darwin", "x86_64", "Darwin Kernel Version 23.6.0", True),
        ("3.14", "darwin", "x86_64", "Darwin Kernel Version 23.6.0", False),
        ("3.14", "darwin", "arm64", "Darwin Kernel Version 22.6.0", False),
        ("3.14", "darwin", "arm64", "Darwin Kernel Version 24.1.0", True),
    ],
)
def test_the_extra_asks_for_onnxruntime_only_where_it_has_a_wheel(
    request, python, system, machine, kernel, has_wheel
):
    project = tomllib.loads((request.config.rootpath / "pyproject.toml").read_text("utf-8"))
    extra = map(Requirement, project["project"]["optional-dependencies"]["semantic"])
    marker = next(wanted.marker for wanted in extra if wanted.name == "onnxruntime")
    names = ("python_version", "sys_platform", "platform_machine", "platform_version")
    assert (
        marker.evaluate(dict(zip(names, (python, system, machine, kernel), strict=True)))
        == has_wheel
    )


def test_install_says_when_onnxruntime_is_what_is_missing(user, tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['onnxruntime'] = None")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    told = user.run("install", "claude-code").stderr
    assert "words only: onnxruntime has no build" in told and "Download" not in told
