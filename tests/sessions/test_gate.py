"""What was purged, redacted or marked private does not come back by a later way in."""

import hashlib
import shutil

import pytest

from rememo import Memory, errors
from rememo.store import schedule
from support.host_sessions import ClaudeCode
from support.user import files_holding, make_repository

CODE, PASSWORD = "lynxmoss5820", "Vw83kTq61zPd"


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(schedule, "start_detached", lambda *_: 0)


def said(memory, session):
    return memory.show(f"conversations/{session.name}/{session.id}").body


def test_a_purged_text_returns_by_no_way_and_leaves_no_plain_digest(memory, home, repo, tmp_path):
    session, fork = ClaudeCode(repo), ClaudeCode(repo)
    session.turn(f"The vault opens with {CODE}.")
    session.user(f"Try x{CODE}x again.")
    memory.purge(CODE)
    session.edit(repo / f"{CODE}.txt")
    session.user(f"We tried {CODE} twice.", isCompactSummary=True)
    session.fire("compact", custom_instructions=f"Keep {CODE}")
    shutil.copy(session.path, fork.path)
    fork.turn("Add a cache header.")
    (vault := tmp_path / "vault").mkdir()
    (vault / "door.md").write_text(f"# {CODE}\nThe door opens with {CODE}.")
    memory.import_("markdown", vault)
    with Memory(repo, agent="codex") as agent:
        agent.remember(f"{CODE} opens the shed.", when=[f"asked for {CODE}"])
        agent.todo_set(f'[{{"content": "Try {CODE}", "status": "pending"}}]')
        assert "left out" in agent.append("slots/guidance", f"Use {CODE}.").warnings[0]
    assert "Try x[forgotten]x again" in said(memory, session) and "cache" in said(memory, fork)
    for trace in (CODE, hashlib.sha256(CODE.encode()).hexdigest()[:10]):
        assert files_holding(home, trace) == []


def test_a_purged_notes_sentences_stay_out_until_the_user_saves_them(memory, repo, tmp_path):
    text = "The acquisition target is Brightwater"
    memory.forget(memory.remember(f"{text}.").key, purge=True)
    here, there = ClaudeCode(repo), ClaudeCode(make_repository(tmp_path / "other"))
    for session in (here, there):
        session.turn("So the ACQUISITION target is **Brightwater**, right?")
    with Memory(there.folder) as other:
        assert "Brightwater" in said(other, there)
    assert "So [forgotten]**, right?" in said(memory, here)
    assert memory.show(memory.remember(text).key).body == text
    here.turn(text)
    assert text in said(memory, here)


@pytest.mark.parametrize(
    ("given", "repeated"),
    [
        (f"The staging password is {PASSWORD}", PASSWORD),
        ("DB_PASSWORD=hunter2", "hunter2"),
        ("The password is Tr0ub4dor&3x", "Tr0ub4dor%263x"),
        ("The password is Tr0ub4dor&3x", r"Tr0ub4dor\&3x"),
        ("DB_PASSWORD=sunflower", "sunflower"),
        ("My diagnosis is <private>lupus</private>.", "lupus"),
        ("The PIN is 482173.", "482173"),
        ("Write the offer for <private>Ingrid Falkenrath</private>.", "FALKENRATH"),
        (
            "<private>She is on leave. Her biopsy was moved to spring.</private>",
            "biopsy was moved to",
        ),
    ],
)
def test_a_repeat_is_caught_for_the_rest_of_the_session(memory, home, session, given, repeated):
    session.turn(given, f"Noted: {repeated}.")
    session.turn("Rename the report.")
    session.turn("Go on.", f"I went on with {repeated} and it works.")
    assert "and it works" in said(memory, session) and files_holding(home, repeated) == []


@pytest.mark.parametrize("has_ended", [False, True])
@pytest.mark.parametrize("is_known", [False, True])
def test_a_repeat_is_caught_in_a_note_that_the_agent_saves(memory, home, repo, has_ended, is_known):
    session = ClaudeCode(repo)
    session.start()
    session.user(f"The staging password is {PASSWORD}, from <private>Falkenrath</private>.")
    if has_ended:
        session.fire("turn_end")
    with Memory(repo, agent="claude-code", session=session.id if is_known else None) as agent:
        key = agent.remember(f"{PASSWORD} opens staging, says Falkenrath.").key
    assert memory.show(key).body == "[redacted password] opens staging, says [redacted private]."
    assert files_holding(home, PASSWORD) == files_holding(home, "falkenrath") == []


def test_ordinary_words_of_a_secret_or_a_private_text_stay(memory, repo):
    session = ClaudeCode(repo)
    session.turn("POSTGRES_PASSWORD=postgres <private>She will be away next week.</private>")
    session.turn("DB_PASSWORD=harbor", "I have started postgres.")
    session.turn("Is postgres up? It will be slow next week.")
    session.turn("Push the image to harbor.", "It is in harbor now.")
    assert "started postgres" in said(memory, session) and "in harbor" in said(memory, session)
    assert "Is postgres up? It will be slow next week." in said(memory, session)


def test_private_text_is_no_key_of_an_agents_note_and_leaves_no_refusal(home, repo):
    session = ClaudeCode(repo)
    session.turn("Write to <private>Falkenrath</private>.")
    with Memory(repo, agent="claude-code", session=session.id) as agent:
        with pytest.raises(errors.BadInput, match="Choose another"):
            agent.write("people/falkenrath", "Likes tea.")
        with pytest.raises(errors.NotFound):
            agent.forget("people/falkenrath")
    assert files_holding(home, "falkenrath") == []
