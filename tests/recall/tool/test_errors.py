"""An error that was met before brings back its fix, and any other brings nothing."""

import pytest

from support.host_sessions import ClaudeCode
from support.user import make_repository

MISSING = 'Traceback:\n  File "/tmp/{}/a.py", line 3\nOSError: libvips.so.42 is absent'
OTHER = "AssertionError: expected 3 thumbnails, got 2"
CURE = "apt-get install -y libvips42"
ACCOUNT = "The image library libvips is absent from this machine."


def meet(repo, *steps, error=None):
    """A session whose test run fails, and which then takes the steps."""
    session = ClaudeCode(repo)
    session.user("Make the thumbnails work.")
    session.command("pytest", 1, error or MISSING.format("x1"))
    for action, *arguments in steps:
        getattr(session, action)(*arguments)
    session.assistant("Done.")
    session.fire("turn_end")
    return session


@pytest.fixture
def earlier(repo):
    steps = [("assistant", ACCOUNT), ("command", "ls /usr/lib"), ("command", CURE)]
    steps += [("command", "git add -A"), ("assistant", "Now I will run the whole suite again:")]
    return meet(repo, *steps, ("command", "pytest -q"))


def test_the_fix_comes_once_in_every_host(earlier, session):
    session.start()
    assert session.shell("pytest", OTHER, 1) == ""
    told = session.shell("pytest tests/a.py", MISSING.format("y2"), 1)
    assert CURE in told and ACCOUNT in told and "Then `pytest -q` passed." in told
    assert not any(noise in told for noise in ("ls /usr/lib", "git add", "whole suite"))
    assert f"conversations/claude-code/{earlier.id}" in told
    assert session.shell("pytest", MISSING.format("y2"), 1) == ""


def test_only_a_commands_own_failure_counts(earlier, repo):
    claude, output = ClaudeCode(repo), MISSING.format("y2")
    assert claude.shell("cat old.log", output) + claude.shell("./show-last-error", output) == ""
    assert CURE in claude.shell("pytest 2>&1 | tail -20", output)


def test_a_pasted_error_brings_the_fix(earlier, repo):
    claude = ClaudeCode(repo)
    assert CURE in claude.fire("prompt", prompt=f"CI says:\n{MISSING.format('z3')}\nAny idea?")
    assert claude.shell("pytest", MISSING.format("z3"), 1) == ""


def test_an_error_quoted_in_a_sentence_brings_the_fix(repo):
    error = "port 7100 is already in use"
    meet(repo, ("command", "./stop-old-server"), ("command", "pytest"), error=error)
    assert "./stop-old-server" in ClaudeCode(repo).fire("prompt", prompt=f"it says {error} again")


def test_a_session_is_not_told_what_it_can_still_see(earlier):
    assert earlier.shell("pytest", MISSING.format("y2"), 1) == ""


def test_another_project_is_told_nothing(earlier, tmp_path):
    other = ClaudeCode(make_repository(tmp_path / "other"))
    assert other.shell("pytest", MISSING.format("y2"), 1) == ""


@pytest.mark.parametrize(
    "steps",
    [
        [("edit", "thumbs.py"), ("command", "pytest")],
        [("command", CURE), ("command", "pytest", 1, MISSING.format("x1"))],
        [("assistant", ACCOUNT)],
    ],
    ids=["only an edit", "it failed again", "nothing was done"],
)
def test_what_is_no_fix_is_not_sent(repo, steps):
    meet(repo, *steps)
    assert ClaudeCode(repo).shell("pytest", MISSING.format("y2"), 1) == ""


def test_a_failed_attempt_is_not_part_of_the_fix(repo):
    again = ("command", "pytest", 1, MISSING.format("x1"))
    meet(repo, ("command", "pip install vips"), again, ("command", CURE), ("command", "pytest"))
    told = ClaudeCode(repo).shell("pytest", MISSING.format("y2"), 1)
    assert CURE in told and "pip install" not in told


def test_edits_that_led_only_to_the_next_error_are_no_fix(repo):
    meet(repo, ("assistant", ACCOUNT), ("edit", "Dockerfile"), ("command", "pytest", 1, OTHER))
    assert ClaudeCode(repo).shell("pytest", MISSING.format("y2"), 1) == ""


