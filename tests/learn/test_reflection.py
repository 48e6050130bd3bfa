import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from rememo.core import clock
from rememo.core.database import migrate
from rememo.core.format import blocks
from rememo.store.state.schema import MIGRATIONS
from support.machines import make_remote, memory_on

PATTERNS = "slots/session_patterns"
LINE = "- `make docs` failed 3 times, in 1 session"


def lines(memory, key=PATTERNS):
    return blocks.without_markers(memory.show(key).body).splitlines()


@pytest.fixture
def fail(session, capture):
    """Captures a session in which each command fails three times."""

    def run(*commands):
        said = session().user("Fix the export")
        for command in commands * 3:
            said.command(command, 2)
        capture(said)

    return run


@pytest.fixture
def let_two_weeks_pass(monkeypatch):
    later = time.time() + 15 * clock.DAY
    return lambda: monkeypatch.setattr(time, "time", lambda: later)


def test_a_persons_text_stays_whole_and_what_does_not_fit_is_reported(memory, fail):
    mine, long = "x" * 1400, f"make {'a' * 70}"
    memory.write(PATTERNS, mine)
    fail("make docs", long)
    result = memory.reflect()
    assert lines(memory) == [mine, "", LINE]
    assert len(result.left_out) == 1 and long in result.left_out[0]
    assert "no room for 1 of 2" in result.warnings[0]


def test_a_read_only_slot_is_not_touched(memory, user, fail):
    path = Path(memory.slot_set("session_patterns", read_only=True).path)
    before = path.read_bytes()
    fail("make docs")
    assert "read-only" in user.run("reflect").stderr
    assert path.read_bytes() == before


def test_a_line_that_a_person_puts_among_reflections_stays(memory, fail, let_two_weeks_pass):
    fail("make docs")
    memory.reflect()
    memory.replace(PATTERNS, LINE, f"{LINE}\n- Tell support")
    let_two_weeks_pass()
    memory.reflect()
    assert memory.show(PATTERNS).body == "- Tell support"


def test_with_nothing_to_say_no_slot_is_made(memory):
    assert not memory.reflect().changed and not memory.list().notes


def test_failures_count_until_two_weeks_pass(memory, session, capture, let_two_weeks_pass):
    capture(session().user("Fix the export").command("make docs", 2).command("make once", 2))
    capture(session().user("Carry on").command("make docs", 2))
    memory.reflect()
    assert lines(memory) == ["- `make docs` failed 2 times, in 2 sessions"]
    assert not memory.reflect().changed
    let_two_weeks_pass()
    assert memory.reflect().changed == (f"project:{PATTERNS}",) and not lines(memory)


@pytest.mark.parametrize("label", ["pending_items", "project_context"])
def test_the_lines_of_an_earlier_version_are_taken_out(memory, label):
    path = Path(memory.write(f"slots/{label}", "Call the vendor.").path)
    path.write_text(blocks.replace(path.read_text(), "reflect", "- Open: Ship it"))
    memory.reflect()
    assert memory.show(f"slots/{label}").body == "Call the vendor."


def test_machines_agree_on_the_lines(memory, fail, repo, tmp_path):
    remote = make_remote(tmp_path / "remote")
    fail("make docs")
    memory.reflect()
    memory.sync(remote=remote)
    with memory_on(tmp_path / "laptop", repo) as laptop:
        laptop.sync(remote=remote)
        assert not laptop.reflect().changed and lines(laptop) == [LINE]


def test_reflection_follows_a_sessions_end_and_then_rests(memory, session, user, no_worker):
    said = session().user("Fix the export")
    for _ in range(3):
        said.command("make docs", 2)
    with no_worker():
        user.hook("SessionEnd", transcript_path=said)
    memory.jobs_run()
    assert lines(memory) == [LINE]
    with no_worker():
        user.hook("SessionStart", "s2", source="startup")
        assert not memory.status().pending_jobs


def test_the_lines_follow_a_forgotten_conversation_and_are_not_history(memory, fail):
    memory.write(PATTERNS, "Mondays are slow.")
    fail("make docs")
    memory.reflect()
    fail("make wheel")
    memory.reflect()
    (first,) = [s for s in memory.sessions().sessions if "make docs" in s.unfinished[0]]
    assert not memory.forget(first.key).warnings
    assert lines(memory) == ["Mondays are slow.", "", LINE.replace("docs", "wheel")]
    assert {v.body for v in memory.history(PATTERNS).versions[1:]} == {"Mondays are slow."}


def test_the_lines_leave_the_history_of_an_earlier_format(tmp_path):
    slot = blocks.replace("Mondays are slow.", blocks.DERIVED, LINE).encode()
    with closing(sqlite3.connect(tmp_path / "state.db")) as state:
        migrate(state, MIGRATIONS[:2])
        state.execute(
            f"INSERT INTO versions (key, content) VALUES ('project:{PATTERNS}', ?)", [slot]
        )
        migrate(state, MIGRATIONS)
        [(content,)] = state.execute("SELECT content FROM versions")
    assert content.strip() == b"Mondays are slow."


def test_forgetting_erases_the_logs_copy_of_lines_that_have_aged_out(
    memory, user, fail, let_two_weeks_pass
):
    memory.slot_set("session_patterns", pinned=True)
    fail("make docs")
    memory.reflect()
    (failed,) = memory.sessions().sessions
    assert LINE in user.hook("SessionStart", "s2", source="clear")
    let_two_weeks_pass()
    memory.reflect()
    memory.forget(failed.key)
    assert not any("make docs" in entry.text for entry in memory.log().entries)
