"""Talk is checked against the code that HEAD has, and the branch that it was on."""

import pytest

from support.transcript import Transcript
from support.user import commit, git

ASKED = "Where do we keep the tariff tables for freight?"


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("load_tariffs", {"freight.py": "def load_tariffs(): ..."}),
        ("tariffs.toml", {"data/tariffs.toml": "zones = 4"}),
    ],
)
def test_talk_of_removed_code_gives_way_to_the_commit(memory, repo, chat, name, files):
    chat("a", "2020-03-01", [ASKED, f"The freight tariff tables come from `{name}`."])
    commit(repo, "Start", {**files, "CHANGES.md": f"Added {name}.", "main.py": "1"})
    assert name in memory.recall(ASKED).text
    git(repo, "rm", "-q", *files)
    removal = commit(repo, "Ask the carrier instead", {"main.py": "2"})

    found = memory.recall(ASKED, explain=True)
    assert found.text == "" and removal[:12] in found.candidates[0].reason
    text = memory.recall(f"Are the freight tariff tables in {name}?").text
    assert f"took {name} out of the code] Ask the carrier" in text and "come from" not in text


def test_talk_that_git_had_no_time_to_check_says_so(memory, repo, chat, monkeypatch):
    chat("a", "2020-03-01", [ASKED, "The freight tariff tables come from `load_tariffs`."])
    commit(repo, "Start", {"a.py": "def load_tariffs(): ..."})
    assert "may have changed" not in memory.recall(ASKED).text
    monkeypatch.setattr("rememo.core.removed_code._PATIENCE", 0)
    assert "the code may have changed since" in memory.recall(ASKED).text


def test_a_name_that_moved_or_was_never_committed_stands(memory, repo, chat):
    chat("a", "2020-03-01", [ASKED, "Freight tariff tables: `load_tariffs` calls `pd.read_csv`."])
    commit(repo, "Start", {"a.py": "def load_tariffs(): ..."})
    commit(repo, "Move it", {"a.py": "", "b.py": "def load_tariffs(): ..."})
    assert "read_csv" in memory.recall(ASKED).text


def test_the_commit_that_removed_a_name_still_tells_why(memory, repo):
    commit(repo, "Start", {"a.py": "def load_tariffs(): ..."})
    commit(repo, "Drop load_tariffs\n\nThe carrier changes its prices daily.", {"a.py": ""})
    assert "prices daily" in memory.recall("what happened to load_tariffs?").text


def test_talk_names_its_branch_until_head_has_it(memory, repo, user, tmp_path):
    commit(repo, "Start", {"a.py": "1"})
    git(repo, "switch", "-q", "-c", "idea")
    talk = Transcript(tmp_path / "t.jsonl").user(ASKED, gitBranch="idea")
    talk.assistant("The freight tariff tables are in Redis.", gitBranch="idea")
    user.hook("Stop", transcript_path=talk)
    commit(repo, "Try", {"a.py": "2"})
    assert "on branch" not in memory.recall(ASKED).text
    git(repo, "switch", "-q", "main")
    assert "on branch idea" in memory.recall(ASKED).text
    git(repo, "merge", "-q", "idea")
    text = memory.recall(ASKED).text
    assert "Redis" in text and "on branch" not in text


def test_a_long_conversation_is_quoted_where_the_subject_ended(memory, chat):
    others = [text for n in range(30) for text in (f"Fix typo {n} on page {n}?", "Fixed.")]
    ending = ["Redis lost them overnight.", "I moved the freight tariff tables to Postgres."]
    chat("a", "2026-03-01", [ASKED, "They are cached in Redis.", *others, *ending])
    text = memory.recall(ASKED).text
    assert "to Postgres" in text and "typo" not in text
