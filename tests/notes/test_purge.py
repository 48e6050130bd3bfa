from pathlib import Path

import pytest

from rememo import Memory, errors
from support.transcript import Transcript
from support.user import files_holding, make_repository


@pytest.fixture
def other(tmp_path):
    with Memory(make_repository(tmp_path / "other")) as opened:
        yield opened


@pytest.fixture
def say(tmp_path):
    def say(memory, session, text):
        talk = Transcript(tmp_path / f"{session}.jsonl").user(text)
        memory.checkpoint(host="claude-code", session=session, transcript=talk.path)
        return lambda: memory.show(f"conversations/claude-code/{session}").body

    return say


def test_purge_leaves_no_byte_anywhere_in_the_home(memory, user, home, tmp_path):
    key = memory.remember("The release codeword is quokkaberry.").key
    memory.append(key, "Quokkaberries are mentioned nowhere else.")
    other = memory.remember("The release train leaves on Fridays.").key
    talk = Transcript(tmp_path / "t.jsonl").user("Never say Quokkaberry aloud. Fix the build.")
    assert "quokkaberry" in user.hook("UserPromptSubmit", prompt="what is the release codeword?")
    user.hook("PreCompact", transcript_path=talk.assistant("I will not say quokkaberry."))
    memory.checkpoint(session="s1", focus="quokkaberry")
    memory.jobs_run()

    warnings = memory.forget(key, purge=True).warnings
    assert files_holding(home, "quokkaberr") == []
    assert any("transcript" in warning for warning in warnings)
    assert memory.show(other).body == "The release train leaves on Fridays."
    assert any("Fix the build." in hit.text for hit in memory.search("build").hits)
    with pytest.raises(errors.NotFound):
        memory.forget(key, purge=True)


def test_a_note_forgotten_earlier_can_still_be_purged(memory, home):
    memory.write("personal:code", "quokkaberry")
    memory.forget("code")
    assert files_holding(home, "quokkaberr")
    memory.forget("code", purge=True)
    assert files_holding(home, "quokkaberr") == []


def test_purge_names_the_other_notes_that_hold_the_text(memory):
    memory.write("a", "The release codeword is quokkaberry.")
    memory.write("b", "Copied: the release codeword is quokkaberry.")
    assert "project:b" in memory.forget("a", purge=True).warnings[0]


@pytest.mark.parametrize("scope", ["project", "personal"])
def test_other_projects_lose_whole_sentences_but_no_single_words(memory, other, say, scope):
    said = say(other, "a", "Move the kubernetes ingress. Tried kubernetes once.")
    key = memory.remember("Tried kubernetes once", name="Kubernetes", scope=scope).key
    warnings = memory.forget(key, purge=True).warnings
    assert said() == "user: Move the kubernetes ingress. [forgotten]."
    assert any(line.startswith("Masked in other projects: messages (1)") for line in warnings)


def test_a_word_that_several_sessions_use_is_left_and_named(memory, say):
    first = say(memory, "a", "Rotate the database on zanzibar")
    say(memory, "b", "Vacuum the database. The database lives on zanzibar.")
    warnings = memory.forget(memory.remember("The database lives on zanzibar").key, purge=True)
    assert first() == "user: Rotate the database on [forgotten]"
    assert any(line.endswith("use them: database") for line in warnings.warnings)


@pytest.mark.parametrize(
    ("text", "trace"),
    [
        ("The door PIN is zq48", "zq48"),
        ("He was let go as he was ill, " + "and that is not to be told " * 9, "he was ill"),
    ],
)
def test_purge_reaches_keys_and_labels_that_were_cut_short(memory, user, say, home, text, trace):
    key = memory.remember(text).key
    user.hook("SessionStart", source="startup")
    say(memory, "a", text)
    memory.jobs_run()
    memory.forget(key, purge=True)
    assert files_holding(home, trace) == []


def test_notes_with_the_same_id_keep_their_own_history(memory, other):
    notes = [(memory, "intro", "One"), (memory, "copy", "Two"), (other, "intro", "Three")]
    for owner, key, text in notes:
        Path(owner.write(key, "x").path).write_text(f"---\nid: intro\n---\n{text}\n")
        owner.append(key, "more")
    memory.forget("intro", purge=True)
    for owner, key, text in notes[1:]:
        assert [old.body for old in owner.history(key).versions] == [f"{text}\nmore", text]
