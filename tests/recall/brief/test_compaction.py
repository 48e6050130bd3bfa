"""What a compaction is asked to keep, and what is sent after it or after a resume."""

import json

import pytest

from support.host_sessions import ClaudeCode, Codex

BAN = "Never touch the vendor folder."
FINDING = "The totals drift because Postgres truncates fractional cents inside the nightly rollup."
ANSWER = "The Aragon column is added, right-aligned and summed per quarter."


@pytest.fixture
def session(repo):
    session = ClaudeCode(repo)
    session.start()
    session.user(f"Build the sales report. {BAN}").edit(repo / "report.py").assistant(FINDING)
    session.user("Add a column for Aragon.").edit(repo / "aragon.py").assistant(ANSWER)
    session.fire("turn_end")
    return session


def summarize(session, summary):
    session.write({"type": "system", "subtype": "compact_boundary", "uuid": f"b{len(summary)}"})
    session.user(f"This session is being continued.\n{summary}", isCompactSummary=True)


def compact(session, summary):
    summarize(session, summary)
    return session.fire("start", source="compact")


def test_only_what_the_summary_lost_is_sent(session):
    told = compact(
        session, f"Build the sales report in report.py. Add a column for Aragon. {ANSWER}"
    )
    assert BAN in told and FINDING in told and "aragon.py" in told
    assert not any(
        kept in told for kept in ("sales report", "- report.py", "for Aragon", "aligned")
    )


def test_answers_wait_for_a_summary_that_is_written_late(session):
    session.fire("compact")
    at_once = session.fire("start", source="compact")
    assert BAN in at_once and FINDING not in at_once and ANSWER not in at_once
    summarize(session, ANSWER)
    later = session.shell("ls")
    assert FINDING in later and not any(told in later for told in (BAN, ANSWER, "Keeping memory"))
    assert not session.shell("ls")


def test_a_summary_that_turns_a_ban_around_has_lost_it(session):
    assert BAN in compact(session, "The agent may touch the vendor folder.")


def test_an_older_summary_does_not_stand_for_one_that_cannot_be_read(session):
    assert BAN not in compact(session, BAN)
    session.turn("Add a header row.", "The header row is in place.")
    assert BAN in session.fire("start", source="compact")


def test_a_resume_repeats_only_what_a_compaction_took_away(session):
    assert "sales report" not in session.fire("start", source="resume")
    compact(session, "Build the sales report.")
    session.turn("Add a header row.", "The header row is in place.")
    told = session.fire("start", source="resume")
    assert BAN in told and "header row" not in told
    session.write({"type": "injected", "text": told})
    session.turn("Sort the rows by region.", "They are sorted.")
    assert not session.fire("start", source="resume")


def test_the_users_words_are_handed_to_the_compaction(session, memory):
    told = json.loads(session.reply("compact"))["instructions"]
    assert told.startswith("<rememo-memory>") and BAN in told and ANSWER not in told
    memory.config_set("brief.enabled", False)
    assert not session.reply("compact")


def test_a_host_that_takes_no_instructions_gets_none(repo):
    codex = Codex(repo)
    codex.turn(BAN)
    assert not codex.reply("compact")