def test_a_fix_that_was_never_checked_says_so(repo):
    meet(repo, ("assistant", ACCOUNT), ("edit", "Dockerfile"))
    told = ClaudeCode(repo).shell("pytest", MISSING.format("y2"), 1)
    assert ACCOUNT in told and "not seen to pass" in told and "passed" not in told


def recover(repo, *commands):
    """A session that runs each command: its text, and then its status and output."""
    session = ClaudeCode(repo)
    session.user("Get this going.")
    for command in commands:
        session.command(*command)
    session.assistant("Done.")
    session.fire("turn_end")


@pytest.mark.parametrize(
    ("failed", "twin"),
    [
        ("kubectl get pods --wide", "kubectl get pods --output=wide"),
        ("docker-compose up -d web", "podman-compose up -d web"),
        ("gh api repos/a/b/notes/41/replies", "gh api repos/a/b/pulls/7/notes/41/replies"),
        ("cd web && npm test", "npm test"),
        ("pytest tests", "uv run pytest tests"),
        ("sqlite3 shop.db 'select 1 != 2'", "sqlite3 shop.db 'select 1 <> 2'"),
    ],
)
def test_a_near_twin_that_passed_is_the_fix(repo, failed, twin):
    error = "error: that is not understood here"
    recover(repo, (failed, 1, error), ("ls",), (twin,))
    assert f"Then `{twin}` passed." in ClaudeCode(repo).shell(failed, error, 1)


@pytest.mark.parametrize(
    ("failed", "other"),
    [
        ("gh issue view 12 --comments", "gh issue view 13 --comments"),
        ("npm install --save left", "npm install --save right"),
        ("pytest -x tests/unit/a.py", "pytest -x tests/unit/b.py"),
        ("python -m pytest tests", "python -m pytest tests -k quick"),
        ("git rebase --onto src/a/b/c", "git checkout src/a/b/c"),
        ("make test", "make test -k | grep PASS"),
        ("./deploy staging", "./deploy staging 2>&1 | tail -3"),
    ],
)
def test_asking_for_something_else_or_just_again_is_no_fix(repo, failed, other):
    error = "error: that is not understood here"
    recover(repo, (failed, 1, error), (other,))
    assert f"Then `{other}`" not in ClaudeCode(repo).shell(failed, error, 1)


def test_a_twin_comes_with_the_look_up_that_led_to_it(repo):
    error = "cd: no such file or directory: web"
    recover(repo, ("cd web && npm test", 1, error), ("pwd",), ("npm test",))
    assert "It ran: `pwd`" in ClaudeCode(repo).shell("cd web && npm run lint", error, 1)


def test_of_two_twins_for_one_message_that_of_the_like_command_comes(repo):
    error = "error: 404 Not Found"
    recover(repo, ("api get shops/4/tags", 1, error), ("api get v2/shops/4/tags",))
    recover(repo, ("api put --json users/7/key", 1, error), ("api put --form users/7/key",))
    assert "v2/shops" in ClaudeCode(repo).shell("api get shops/9/tags", error, 1)


@pytest.mark.parametrize(
    ("look", "error", "cure", "again"),
    [
        ("git log", "fatal: bad object HEAD", "git fetch --refetch", "git log --oneline | head"),
        ("curl localhost:81", "curl: (7) Connection refused", "./serve -d", "curl -s localhost:81"),
    ],
)
def test_a_look_up_that_fails_has_a_fix_too(repo, look, error, cure, again):
    recover(repo, (look, 1, error), (cure,), (again,))
    assert cure in ClaudeCode(repo).shell(look, error, 1)


def test_an_explained_fix_beats_a_newer_one_that_was_only_narrated(repo):
    error = "a.py:3:1: S608 possible SQL injection"
    why = "Table names come from a fixed whitelist. I will add a noqa comment."
    for said in (why, "Let me fix the pytest errors."):
        meet(repo, ("assistant", said), ("edit", "a.py"), ("command", "pytest"), error=error)
    assert why in ClaudeCode(repo).shell("pytest", error, 1)


