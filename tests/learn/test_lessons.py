from pathlib import Path

from rememo import Memory
from rememo.core.format.note import Note
from support.summarizer import answer


def fields(shown):
    return Note.parse(Path(shown.path).read_bytes())


def overcome(said, command, remedy):
    return said.command(command, 1).command("git status").command(remedy).command(command)


def test_a_command_that_failed_and_later_passed_is_a_lesson(memory, session, capture, learned):
    capture(overcome(session().user("Ship the storefront"), "npm run bundle", "npm ci"))
    (lesson,) = learned()
    assert lesson.body == (
        "`npm run bundle` failed, and later passed.\n- Applies: when `npm run bundle` fails\n"
        "- Failed: exit status 1\n- Worked: running `npm ci`"
    )
    assert lesson.key in memory.recall("npm run bundle fails again").keys
    assert not memory.recall("Rename the invoice column").keys


def test_a_command_that_passed_another_way_is_a_lesson(session, capture, learned):
    capture(session().user("Test it").command("pytest", 127).command("uv run pytest"))
    assert "running it as `uv run pytest`" in learned()[0].body


def test_a_lesson_names_its_error(session, capture, learned):
    said = session().user("Load it").command("./load", 1, "Reading…\nKeyError: 'invoice_total'")
    capture(said.edit("load").command("./load"))
    assert "- Failed: exit status 1, with KeyError: 'invoice_total'\n" in learned()[0].body


def test_flukes_searches_and_open_failures_teach_nothing(memory, session, capture):
    said = session().user("Look around").command("make", 2).command("make")
    said.command("grep todo a.c", 1).edit("a.c").command("grep todo a.c")
    capture(said.command("pytest", 1).edit("a.c").command("pytest -k one"))
    assert not memory.jobs().jobs


def test_repeated_lessons_merge(session, capture, learned):
    for remedy in ("npm ci", "npm ci", "nvm use", "npm dedupe", "npm prune"):
        capture(overcome(session().user("Build it"), "npm test", remedy))
    capture(overcome(session().user("Build it"), "npm run test:e2e", "npm ci"))
    other, merged = learned()
    assert (len(merged.sources), merged.body.count("- Worked"), len(other.sources)) == (5, 3, 1)
    assert fields(merged).text("confidence") == "0.6"


def test_routine_cycles_make_one_quiet_lesson(memory, session, capture, learned):
    memory.remember("Invoices round half to even.")
    for command in ("pytest -q", "pytest", "pytest -v", "pytest -q"):
        capture(session().user("Fix it").command(command, 1).edit("a.py").command("pytest"))
    (lesson,) = (note for note in learned() if note.type == "lesson")
    assert fields(lesson).text("confidence") == "0.3"
    index = memory.brief().text.partition("### Project notes")[2]
    assert "Invoices" in index and "`pytest`" not in index


def test_a_forgotten_lesson_stays_gone(memory, session, capture, learned):
    capture(overcome(session().user("Build it"), "npm test", "npm ci"))
    memory.forget(learned()[0].key)
    capture(overcome(session().user("Build it"), "npm test", "nvm use"))
    capture(overcome(session().user("Build it"), "npm run lint", "nvm use"))
    assert [note.description for note in learned()] == ["when `npm run lint` fails"]


def test_the_model_writes_lessons_too(memory, summarizer, session, capture, learned):
    lesson = {
        "summary": "Excel needs a byte order mark to read UTF-8",
        "worked": "Writing with utf-8-sig",
        "failed": "Plain UTF-8",
        "applies": "when a CSV is opened in Excel",
        "confidence": 0.8,
        "message": 2,
    }
    summarizer.says(answer(lessons=[lesson]))
    for _ in range(2):
        capture(session().user("Umlauts break").assistant("Writing with utf-8-sig fixed it."))
    (note,) = learned()
    assert (note.type, len(note.sources)) == ("lesson", 2)
    assert note.key in memory.recall("Umlauts are garbled when the CSV is opened in Excel").keys


def test_the_weakest_lessons_are_retired_past_the_cap(memory, session, capture, learned, repo):
    memory.config_set("learn.lessons", 2)
    mine = memory.remember("Read the changelog first", type="lesson").key
    for command in ("cargo build", "cargo build", "go vet"):
        capture(overcome(session().user("Build it"), command, "make deps"))
    with Memory(repo, agent="codex") as agent:
        agents = agent.remember("Restart the proxy after a rebuild", type="lesson").key
    assert agents in memory.reflect().changed
    assert [n.description or n.key for n in learned()] == [mine, "when `cargo build` fails"]
    assert len(memory.list(status="retired").notes) == 2
