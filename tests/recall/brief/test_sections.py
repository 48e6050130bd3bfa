"""What the brief holds beyond the checkpoint and the pins."""

import json
import os
from pathlib import Path

import pytest

from rememo import Memory
from rememo.errors import Proposed
from support.host_sessions import Codex, Gemini
from support.user import commit, git, make_repository


def section(brief, heading):
    return brief.partition(f"### {heading}")[2].partition("\n#")[0]


def test_notes_that_the_checkpoint_links_to_come_with_it(memory):
    memory.write("quoting", "Fields with a semicolon are quoted.", name="CSV rule")
    memory.checkpoint(focus="Follow [[quoting]] and [[nothing]].")
    assert "a semicolon are quoted" in section(memory.brief().text, "Linked")


def test_only_listed_projects_lend_their_tasks_and_decisions(memory, tmp_path):
    with Memory(make_repository(tmp_path / "billing")) as billing:
        billing.remember("Move the ledger to Postgres.", type="task")
        billing.remember("Amounts are whole cents.", type="decision")
        billing.remember("Drop the fax gateway.", type="task", status="done")
        billing.remember("The staging port is 7100.")
        billing.checkpoint(focus="Finish the quarter's close.")
        assert "billing" not in memory.brief().text
        memory.config_set("project.sources", ["billing", "gone"])
        brief = memory.brief().text
        lent = section(brief, "From other projects")
        assert lent.count("[project billing · ") == 2
        assert "Postgres" in lent and "whole cents" in lent
        assert "[project gone] Not readable" in lent
        assert "quarter" not in brief
        billing.config_set("mode", "off")
        assert "Postgres" not in memory.brief().text


def test_another_worktrees_checkpoint_is_a_labelled_line(memory, repo, tmp_path):
    commit(repo, "Start")
    git(repo, "worktree", "add", "-q", str(tmp_path / "spike"))
    Codex(tmp_path / "spike").turn("Try a cache. Never use Redis.")
    brief = memory.brief().text
    assert "spike] Try a cache." in section(brief, "Recent work")
    assert "Redis" not in brief


def test_a_start_has_the_preferences_but_only_counts_the_other_notes(memory, repo):
    memory.remember("Add no package without asking.", type="feedback")
    memory.remember("Exports use semicolons.")
    start = Codex(repo).start()
    assert "Add no package" in start and "semicolons" not in start
    assert "Memory has 2 notes: search, or read with no key" in start
    assert "semicolons" in memory.brief().text


def test_geminis_own_memory_reaches_other_hosts_only(repo, memory):
    gemini = Path.home() / ".gemini"
    (gemini / "tmp/shop/memory").mkdir(parents=True)
    (gemini / "projects.json").write_text(
        json.dumps({"projects": {os.path.normcase(repo): "shop"}})
    )
    (gemini / "tmp/shop/memory/MEMORY.md").write_text("- Invoices round half to even.\n")
    prompt = "How should we round invoices?"
    assert "half to even" in Codex(repo).start(prompt=prompt)
    assert "half to even" in section(memory.brief().text, "In other agents")
    assert "half to even" not in Gemini(repo).start(prompt=prompt)
    with Memory(repo, agent="gemini") as asked_by_gemini:
        assert "half to even" not in asked_by_gemini.brief("invoices").text


def test_a_titled_note_gives_its_text_only_if_it_is_a_correction(memory):
    memory.remember("Add no package without asking.", name="Stdlib only", type="feedback")
    memory.remember("Expenses live in one SQLite file.", name="Storage", type="decision")
    brief = memory.brief().text
    assert "Stdlib only: Add no package without asking." in brief and "] Storage\n" in brief


def test_a_version_that_a_sync_set_aside_is_not_sent_unasked(memory):
    current = Path(memory.write("storage", "Expenses live in SQLite.").path)
    current.with_name("sync-clashes").mkdir()
    (current.parent / "sync-clashes/storage-1.md").write_text("Expenses live in JSON.")
    for told in (memory.brief().text, memory.recall("where do expenses live?").text):
        assert "SQLite" in told and "JSON" not in told


def test_the_brief_says_when_a_change_to_the_rules_waits_for_review(memory, repo):
    memory.append("slots/guidance", "Add no package.")
    assert "rememo review" not in memory.brief().text
    with Memory(repo, agent="codex") as agent, pytest.raises(Proposed):
        agent.write("slots/guidance", "Click is fine.", force=True)
    rules = memory.brief().text.partition("## Keeping memory")[0]
    assert "Add no package." in rules and "waits for the user in `rememo review`" in rules
    memory.review_accept(memory.review().proposals[0].id)
    assert "rememo review" not in memory.brief().text