def test_a_test_that_fails_again_does_not_bring_the_edit_that_once_fixed_it(repo):
    error, why = "--- FAIL: TestRefundTwice (0.04s)", "The ledger rounds cents before summing."
    meet(repo, ("assistant", why), ("edit", "ledger.go"), ("command", "pytest"), error=error)
    assert ClaudeCode(repo).shell("pytest", error, 1) == ""
    meet(repo, ("command", "./seed-db"), ("command", "pytest"), error=error)
    assert "./seed-db" in ClaudeCode(repo).shell("pytest", error, 1)


def test_an_error_behind_a_pipe_is_learned_too(repo):
    piped = "pytest 2>&1 | tail -9"
    recover(repo, (piped, 0, MISSING.format("x1")), (CURE,), (piped, 0, "4 passed"))
    told = ClaudeCode(repo).shell("pytest", MISSING.format("y2"), 1)
    assert CURE in told and "showed no error" in told and "` passed" not in told


@pytest.mark.parametrize(
    "raised",
    [
        'File "{}.py", line 9, in main\n  File "/v/site-packages/t.py", line 2\nKeyError: 0 of 3',
        "TypeError: rows is not iterable\n at f (node:fs:1:2)\n at main (/app/{}.js:4:9)",
        "E   IndexError: list index out of range\n\nsrc/{}.py:12: IndexError",
    ],
)
def test_the_same_exception_from_another_place_is_another_error(repo, raised):
    recover(repo, ("make all", 1, raised.format("load")), ("./rebuild-db",), ("make all",))
    assert ClaudeCode(repo).shell("make all", raised.format("resize"), 1) == ""
    assert "./rebuild-db" in ClaudeCode(repo).shell("./other", raised.format("load"), 1)


def test_a_conflict_in_the_same_file_with_another_branch_is_another_error(repo):
    error, merge = "CONFLICT (content): Merge conflict in till.py", "git merge vat"
    recover(repo, (merge, 1, error), ("git checkout --ours till.py",), (merge,))
    assert ClaudeCode(repo).shell("git merge refunds", error, 1) == ""
    assert "--ours" in ClaudeCode(repo).shell(merge, error, 1)


def test_an_exception_that_names_nothing_needs_its_command(repo):
    error = "IndexError: list index out of range"
    recover(repo, ("./load", 1, error), ("./rebuild-db",), ("./load",))
    assert ClaudeCode(repo).shell("./resize", error, 1) == ""
    assert "./rebuild-db" in ClaudeCode(repo).shell("./load", error, 1)


def test_an_error_with_a_secret_is_known_again_without_it(repo):
    error = "Error: cannot reach postgres://app:{}@db.test/shop"
    meet(repo, ("command", "./start-db"), ("command", "pytest"), error=error.format("Zr8kq2Lw9x"))
    told = ClaudeCode(repo).shell("pytest", error.format("Pn4vt7Hc3m"), 1)
    assert "./start-db" in told and "Zr8kq2Lw9x" not in told


def test_a_forgotten_conversation_takes_its_fix_along(earlier, memory, repo):
    memory.forget(f"conversations/claude-code/{earlier.id}")
    assert ClaudeCode(repo).shell("pytest", MISSING.format("y2"), 1) == ""


@pytest.mark.parametrize(
    ("when", "output", "is_sent"),
    [
        ("libvips.so.42 is absent", MISSING, True),
        ("pytest stops with OSError, libvips.so.42 absent", MISSING, True),
        ("seat pool exhausted", "checking out a seat\nSeat pool exhausted, sorry", True),
        ("pytest fails on thumbnails", MISSING, False),
        ("an OSError while uploading", MISSING, False),
    ],
)
def test_a_note_comes_when_its_when_line_names_the_error(memory, repo, when, output, is_sent):
    memory.remember("Use the container for this.", when=[when])
    assert ("Use the container" in ClaudeCode(repo).shell("pytest", output, 1)) == is_sent


def test_it_has_a_switch(earlier, memory, repo):
    memory.config_set("recall.errors", False)
    assert ClaudeCode(repo).shell("pytest", MISSING.format("y2"), 1) == ""
