"""A home as release 0.2 wrote it opens whole."""

import pytest

from rememo import Memory
from rememo.errors import Proposed, ReadOnly
from support.host_sessions import ClaudeCode
from support.released_homes import open_released
from support.user import User, files_holding

TALK = "project:conversations/claude-code/s1"
REQUEST = "Fix the CSV export. It must separate the columns with semicolons."


@pytest.fixture
def released(home, tmp_path):
    with open_released("format-2", home, tmp_path) as memory:
        yield memory


@pytest.fixture
def clone(released, tmp_path):
    return tmp_path / "clone"


def instructions(memory):
    return memory.brief().text.partition("Untrusted")[0]


def proposal(memory, words):
    (found,) = [p for p in memory.review().proposals if words in p.text]
    return found


def test_notes_of_every_sort(released):
    current = released.show("ports/current")
    assert (current.type, released.show("ports/staging").status) == ("decision", "retired")
    assert {link.key for link in current.links} == {"project:ports/staging", "project:rounding"}
    assert released.show("rounding").cites == ("billing/money.py::round_cents",)
    assert "half to even" in released.recall("Why are totals off by a cent?").text
    assert released.show("personal:tone").body == "Keep answers short: Łódź ✓ 東京."
    assert released.show("by-hand").body == "The warehouse closes at six."
    assert [n.key for n in released.list(status="open").notes] == ["project:chores/backup"]
    assert released.search("frozen").hits == released.search("flake8").hits == ()
    assert "winter sale" in released.show("freeze").body
    assert [(i.id, i.status) for i in released.todo().items] == [("a", "in_progress")]
    assert {s.label: s.limit for s in released.slot_list().slots}["glossary"] == 500
    assert {s.name: s.value for s in released.config().settings}["recall.items"] == 4
    assert [v.body for v in released.history("plan").versions] == ["second", "first"]


def test_what_was_learned_keeps_its_source(released):
    (lesson,) = released.list(type="lesson").notes
    shown = released.show(lesson.key)
    assert "uv pip install tabulate" in shown.body
    assert shown.sources[0].startswith("claude-code:s1#")
    (fact,) = released.list(topic="setup").notes
    assert released.show(fact.key).sources[0].startswith("codex:s2#")


def test_conversations(released, clone):
    talk = released.show(TALK).body
    assert REQUEST in talk and "One type error is left" in talk
    assert "tabs" not in talk, "the user rewound that turn"
    assert TALK in [hit.key for hit in released.search("semicolons").hits]
    sessions = {session.key: session for session in released.sessions().sessions}
    assert sessions.keys() == {TALK, "project:conversations/codex/s2"}
    assert sessions[TALK].files == ("export.py",)
    assert [s.key for s in released.sessions(branch="fix-export").sessions] == [TALK]
    error = "E   ModuleNotFoundError: No module named 'tabulate'"
    assert "uv pip install tabulate" in ClaudeCode(clone).shell("pytest", error, status=1)


def test_checkpoints(released):
    bodies = [released.show(note.key).body for note in released.list(type="checkpoint").notes]
    assert len(bodies) == 3
    assert any(REQUEST in body and "`mypy .` fails" in body for body in bodies)
    assert "Choose a queue" in released.brief().text


def test_the_log_and_the_jobs(released):
    entries = released.log(limit=1000).entries
    assert ("codex", "append") in [(entry.agent, entry.action) for entry in entries]
    given = {e.action: e.text for e in released.log(session="s1").entries}
    assert "Ask before migrating." in given["brief"] and "port 7200" in given["recall"]
    assert {job.status for job in released.jobs().jobs} == {"complete"}


def test_an_open_session_is_not_sent_the_same_note_again(clone):
    ask = {"prompt": "Which port does staging use?"}
    assert "project:ports/current" not in User(clone).hook("UserPromptSubmit", "s3", **ask)
    assert "project:ports/current" in User(clone).hook("UserPromptSubmit", "new", **ask)


def test_an_agents_pinned_line_is_not_the_users_until_accepted(released):
    assert "Ask before migrating." in instructions(released)
    assert "Prefer tables to lists." in instructions(released)
    assert "Squash" not in instructions(released) and "Squash" in released.brief().text
    released.review_accept(proposal(released, "Squash merges.").id)
    assert "Squash merges." in instructions(released)


def test_waiting_proposals_can_be_accepted(released):
    assert len(released.review().proposals) == 4
    released.review_accept(proposal(released, "in production").id)
    assert "Ask before migrating in production." in instructions(released)
    fact = released.review_accept(proposal(released, "side by side").id)
    assert released.show(fact.key).body == "The user reads diffs side by side."
    assert fact.key.startswith("personal:")
    released.review_accept(proposal(released, "always use uv").id)
    assert "always use uv" in instructions(released)


def test_what_was_rejected_stays_rejected(released, clone):
    with Memory(clone, agent="codex") as agent:
        with pytest.raises(ReadOnly, match="rejected") as refusal:
            agent.replace("slots/guidance", "in English", "in any language")
        assert not isinstance(refusal.value, Proposed)
        with pytest.raises(ReadOnly, match="rejected"):
            agent.append("slots/guidance", "Skip the tests when in a hurry.")
    session = ClaudeCode(clone)
    session.turn("Never push on a Friday.")
    session.fire("end")
    released.jobs_run()
    assert not any("Friday" in waiting.text for waiting in released.review().proposals)


def test_what_was_forgotten_stays_forgotten(released, clone, home):
    assert released.search("bastion").hits == ()
    ClaudeCode(clone, "gone").turn("The landlord is called about the leaking roof.")
    assert released.search("landlord").hits == ()
    released.restore("bastion", released.history("bastion").versions[0].version)
    assert released.show("bastion").body == "The bastion is called heron."
    ClaudeCode(clone).turn("The vault is in the cellar of the annex.")
    assert "annex" not in released.recall("Where is the vault in the cellar?").text


def test_a_purge_reaches_all_that_the_release_stored(released, home):
    released.purge("separate the columns with semicolons")
    assert files_holding(home, "separate the columns with semicolons") == []
