"""Which session's work reaches the next one in full, and when."""

import itertools
import re
import time
from pathlib import Path

import pytest

from rememo import Memory
from rememo.core.format import blocks
from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.note import Note
from rememo.recall.brief.subject import has_subject
from support.host_sessions import ClaudeCode, Gemini
from support.transcript import Transcript
from support.user import commit, git


@pytest.fixture
def work(repo, monkeypatch):
    """A whole session, a minute after the last one."""
    real, minutes = time.time, itertools.count(1)

    def run(request, *, folder=repo, edits="app.py", prompt="", check="pytest", status=0, **fields):
        shift = 60 * next(minutes)
        monkeypatch.setattr(time, "time", lambda: real() + shift)
        session = ClaudeCode(folder)
        session.start(prompt=prompt or request)
        said = Transcript(session.path).user(request, **fields).edit(folder / edits)
        said.command(check, status).assistant(f"I changed {edits}.")
        session.fire("turn_end")
        session.fire("end")

    return run


COUPONS, BAN = "Port the coupons. Leave vendor alone.", "Leave vendor alone."
UNRELATED = "The Android splash screen flickers on rotation."


def opening(folder, prompt="Carry on.", source="startup"):
    """What a new session is sent at its start, and with its first prompt."""
    session = ClaudeCode(folder)
    return session.fire("start", source=source), session.fire("prompt", prompt=prompt)


def handoff(folder, prompt="Carry on."):
    return opening(folder, prompt)[1]


@pytest.mark.parametrize(
    "prompt",
    [
        *("continue", "that PR", "Pick up where we left off, please.", "What is still open?"),
        *("Sorry, my laptop died. Continue.", "finish what you started", "ship it", "open a PR"),
        *("kaldığımız yerden devam edelim", "请继续完成剩下的任务", "continue le travail d'hier"),
        *("sigue con eso", "weiter machen", "Mach bitte da weiter, wo wir aufgehört haben."),
        *(
            "продолжай с того места, где остановились",
            "継続してください",
            "继续上次的工作",
            "계속해 줘",
        ),
    ],
)
def test_a_prompt_with_no_subject_is_known_in_any_language(prompt):
    assert not has_subject(prompt)


@pytest.mark.parametrize(
    "prompt",
    [
        *("add dark mode", "fix cart.py", UNRELATED, "Añade un modo oscuro al panel de ventas"),
        *("add pagination", "write a README", "Set up continuous deployment for the docs"),
        *("Die Rechnung zeigt falsche Steuersätze", "请修复登录页面在横屏时的闪烁问题"),
    ],
)
def test_a_short_request_has_a_subject(prompt):
    assert has_subject(prompt)


@pytest.mark.parametrize("source", ["startup", "clear"])
@pytest.mark.parametrize(
    "prompt",
    ["sigue", "/review", "Now port the percent coupons.", "Why is app.py so slow at boot?"],
)
def test_finished_work_is_a_line_until_a_prompt_takes_it_up(work, repo, source, prompt):
    work(COUPONS)
    start, first = opening(repo, prompt, source)
    assert "] Port the coupons. · Edited app.py" in start and BAN not in start
    assert BAN in first


def test_a_line_names_the_work_that_a_session_carried_on(work, repo):
    work(COUPONS)
    work("weiter", edits="tax.py")
    with Memory(repo) as memory:
        memory.checkpoint()  # It has nothing to say.
    lines = opening(repo)[0].partition("### Recent work")[2]
    assert lines.count("\n- [") == 1 and "] Port the coupons. · Edited tax.py" in lines


def test_a_new_subject_gets_no_handoff_but_a_later_prompt_can(work, repo):
    work(COUPONS)
    session = ClaudeCode(repo)
    assert BAN not in session.start(prompt=UNRELATED) + session.fire("prompt", prompt="yes")
    assert BAN in session.fire("prompt", prompt="Back to porting the coupons.")
    assert BAN not in session.fire("prompt", prompt="Carry on.")


def test_the_subject_chooses_among_pieces_of_work(work, repo):
    work(COUPONS)
    work("Restyle the login form. Touch no Python.", edits="login.ts")
    first = handoff(repo, "Go on with the coupons.")
    assert BAN in first and "Touch no Python." not in first


