"""Which session's work reaches the next one in full, and which get a line."""

import itertools
import time
from pathlib import Path

import pytest

from rememo import Memory
from rememo.core.format import blocks
from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.note import Note
from support.host_sessions import ClaudeCode
from support.transcript import Transcript
from support.user import commit, git


@pytest.fixture
def work(repo, monkeypatch):
    """A whole session, a minute after the last one."""
    real, minutes = time.time, itertools.count(1)

    def run(request, *, folder=repo, edits="app.py", source="startup", **fields):
        shift = 60 * next(minutes)
        monkeypatch.setattr(time, "time", lambda: real() + shift)
        session = ClaudeCode(folder)
        session.fire("start", source=source)
        said = Transcript(session.path).user(request, **fields).edit(folder / edits)
        said.assistant(f"I changed {edits}.")
        session.fire("turn_end")
        session.fire("end")

    return run


def parts(folder):
    """What is handed over in full, and the lines of other sessions."""
    brief = ClaudeCode(folder).fire("start", source="startup")
    return brief.partition("### Other sessions")[::2]


def test_a_moved_checkout_keeps_its_work(work, repo):
    commit(repo, "Start", {"app.py": ""})
    git(repo, "remote", "add", "origin", "https://git.test/a/shop.git")
    work("Port the coupons. Leave vendor alone.")
    assert "Leave vendor alone." in parts(repo.rename(repo.with_name("mounted")))[0]


def test_each_package_of_a_monorepo_gets_its_own(work, repo):
    api, web = repo / "api", repo / "web"
    api.mkdir(), web.mkdir()
    work("Paginate the orders. Keep the cursor opaque.", folder=api)
    work("Restyle the login form. Touch no Python.", folder=web, edits="login.ts")
    full, lines = parts(api)
    assert "Keep the cursor opaque." in full and "Touch no Python." not in full + lines
    assert "web] Restyle the login form. · Concluded: I changed login.ts." in lines


@pytest.mark.parametrize(("edits", "leads"), [("report.txt", False), ("app.py", True)])
def test_a_scripts_run_leads_only_if_it_went_on_with_the_work(work, repo, edits, leads):
    work("Port the coupons. Leave vendor alone.")
    work("Do the nightly chore. Reply with a number.", edits=edits, entrypoint="sdk-cli")
    full, lines = parts(repo)
    assert "Leave vendor alone." in full and "nightly chore" in full + lines
    assert ("Reply with a number." in full + lines) == leads


def test_after_a_clear_the_later_session_leads(work, repo):
    work("Port the coupons. Leave vendor alone.")
    work("Rename the basket. Keep the old route.", source="clear")
    full, lines = parts(repo)
    assert "Keep the old route." in full and "Port the coupons." in lines


def test_another_branchs_session_gets_a_line(work, repo):
    commit(repo, "Start", {"app.py": ""})
    git(repo, "checkout", "-qb", "coupons")
    work("Port the coupons. Leave vendor alone.")
    git(repo, "checkout", "-q", "main")
    full, lines = parts(repo)
    assert "coupons] Port the coupons. · Concluded: I changed app.py." in lines
    assert "vendor" not in full + lines


@pytest.mark.parametrize("is_merged", [False, True])
def test_work_follows_its_commits_to_another_branch(work, repo, monkeypatch, is_merged):
    commit(repo, "Start", {"app.py": ""})
    git(repo, "checkout", "-qb", "coupons")
    commit(repo, "Begin the coupons", {"app.py": "1"})
    work("Port the coupons. Leave vendor alone.")
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 60} +0000")
    git(repo, "checkout", "-q", "main")
    assert "vendor" not in "".join(parts(repo))
    git(
        repo,
        *(["merge", "-q", "--no-ff", "--no-edit"] if is_merged else ["checkout", "-qb", "next"]),
        "coupons",
    )
    full, _ = parts(repo)
    assert "Leave vendor alone." in full and "The branch is now" in full
    commit(repo, "Begin the refunds"), commit(repo, "Finish the refunds")
    assert "vendor" not in "".join(parts(repo))


def test_a_scripts_run_that_was_cut_short_leads(work, repo):
    work("Port the coupons. Leave vendor alone.")
    killed = ClaudeCode(repo)
    killed.start()
    said = Transcript(killed.path).user("Add refunds. Keep off app.py.", entrypoint="sdk-cli")
    said.edit(repo / "refunds.py").command("pytest", 1)
    full, _ = parts(repo)
    assert full.index("Keep off app.py.") < full.index("`pytest` fails") < full.index("vendor")


def test_a_line_does_not_call_unfinished_work_concluded(repo):
    (repo / "api").mkdir(), (repo / "web").mkdir()
    other = ClaudeCode(repo / "web")
    Transcript(other.path).user("Add refunds.").command("pytest", 1).assistant("Tests first.")
    other.fire("turn_end")
    assert "Last said: Tests first. · Left unfinished: `pytest` fails" in parts(repo / "api")[1]


@pytest.mark.parametrize("is_current", [True, False])
def test_a_line_gives_a_summarizers_handoff_while_it_is_current(work, repo, memory, is_current):
    (repo / "api").mkdir(), (repo / "web").mkdir()
    work("Look at this.", folder=repo / "web")
    path = Path(memory.show(memory.list(type="checkpoint").notes[0].key).path)
    note = Note.parse(path.read_bytes())
    handoff = "## Objective\n- Restyle the login\n## Next action\n- Push\n## Decisions\n- Use grid"
    note = note.with_body(blocks.replace(note.body, "handoff", handoff))
    covered = note.text("entries") if is_current else "0"
    path.write_bytes(note.with_fields({"handoff_entries": covered}).to_bytes())
    line = parts(repo / "api")[1]
    assert ("A model's summary: Restyle the login · Decided: Use grid" in line) == is_current
    assert ("Concluded: I changed" in line) != is_current and "Push" not in line


def test_each_checkpoint_is_parsed_once(work, repo, monkeypatch):
    for request in ("Port the coupons.", "Test the coupons.", "Ship the coupons."):
        work(request)
    parsed, parse = [], Checkpoint.parse
    monkeypatch.setattr(Checkpoint, "parse", lambda body: parsed.append(body) or parse(body))
    with Memory(repo) as memory:
        assert "Port the coupons." in memory.brief().text
    assert len(parsed) == 3


def test_old_work_is_pointed_to_and_not_handed_over(work, repo, monkeypatch):
    work("Port the coupons.")
    later = time.time() + 30 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    full, lines = parts(repo)
    assert "The last was on 20" in lines and "read project:checkpoints/claude-code-" in lines
    assert "coupons" not in full + lines


def test_many_scheduled_runs_do_not_push_out_the_users_work(work, repo):
    work("Port the coupons. Leave vendor alone.")
    for _ in range(17):
        work("Do the nightly chore. Reply with a number.", edits="report", entrypoint="sdk-cli")
    brief = "".join(parts(repo))
    assert "Leave vendor alone." in brief and brief.count("nightly chore") == 1


def test_work_outlives_two_crashes_in_a_row(repo):
    for request in ("Port the coupons. Leave vendor alone.", "Go on with the coupons."):
        session = ClaudeCode(repo)
        session.start(prompt=request)
        Transcript(session.path).user(request).edit(repo / "app.py").command("pytest", 1)
    full, _ = parts(repo)
    assert "Leave vendor alone." in full and "`pytest` fails" in full
