import re
import shutil
from pathlib import Path

import pytest

from rememo import hosts
from rememo.core import clock
from rememo.errors import BadInput
from support.host_sessions import SESSIONS
from support.past_sessions import PastSession
from support.sources import TOKEN, lines, write
from support.transcript import Transcript
from support.user import commit, files_holding, git, make_repository


def claude_session(launched_in, session):
    folder = Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(launched_in))
    folder.mkdir(parents=True, exist_ok=True)
    return Transcript(folder / f"{session}.jsonl")


def test_this_projects_sessions_are_found_in_every_worktree(memory, repo, tmp_path, home):
    commit(repo, "Start")
    git(repo, "worktree", "add", "-q", str(tmp_path / "fix"))
    claude_session(repo, "s1").user(f"Otters use {TOKEN}", timestamp="2024-03-05T10:00:00Z")
    claude_session(tmp_path / "fix", "s2").user("Herons wade")
    claude_session(tmp_path / "other", "s3").user("Badgers dig")

    assert [(s.kind, s.records) for s in memory.import_sources().sources] == [("transcripts", 2)]
    assert memory.import_("transcripts", dry_run=True).imported == 2
    result = memory.import_("transcripts")

    assert (result.imported, result.redacted) == (2, ("github-token",))
    assert memory.search("otters").hits[0].date == "2024-03-05T10:00:00Z"
    assert memory.search("herons").hits[0].key == "project:conversations/claude-code/s2"
    assert not memory.search("badgers").hits
    assert memory.list(type="checkpoint").notes and not memory.list().notes
    assert not files_holding(home, TOKEN)


def test_a_session_that_was_captured_live_gains_only_what_is_new(memory, repo):
    session = claude_session(repo, "s1").user("Otters?")
    key = memory.checkpoint(host="claude-code", transcript=session.path, session="s1").key
    assert memory.import_("transcripts", repo).skipped == 1

    session.assistant("Herons.")

    assert memory.import_("transcripts").updated == 1
    assert memory.show("conversations/claude-code/s1").body == "user: Otters?\n\nassistant: Herons."
    assert "Herons." in (body := memory.show(key).body) and "branch main" in body


def test_one_broken_host_or_file_does_not_stop_the_rest(memory, repo):
    claude_session(repo, "good").user("Otters?")
    claude_session(repo, "resaved").path.write_bytes("{}\n".encode("utf-16"))
    write(Path.home(), {".local/share/opencode/opencode.db": "garbage " * 100})

    result = memory.import_("transcripts")

    assert (result.imported, result.failed) == (1, 2)
    assert "OpenCode" in result.warnings[0]
    assert "resaved.jsonl is not UTF-8" in result.warnings[1]


def test_a_folder_of_transcripts_is_imported_around_those_that_cannot_be_opened(memory, tmp_path):
    folder = write(tmp_path / "saved", {"cut.jsonl.zst": "not compressed"})
    (folder / "gone.jsonl").symlink_to(folder / "nowhere")
    Transcript(folder / "good.jsonl").user("Otters?")
    result = memory.import_("transcripts", folder)
    assert (result.imported, result.failed) == (1, 2)
    assert "cannot be decompressed" in result.warnings[0] and "gone.jsonl" in result.warnings[1]


def test_a_rollout_that_is_gone_hides_none_of_codexs_others(memory, repo):
    session = SESSIONS["codex"](repo, "s1")
    session.user("Otters?")
    folder = hosts.get("codex").folder() / "sessions"
    folder.mkdir(parents=True, exist_ok=True)
    shutil.move(session.path, folder / "rollout-1.jsonl")
    (folder / "rollout-0.jsonl").symlink_to(folder / "nowhere")
    assert memory.import_("transcripts").imported == 1


def test_a_file_is_recognised_by_what_it_holds(memory, tmp_path):
    Transcript(tmp_path / "saved.jsonl").user("Otters?")
    write(tmp_path, {"data.jsonl": lines({"a": 1})})

    assert memory.import_("transcripts", tmp_path / "saved.jsonl").imported == 1
    assert memory.search("otters").hits[0].key == "project:conversations/claude-code/saved"
    with pytest.raises(BadInput, match="not a transcript"):
        memory.import_("transcripts", tmp_path / "data.jsonl")


def test_sessions_in_subfolders_are_found_but_not_those_of_a_neighbour_or_a_nested_repository(
    memory, repo, tmp_path
):
    make_repository(repo / "vendor/lib")
    (repo / "api").mkdir()
    PastSession(repo / "api", "sub").user("Otters?").edit("routes.py")
    PastSession(repo / "since/deleted", "gone").user("Herons?").edit(repo / "top.py")
    removed = repo / ".claude/worktrees/idea"
    PastSession(removed, "idea").user("Voles?").edit(removed / "api/cache.py")
    PastSession(repo / "vendor/lib/src", "nested").user("Badgers?")
    PastSession(tmp_path / "shop-old", "neighbour").user("Stoats?")

    memory.import_("transcripts")

    found = {session.id: session.files for session in memory.sessions().sessions}
    assert found == {"sub": ("api/routes.py",), "gone": ("top.py",), "idea": ("api/cache.py",)}


def test_an_imported_session_is_dated_by_its_work_and_reaches_the_brief(memory, repo):
    PastSession(repo, "old", "2024-03-05T10:00:00Z").user("Count the otters.")
    recent = PastSession(repo, "recent", clock.days_ago(2)).user("Ring the herons.")
    recent.edit(repo / "rings.py").assistant("Nine herons have rings.")

    memory.import_("transcripts")

    assert memory.list(type="checkpoint").notes[-1].updated == "2024-03-05T10:00:00Z"
    assert "Nine herons" in memory.brief().text and "otters" not in memory.brief().text
    assert not memory.review().proposals


def test_an_interrupted_import_resumes_where_it_stopped(memory, repo):
    for number in range(4):
        PastSession(repo, f"s{number}").user(f"Otter {number}?").assistant("Yes.")

    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        memory.import_("transcripts", progress=interrupt)
    result = memory.import_("transcripts")

    assert (result.imported, result.skipped) == (2, 2)
    assert len(memory.list(type="checkpoint").notes) == 4
    assert memory.status().messages == 8


def test_a_forks_copied_rows_count_once(memory, repo):
    first = PastSession(repo, "first").user("Count the otters.").assistant("Nine otters.")
    fork = PastSession(repo, "fork", "2024-03-09T10:00:00Z")
    shutil.copy(first.path, fork.path)
    fork.tip = first.tip
    fork.user("Now the herons.").assistant("Two herons.")

    memory.import_("transcripts")

    assert {hit.key for hit in memory.search("otters", kind="message").hits} == {first.key}
    assert [s.id for s in memory.sessions(until="2024-03-05").sessions] == ["first"]
    assert memory.import_("transcripts").skipped == 2


def test_a_transcript_with_records_but_no_turns_is_named_until_it_can_be_read(memory, repo):
    claude_session(repo, "good").user("Otters?")
    claude_session(repo, "empty")
    strange = claude_session(repo, "strange")
    strange.path.write_text(lines({"type": "speech", "words": "Herons?"}) + "\n")

    for _ in range(2):
        result = memory.import_("transcripts")
        assert result.failed == 1 and "strange.jsonl: it has records, but no" in result.warnings[0]
    assert "strange.jsonl" in " ".join(memory.status().warnings)

    strange.user("Herons?")
    assert memory.import_("transcripts").imported == 1
    assert "strange.jsonl" not in " ".join(memory.status().warnings)