def test_recall_does_not_repeat_the_handoff(repo):
    cause = "The walrus importer stalls because libxml buffers each ledger feed whole."
    ClaudeCode(repo).turn("Why does the walrus importer stall on ledger feeds?", cause)
    question = "Why does the walrus importer stall on ledger feeds?"
    assert cause in ClaudeCode(repo).fire("prompt", prompt=question)
    assert handoff(repo, question).count(cause) == 1


def test_a_handoff_in_any_script_leaves_recall_its_bytes(repo):
    earlier = ClaudeCode(repo)
    for number in range(30):
        earlier.user(f"{number}行目の余白を直して。" * 6).assistant("余白を直しました。" * 9)
    earlier.fire("turn_end")
    assert 3000 < len(handoff(repo, "続けて").encode()) <= 9900 - 3 * 1400


def test_open_work_comes_at_the_start_and_only_then(work, repo):
    work(COUPONS, status=1)
    start, first = opening(repo)
    assert start.count("`pytest` fails") == 1 and BAN in start and BAN not in first
    start, first = opening(repo, source="clear")
    assert BAN not in start and BAN in first


@pytest.mark.parametrize("prompt", ["Carry on.", UNRELATED])
def test_a_failure_is_over_once_its_work_has_gone_on_to_other_tests(work, repo, prompt):
    work(COUPONS, check="pytest -k percent", status=1)
    work(prompt, check="make test")
    assert ("percent` fails" in opening(repo)[0]) == (prompt == UNRELATED)


def test_a_session_that_ignored_open_work_does_not_continue_it(work, repo):
    work(COUPONS, status=1)
    work("Restyle the login form.", edits="login.ts")
    assert BAN not in handoff(repo)


def test_a_host_whose_brief_comes_with_the_prompt_gets_one_text(work, repo):
    work(COUPONS)
    assert BAN not in Gemini(repo).start(prompt=UNRELATED)
    told = Gemini(repo).start(prompt="Carry on.")
    assert BAN in told and told.count("<rememo-memory>") == 1


def test_any_prompt_takes_up_the_work_of_its_feature_branch(work, repo):
    commit(repo, "Start", {"app.py": ""})
    git(repo, "checkout", "-qb", "coupons")
    work(COUPONS)
    git(repo, "checkout", "-qb", "login")
    work("Restyle the login form. Touch no Python.", edits="login.ts")
    git(repo, "checkout", "-q", "coupons")
    first = handoff(repo, UNRELATED)
    assert BAN in first and "Touch no Python." not in first


def test_a_moved_checkout_keeps_its_work(work, repo):
    commit(repo, "Start", {"app.py": ""})
    git(repo, "remote", "add", "origin", "https://git.test/a/shop.git")
    work(COUPONS)
    assert BAN in handoff(repo.rename(repo.with_name("mounted")))


def test_each_package_of_a_monorepo_gets_its_own(work, repo):
    api, web = repo / "api", repo / "web"
    api.mkdir(), web.mkdir()
    work("Paginate the orders. Keep the cursor opaque.", folder=api)
    work("Restyle the login form. Touch no Python.", folder=web, edits="login.ts")
    start, first = opening(api)
    assert "Keep the cursor opaque." in first and "Touch no Python." not in start + first
    assert "web] Restyle the login form. · Edited login.ts" in start


@pytest.mark.parametrize(("prompt", "leads"), [("", False), ("Carry on.", True)])
def test_a_scripts_run_is_told_of_only_if_it_went_on_with_the_work(work, repo, prompt, leads):
    work(COUPONS)
    for _ in range(2):
        work("Do the nightly chore.", prompt=prompt, edits="report.txt", entrypoint="sdk-cli")
    start, first = opening(repo)
    assert BAN in first and "Port the coupons." in start and "nightly" not in start
    assert ("nightly chore" in first) == leads


def test_another_branchs_session_gets_a_line(work, repo):
    commit(repo, "Start", {"app.py": ""})
    git(repo, "checkout", "-qb", "coupons")
    work(COUPONS)
    git(repo, "checkout", "-q", "main")
    told = "".join(opening(repo))
    assert "coupons] Port the coupons. · Edited app.py" in told and BAN not in told


