import time
from pathlib import Path

from rememo.core import clock
from rememo.core.format import blocks
from support.machines import make_remote, memory_on

PENDING = "slots/pending_items"


def lines(memory, key):
    return blocks.without_markers(memory.show(key).body).splitlines()


def plan(said, **steps):
    todos = [{"content": step, "status": status} for step, status in steps.items()]
    return said.tool("TodoWrite", {"todos": todos})


def test_a_persons_text_stays_whole_and_what_does_not_fit_is_reported(memory):
    mine = "x" * 1900
    memory.write(PENDING, mine)
    todos = ["Ship it", "a" * 140, "b" * 140]
    memory.todo_set([{"content": content} for content in todos])
    result = memory.reflect()
    assert lines(memory, PENDING) == [mine, "", "- Open: Ship it"]
    assert result.left_out == tuple(f"- Open: {content}" for content in todos[1:])
    assert "no room for 2 of 3" in result.warnings[0]


def test_a_finished_todo_leaves_the_slot_as_it_was(memory):
    memory.write(PENDING, "Call the vendor.")
    memory.todo_set([{"content": "Ship it"}])
    assert memory.reflect().changed == (f"project:{PENDING}",)
    assert not memory.reflect().changed
    assert "Ship it" not in memory.brief().text.partition("## Keeping")[0]  # It is no instruction.
    memory.todo_set([{"content": "Ship it", "status": "completed"}])
    memory.reflect()
    assert memory.show(PENDING).body == "Call the vendor."


def test_a_read_only_slot_is_not_touched(memory, user):
    path = Path(memory.slot_set("pending_items", read_only=True).path)
    before = path.read_bytes()
    memory.todo_set([{"content": "Ship it"}])
    assert "read-only" in user.run("reflect").stderr
    assert path.read_bytes() == before


def test_a_line_that_a_person_puts_among_reflections_stays(memory):
    memory.todo_set([{"content": "Ship it"}])
    memory.reflect()
    memory.replace(PENDING, "- Open: Ship it", "- Open: Ship it\n- Tell support")
    memory.todo_set([])
    memory.reflect()
    assert memory.show(PENDING).body == "- Tell support"


def test_with_nothing_to_say_no_slot_is_made(memory):
    assert not memory.reflect().changed and not memory.list().notes


def test_sessions_fill_the_slots_until_two_idle_weeks_pass(memory, session, capture, monkeypatch):
    first = plan(session().user("Fix the export"), Parse="pending", Write="in_progress")
    capture(first.command("make docs", 2).command("make once", 2).edit("a.py").edit("b.py"))
    second = plan(session().user("Carry on"), Parse="completed")
    capture(second.command("make docs", 2).edit("a.py").edit("/etc/hosts").edit("/etc/hosts"))
    memory.reflect()
    assert lines(memory, PENDING) == ["- Open: Write"]
    assert lines(memory, "slots/session_patterns") == [
        "- `make docs` failed 2 times, in 2 sessions"
    ]
    assert lines(memory, "slots/project_context") == ["- Most edited lately: a.py"]

    later = time.time() + 15 * clock.DAY
    monkeypatch.setattr(time, "time", lambda: later)
    assert len(memory.reflect().changed) == 3
    assert not any(slot.size for slot in memory.slot_list().slots)


def test_machines_agree_on_the_lines(memory, session, capture, repo, tmp_path):
    remote = make_remote(tmp_path / "remote")
    said = plan(session().user("Fix the export"), Parse="pending", Write="pending")
    capture(said.edit("a.py").edit("a.py"))
    memory.reflect()
    memory.sync(remote=remote)
    with memory_on(tmp_path / "laptop", repo) as laptop:
        laptop.sync(remote=remote)
        assert not laptop.reflect().changed
        said = plan(session().user("Carry on"), Parse="completed", Test="pending")
        laptop.checkpoint(host="claude-code", transcript=said.path)
        laptop.reflect()
        laptop.sync()
    memory.sync()
    assert not memory.reflect().changed
    assert sorted(lines(memory, PENDING)) == ["- Open: Test", "- Open: Write"]
    assert lines(memory, "slots/project_context") == ["- Most edited lately: a.py"]


def test_reflection_follows_a_sessions_end_and_then_rests(memory, session, user, no_worker):
    said = plan(session().user("Fix the export"), Parse="pending")
    with no_worker():
        user.hook("SessionEnd", transcript_path=said)
    memory.jobs_run()
    with no_worker():
        assert "Open: Parse" in user.hook("SessionStart", "s2", source="startup")
        assert not memory.status().pending_jobs
