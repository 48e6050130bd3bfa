import time
from contextlib import closing

import pytest

from rememo import Memory, View, errors
from rememo.core.events import Actor
from rememo.store import schedule
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace
from support.kills import killed_at_each_step
from support.transcript import Transcript
from support.user import User, files_holding, make_repository


@pytest.fixture
def on_day(monkeypatch, repo):
    """Moves the clock to so many days from now, starts a session there, and runs its jobs."""
    real = time.time

    def on_day(day):
        monkeypatch.setattr(time, "time", lambda: real() + day * 86_400)
        with closing(Workspace(repo, Actor("test", "user"))) as workspace:
            session = Session("claude-code", f"day{day}", str(repo), workspace.project.id)
            schedule.after(workspace, session, "start")
        with Memory(repo) as memory:
            memory.jobs_run()

    return on_day


@pytest.fixture
def work(memory, tmp_path):
    """Leaves a conversation, its checkpoint and an old version, all about one word."""

    def work(word):
        memory.write(word, "first")
        memory.write(word, "second", force=True)
        talk = Transcript(tmp_path / word).user(f"Count each {word}.")
        return memory.checkpoint(host="claude-code", transcript=talk.path).key

    return work


def has_history(memory, word):
    has_messages = any(hit.kind == "message" for hit in memory.search(word).hits)
    return has_messages, len(memory.history(word).versions) == 2


def test_old_records_go_and_notes_stay(memory, on_day, work):
    on_day(0)
    old = work("quokka")
    on_day(400)
    new = work("wombat")
    for day in (402, 404, 406):
        on_day(day)
    keys = {note.key for note in memory.list().notes + memory.list(type="checkpoint").notes}
    assert old not in keys and keys >= {new, "project:quokka", "project:wombat"}
    assert has_history(memory, "quokka") == (False, False)
    assert has_history(memory, "wombat") == (True, True)
    assert [e.action for e in memory.log().entries if e.key == old] == ["expire"]


@pytest.mark.parametrize(
    "days", [(400,), (400, 402, 404, 8), (400, 8, 402, 10, 404, 12, 406), (-9000, 8, 10, 12, 14)]
)
def test_a_wrong_clock_expires_nothing(memory, on_day, work, days):
    for day in (0, 2, 4, 6):
        on_day(day)
    work("quokka")
    on_day(days[0])
    work("wombat")
    for day in days[1:]:
        on_day(day)
    assert has_history(memory, "quokka") == has_history(memory, "wombat") == (True, True)


@pytest.mark.parametrize("mode", ["on", "off"])
def test_a_project_that_is_never_opened_again_expires_by_its_own_setting(
    on_day, home, tmp_path, mode
):
    for word, days in (("quokka", 7), ("wombat", 365)):
        with Memory(make_repository(tmp_path / str(days))) as client:
            client.config_set("conversations.days", days)
            talk = Transcript(tmp_path / f"{days}.jsonl").user(f"Count each {word}.").edit("a.py")
            key = client.checkpoint(host="claude-code", transcript=talk.path, focus=word).key
            client.append(key, "Ask about the storks.")
            assert word in User(tmp_path / str(days)).hook("SessionStart", word, source="startup")
            with Memory(tmp_path / str(days), view=View(personal=False)) as served:
                assert served.search(word).hits
            client.config_set("mode", mode)
    for day in range(30, 40, 2):
        on_day(day)
    with Memory(tmp_path / "7") as client:
        client.config_set("mode", "on")
        assert not client.search("quokka").hits
    assert files_holding(home, "Count each quokka") == [] and files_holding(home, "wombat")


def test_no_word_of_an_expired_conversation_stays_in_the_index(memory, on_day, home, tmp_path):
    talk = Transcript(tmp_path / "talk.jsonl").user("Count each quokka.")
    memory.checkpoint(host="claude-code", transcript=talk.path)
    assert memory.search("count").hits
    for day in range(400, 410, 2):
        on_day(day)
    assert files_holding(home / "cache", "quokka") == []


def test_the_next_day_finishes_an_expiry_that_was_killed(on_day, home, tmp_path):
    with Memory(make_repository(tmp_path / "dormant")) as client:
        talk = Transcript(tmp_path / "talk.jsonl").user("Count each quokka.")
        client.checkpoint(host="claude-code", transcript=talk.path)
        assert client.search("count").hits
        client.config_set("log.days", 1000)
    assert "quokka" in User(tmp_path / "dormant").hook("SessionStart", source="startup")
    for day in (400, 402, 404):
        on_day(day)
    for step in killed_at_each_step(home, lambda: on_day(406)):
        on_day(408)
        assert files_holding(home, "quokka") == [], step


def test_an_expired_checkpoint_leaves_only_what_a_person_wrote_in_it(memory, on_day, work):
    plain, annotated = work("quokka"), work("wombat")
    memory.append(annotated, "Ask about the storks.")
    for day in range(400, 410, 2):
        on_day(day)
    assert [old.body for old in memory.history(annotated).versions] == ["Ask about the storks."]
    with pytest.raises(errors.NotFound):
        memory.history(plain)


def test_a_busy_note_keeps_a_bounded_history(memory):
    memory.config_set("history.versions", 3)
    for number in range(6):
        memory.write("plan", f"v{number}", force=True)
    assert [v.body for v in memory.history("plan").versions] == ["v5", "v4", "v3", "v2"]


def test_a_home_in_a_newer_format_is_refused_untouched(memory, repo, home):
    memory.status()
    (home / "format").write_text("2\n")
    with pytest.raises(errors.BrokenFile, match="Upgrade rememo"):
        Memory(repo).remember("quokka")
    assert files_holding(home, "quokka") == []


def test_another_releases_index_goes_once_it_is_unused(memory, home, on_day):
    memory.write("ports", "Staging uses port 7100.")
    own = set((home / "cache").glob("*.db"))
    other = home / "cache" / f"{memory.status().project_id}-fts5-v2.db"
    other.write_text("Count each otter.")
    on_day(0)
    assert other.exists()
    for day in range(1, 9):  # Nothing expires until the clock has been seen on several days.
        on_day(day)
    assert set((home / "cache").glob("*.db")) == own