@pytest.mark.parametrize("is_merged", [False, True])
def test_work_follows_its_commits_to_another_branch(work, repo, monkeypatch, is_merged):
    commit(repo, "Start", {"app.py": ""})
    git(repo, "checkout", "-qb", "coupons")
    commit(repo, "Begin the coupons", {"app.py": "1"})
    work(COUPONS)
    monkeypatch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) + 60} +0000")
    git(repo, "checkout", "-q", "main")
    assert "vendor" not in "".join(opening(repo))
    git(
        repo,
        *(["merge", "-q", "--no-ff", "--no-edit"] if is_merged else ["checkout", "-qb", "next"]),
        "coupons",
    )
    full = handoff(repo)
    assert BAN in full and "The branch is now" in full
    commit(repo, "Begin the refunds"), commit(repo, "Finish the refunds")
    assert "vendor" not in "".join(opening(repo))


def test_a_scripts_run_that_was_cut_short_leads(work, repo):
    work(COUPONS)
    killed = ClaudeCode(repo)
    killed.start()
    said = Transcript(killed.path).user("Add refunds. Keep off app.py.", entrypoint="sdk-cli")
    said.edit(repo / "refunds.py").command("pytest", 1)
    full = opening(repo)[0]
    assert full.index("Keep off app.py.") < full.index("`pytest` fails") < full.index("vendor")


def test_what_another_session_left_open_has_its_date_and_source(repo):
    (repo / "api").mkdir(), (repo / "web").mkdir()
    other = ClaudeCode(repo / "web")
    Transcript(other.path).user("Add refunds.").command("pytest", 1).assistant("Tests first.")
    other.fire("turn_end")
    left = r"Still open\n- \[project:checkpoints/claude-code-\S+ · \d{4}-\d\d-\d\d] `pytest` fails"
    assert re.search(left, opening(repo / "api")[0])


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
    line = opening(repo / "api")[0]
    assert ("A model's summary: Restyle the login · Decided: Use grid" in line) == is_current
    assert ("Edited app.py" in line) != is_current and "Push" not in line


def test_each_checkpoint_is_parsed_once(work, repo, monkeypatch):
    for request in ("Port the coupons.", "Test the coupons.", "Ship the coupons."):
        work(request)
    parsed, parse = [], Checkpoint.parse
    monkeypatch.setattr(Checkpoint, "parse", lambda body: parsed.append(body) or parse(body))
    with Memory(repo) as memory:
        assert "Port the coupons." in memory.brief().text
    assert len(parsed) == 3


@pytest.mark.parametrize("prompt", ["Carry on.", "Finish porting the coupons."])
def test_old_work_is_pointed_to_until_it_is_taken_up(work, repo, monkeypatch, prompt):
    work(COUPONS, status=1)
    later = time.time() + 30 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    start, first = opening(repo, prompt)
    assert "The last was on 20" in start and "read project:checkpoints/claude-code-" in start
    assert "coupons" not in start and BAN in first


def test_work_outlives_two_crashes_in_a_row(repo):
    for request in ("Port the coupons. Leave vendor alone.", "Go on with the coupons."):
        session = ClaudeCode(repo)
        session.start(prompt=request)
        Transcript(session.path).user(request).edit(repo / "app.py").command("pytest", 1)
    full = opening(repo)[0]
    assert BAN in full and "`pytest` fails" in full


def test_a_rewound_turn_is_not_handed_over_even_if_its_checkpoint_is_no_older(repo, monkeypatch):
    session, real = ClaudeCode(repo), time.time
    said = Transcript(session.path).user(COUPONS).edit(repo / "app.py").assistant("Ported.")
    before = said.tip
    said.user("Rewrite it in pandas.").assistant("Rewritten.")
    session.fire("turn_end")
    monkeypatch.setattr(time, "time", lambda: real() - 5)
    said.tip = before
    said.user("Add the gift cards.").assistant("Added.")
    session.fire("turn_end")
    session.fire("end")
    handoff = opening(repo)[1]
    assert "gift cards" in handoff and "pandas" not in handoff
