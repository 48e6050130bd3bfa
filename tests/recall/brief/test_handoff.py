"""What a brief says of a line of sessions."""

import os
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from rememo.core import error_log
from rememo.core.home import Home
from rememo.recall.brief import still_open
from rememo.store.state.schema import open_state
from support.host_sessions import ClaudeCode
from support.transcript import Transcript
from support.user import commit


@pytest.fixture
def day(memory, tmp_path):
    """Saves a session that continues the one before, and returns the next brief."""
    keys = []

    def run(talk):
        said = talk(Transcript(tmp_path / f"day{len(keys)}.jsonl"))
        save = partial(memory.checkpoint, host="claude-code", transcript=said.path)
        keys.append(save().key)
        with closing(open_state(Home().open(), 30)) as state:
            state.run("UPDATE sessions SET ended = seen")
            query = "UPDATE sessions SET continues = ? WHERE id = ?"
            state.run(query, ["".join(keys[-2:-1]), said.path.stem])
        save()
        return memory.brief().text

    return run


def plan(said, steps):
    todos = [{"content": step, "status": status} for step, status in steps.items()]
    return said.tool("TodoWrite", {"todos": todos})


def test_the_users_words_carry_over_several_sessions_in_order(day):
    ban, lifting = "No toques la carpeta de migraciones.", "Ya puedes tocar las migraciones."
    day(lambda s: s.user("Sube el límite.").edit("a.py").user(ban))
    day(lambda s: s.user(f"Guarda céntimos. {lifting}").edit("b.py"))
    brief = day(lambda s: s.user("Añade la exportación.").edit("c.py"))
    assert brief.index("exportación") < brief.index(lifting) < brief.index(ban)


def test_unfinished_work_is_carried_until_it_is_resolved(day):
    day(lambda s: s.user("Add rate limiting.").command("pytest -q", 1).assistant("Half done."))
    brief = day(lambda s: s.user("How do I list branches?").assistant("`git branch -r`."))
    assert "## Unfinished work\n  - `pytest -q` fails (exit 1)" in brief
    assert brief.index("How do I list branches?") < brief.index("Before that")
    brief = day(lambda s: s.user("Fix a typo.").edit("README.md"))
    assert brief.count("`pytest -q` fails (exit 1)") == 1
    assert "fails" not in day(lambda s: s.user("Repair the limiter.").command("pytest"))


def test_the_users_rules_come_before_a_long_session(day, memory):
    rules = [f"Rule {n}: write every date in the ISO form, whatever the report." for n in range(28)]
    for label in ("guidance", "user_preferences"):
        memory.append(f"slots/{label}", "\n".join(f"{rule} ({label})" for rule in rules[:18]))
    memory.write("style", "\n".join(rules))
    pin = Path(memory.show("style").path)
    pin.write_text(pin.read_text().replace("---\n", "---\npinned: true\n", 1))

    def long(said):
        for number in range(60):
            said.user(f"Request {number}. " + "Mind the margins. " * 9).assistant("Done. " * 90)
        return said.edit("a.py")

    brief = day(long)
    assert brief.count("Rule 17:") == 3 and "Rule 27:" in brief and "Request 59." in brief
    assert len(brief) <= 8000


def test_an_open_step_outlives_a_plan_that_does_not_mention_it(day, memory):
    steps = {"Write the changelog": "pending", "Add PDF export": "pending"}
    day(lambda s: plan(s.user("Prepare the release."), steps))
    day(lambda s: plan(plan(s.user("Do it."), {"Add the PDF export": "completed"}), {}))
    brief = day(lambda s: s.user("Fix a typo.").edit("README.md"))
    assert brief.count("[ ] Write the changelog") == 1 and "[ ] Add PDF" not in brief


def test_what_is_still_open_has_one_answer(memory):
    task = memory.remember("Move the ledger to Postgres.", type="task").key
    todos = memory.todo_set([{"content": "Ship it"}, {"content": "Tag it", "status": "completed"}])
    memory.reflect()
    brief = memory.brief().text
    still_open = brief.partition("### Still open")[2].partition("\n#")[0]
    assert f"[{task} · 20" in still_open and f"[{todos.key} · 20" in still_open
    assert brief.count("Ship it") == brief.count("the ledger to") == 1 and "Tag it" not in brief


def test_what_was_forgotten_or_superseded_is_not_stated_as_it_was(day, memory):
    memory.forget(memory.remember("The SMS vendor is Quokka Ltd.").key)
    memory.write("port", "Staging uses port 7100.")
    memory.remember("Staging uses port 7200.", supersedes="port")
    brief = day(lambda s: s.user("So the SMS vendor is Quokka Ltd. Staging uses port 7100."))
    assert "Quokka" not in brief
    assert "[Outdated? project:port was superseded] Staging uses port 7100" in brief


def test_a_file_name_that_is_too_long_stops_nothing(day):
    assert "Fix the export." in day(lambda s: s.user("Fix the export.").edit("x" * 300))


def test_a_part_that_fails_is_recorded_and_the_rest_goes_out(memory, monkeypatch):
    memory.append("slots/guidance", "Mind the quoting.")
    memory.remember("Invoices round half to even.")
    monkeypatch.setattr(still_open, "add", lambda *_: 1 / 0)
    brief = memory.brief().text
    assert "Mind the quoting." in brief and "Invoices round" in brief
    assert [failure.where for failure in error_log.latest(Home())] == ["brief, open tasks"]


def test_a_budget_with_no_room_counts_what_it_left_out(memory):
    memory.remember("Invoices round half to even.")
    memory.append("slots/guidance", "Mind the quoting.")
    brief = memory.brief(budget=50)
    assert (brief.text, brief.omitted) == ("", 2)


def test_a_long_note_on_the_topic_comes_as_whole_sentences(memory):
    memory.write("billing", "Some filler goes here. " * 50 + "Invoices round half to even.")
    topic = memory.brief("invoices").text.partition("### On the topic")[2]
    assert "· excerpt]" in topic and "Invoices round half to even.\n" in topic


def test_an_imported_sessions_own_commit_is_no_news(memory, repo):
    session = ClaudeCode(repo)
    made = commit(repo, "Split a total", {"split.py": ""})
    session.user("Split the total.")
    session.command("git commit -am 'Split a total'", 0, f"[main {made[:7]}] Split a total")
    memory.import_("transcripts", session.path)
    brief = memory.brief().text
    assert f"commit {made[:7]}" in brief and "HEAD is now" not in brief
    commit(repo, "Round the shares")
    assert "Round the shares" in memory.brief().text.partition("HEAD is now")[2]


def test_an_earlier_sessions_question_stays_before_its_answer(day):
    question = "I would add a flag for the month. Shall I use argparse?"
    day(lambda s: s.user("Write a CLI.").assistant(question).user("Ja, bitte.").edit("cli.py"))
    brief = day(lambda s: s.user("Fix a typo.").edit("README.md"))
    assert brief.index("Write a CLI.") < brief.index(question) < brief.index("Ja, bitte.")


def test_a_file_that_the_session_removed_has_not_changed_since(day, memory, repo):
    (folder := repo / "src").mkdir()
    os.utime(folder, (0, 0))
    assert "Changed on disk" not in day(lambda s: s.user("Drop it.").edit(folder / "old/a.py"))
    os.utime(folder, (2**32, 2**32))  # as if the file had been removed later
    assert "Changed on disk: src/old/a.py." in memory.brief().text
