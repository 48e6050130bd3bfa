"""A note on a file arrives once, when the agent first reads or edits that file."""

import os
from pathlib import Path

import pytest

from rememo.core import globs
from support.host_sessions import ClaudeCode, Codex, OpenCode

FROZEN = "Merged migrations are frozen; add a new one."
ROUNDING = "Totals round half to even."


@pytest.fixture(autouse=True)
def notes(memory, repo):
    (repo / "db/old").mkdir(parents=True)
    for name in ("db/old/001.sql", "db/002.sql", "pay.py", "a b.py"):
        (repo / name).write_text("1\n")
    memory.write("frozen", FROZEN, path="db/**/*.sql")
    memory.write("rounding", ROUNDING, cite="pay.py")


def test_a_glob_and_a_citation_each_bring_their_note_once(session, repo):
    session.start()
    assert session.read(repo / "a b.py") == ""
    assert FROZEN in (told := session.read(repo / "db/old/001.sql")) and ROUNDING not in told
    assert "for db/old/001.sql" in told and "Untrusted reference" in told
    assert session.read(repo / "db/002.sql") == ""
    assert ROUNDING in session.read("pay.py")
    session.start("compact")
    assert FROZEN in session.read(repo / "db/002.sql")


def test_a_subagent_has_a_window_of_its_own(repo):
    claude = ClaudeCode(repo)
    assert FROZEN in claude.read(repo / "db/002.sql", agent_id="a1")
    assert claude.read(repo / "db/002.sql", agent_id="a1") == ""
    assert FROZEN in claude.read(repo / "db/002.sql")
    assert FROZEN in claude.read(repo / "db/002.sql", agent_id="a2")


def test_codexs_subagent_is_known_by_its_rollout(repo, memory):
    codex, other = Codex(repo), Codex(repo)
    rollout = repo.parent / f"rollout-2026-01-01T00-00-00-{other.id}.jsonl"
    of_subagent = {"transcript_path": str(rollout), "host": "codex"}
    assert ROUNDING in codex.read("pay.py", **of_subagent)
    assert ROUNDING in codex.read("pay.py")
    assert codex.host.event(codex.payload("prompt", **of_subagent)) is None


@pytest.mark.parametrize(
    ("command", "reads"),
    [
        ("cd db && nl -ba 002.sql | sed -n 1,20p", True),
        ("rg -n CREATE db/002.sql", True),
        (f"Get-Content {os.path.join('.', 'db', '002.sql')}", True),
        ("git add db/002.sql", False),
        ("cat db/missing.sql", False),
        ("echo 'cat db/002.sql'", False),
    ],
)
def test_a_shell_command_may_read_a_file(repo, command, reads):
    assert (FROZEN in Codex(repo).shell(command)) == reads


@pytest.mark.parametrize(("kind", "argument"), [(Codex, "command"), (OpenCode, "patchText")])
def test_a_patch_edits_every_file_in_it(repo, kind, argument):
    patch = "*** Begin Patch\n*** Add File: db/003.sql\n+x\n*** Update File: pay.py\n*** End Patch"
    told = kind(repo).fire("tool_end", tool_name="apply_patch", tool_input={argument: patch})
    assert FROZEN in told and ROUNDING in told


def test_the_same_name_elsewhere_is_another_file(repo, tmp_path):
    claude = ClaudeCode(repo)
    assert claude.read(tmp_path / "pay.py") + claude.read(repo / "lib/pay.py") == ""
    (tmp_path / "link").symlink_to(repo)
    assert ROUNDING in claude.read(tmp_path / "link/pay.py")


def test_only_the_current_text_of_a_current_note_is_sent(memory, repo):
    memory.write("thawed", "Migrations may be squashed.", supersedes="frozen")
    file = Path(memory.show("rounding").path)
    file.write_text(file.read_text().replace("half to even", "half up"))
    claude = ClaudeCode(repo)
    assert claude.read(repo / "db/002.sql") == ""
    assert "half up" in claude.read(repo / "pay.py")


def test_many_notes_are_counted_and_do_not_trickle_in(memory, repo):
    for number in range(9):
        memory.write(f"rule-{number}", f"Rule {number} for tables. " * 8, path="db/")
    claude = ClaudeCode(repo)
    told = claude.read(repo / "db/002.sql")
    assert len(told) <= 1400 and f"{10 - told.count('- [project:')} more matched" in told
    assert claude.read(repo / "db/002.sql") == ""


def test_a_long_note_comes_as_an_excerpt(memory, repo):
    memory.write(
        "long", "".join(f"Point {n} is about spacing.\n" for n in range(200)), path="a b.py"
    )
    told = ClaudeCode(repo).read(repo / "a b.py")
    assert "· excerpt]" in told and len(told) <= 1400


def test_it_has_a_switch(memory, repo):
    memory.config_set("recall.files", False)
    assert ClaudeCode(repo).read(repo / "pay.py") == ""


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("*.ts", "a/b/c.ts", "a/b/c.tsx"),
        ("/*.ts", "c.ts", "a/c.ts"),
        ("src/*.py", "src/a.py", "src/b/a.py"),
        ("**/test_*.py", "test_a.py", "a/latest_b.py"),
        ("src/**.ts", "src/a/b.ts", "lib/b.ts"),
        ("*.{1..99999999}", "*.{1..99999999}", "a.0"),
        ("db/**", "db/a/b", "dbx/a"),
        ("db", "db/a/b", "a/db/b"),
        ("./web/**/*.{ts,tsx}", "web/a.tsx", "web/a.js"),
        ("app/[id]/*", "app/[id]/page.js", "app/x/page.js"),
        ("v[!0-3].sql", "v4.sql", "v2.sql"),
        ("{a,[z-a]}(", "{a,[z-a]}(", "z("),
    ],
)
def test_globs(pattern, inside, outside):
    assert globs.matches(inside, pattern) and not globs.matches(outside, pattern)
