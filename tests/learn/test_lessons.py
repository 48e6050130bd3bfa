import pytest

from rememo import Memory
from support.summarizer import answer


@pytest.fixture
def teach(summarizer, session, capture):
    """A session from which the model draws this lesson."""

    def teach(applies, worked, confidence=0.5):
        summary = f"Mind the setup {applies}"
        lesson = {"summary": summary, "worked": worked, "failed": "Retrying", "applies": applies}
        summarizer.says(answer(lessons=[lesson | {"confidence": confidence, "message": 2}]))
        capture(session().user("It breaks").assistant(f"{worked} fixed it."))

    return teach


def test_a_command_that_failed_and_later_passed_is_no_lesson(memory, session, capture, learned):
    capture(session().user("Ship it").command("npm test", 1).command("npm ci").command("npm test"))
    assert not learned() and not memory.jobs().jobs


def test_a_lesson_is_recalled_in_its_situation(memory, teach, learned):
    teach("when a CSV is opened in Excel", "Writing with utf-8-sig", 0.8)
    (note,) = learned()
    assert note.type == "lesson" and "- Worked: Writing with utf-8-sig" in note.body
    assert note.key in memory.recall("Umlauts are garbled when the CSV is opened in Excel").keys
    assert not memory.recall("Rename the invoice column").keys


def test_a_repeated_lesson_gains_a_source(teach, learned):
    for _ in range(2):
        teach("when the bundle breaks", "npm ci")
    (lesson,) = learned()
    assert len(lesson.sources) == 2


def test_a_lesson_that_the_model_doubts_is_not_kept(memory, teach, learned):
    teach("when pytest hangs", "Closing the pool", 0.3)
    assert not learned() and not memory.review().proposals
    assert any("doubts it" in entry.detail for entry in memory.log().entries)


def test_a_forgotten_lesson_stays_gone(memory, teach, learned):
    teach("when the bundle breaks", "npm ci")
    memory.forget(learned()[0].key)
    teach("when the bundle breaks", "nvm use")
    teach("when eslint crashes", "nvm use")
    assert [note.description for note in learned()] == ["when eslint crashes"]


def test_the_weakest_lessons_are_retired_past_the_cap(memory, teach, learned, repo):
    memory.config_set("learn.lessons", 2)
    mine = memory.remember("Read the changelog first", type="lesson").key
    for situation in ("when cargo stalls", "when cargo stalls", "when go vet crashes"):
        teach(situation, "make deps")
    with Memory(repo, agent="codex") as agent:
        agents = agent.remember("Restart the proxy after a rebuild", type="lesson").key
    assert agents in memory.reflect().changed
    assert [n.description or n.key for n in learned()] == ["when cargo stalls", mine]
    assert len(memory.list(status="retired").notes) == 2
