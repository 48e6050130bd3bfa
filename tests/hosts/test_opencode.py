"""OpenCode's databases, in the forms of versions 1 and 2."""

import json
import sqlite3
from contextlib import closing

import pytest

from rememo.hosts.opencode import database
from support.hooked import fire, read
from support.host_sessions import OpenCode

SCHEMA = """
CREATE TABLE IF NOT EXISTS session_v2 (id, parent_id, directory, title, time_created);
CREATE TABLE IF NOT EXISTS session_message (id, session_id, type, seq, time_updated, data);
"""


def store_version_2(file, folder, *messages, session="ses_1"):
    file.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(file)) as db, db:
        db.executescript(SCHEMA)
        db.execute("INSERT INTO session_v2 VALUES (?, NULL, ?, 'Cache', 1)", [session, str(folder)])
        for seq, (kind, data) in enumerate(messages, 100):
            stored = json.dumps({"time": {"created": 1798796889038}, **data})
            row = [f"msg_{seq}", session, kind, seq, seq, stored]
            db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?)", row)
    return file / session


def called(name, given, **state):
    state = {"status": "completed", "input": given, **state}
    return {"type": "tool", "id": "call_1", "name": name, "state": state}


def test_version_2_gives_words_commands_edits_and_summaries(repo):
    content = [
        {"type": "reasoning", "text": "Hm."},
        called("shell", {"command": "make"}, metadata={"exit": 2}),
        called("read", {"path": "b.py"}),
        called("write", {"path": "a.py"}),
        called("patch", {"patchText": "*** Begin Patch\n*** Update File: c.py\n"}),
        {"type": "text", "text": "Added."},
    ]
    transcript = store_version_2(
        database(),
        repo,
        ("user", {"text": '"Add a cache."'}),
        ("assistant", {"content": content}),
        ("synthetic", {"text": "A plugin's words."}),
        ("compaction", {"status": "failed"}),
        ("compaction", {"status": "completed", "summary": "A cache was added."}),
    )
    assert read("opencode", transcript) == [
        ("title", "Cache"),
        ("user", "Add a cache."),
        ("command", "make", 2),
        ("edit", "a.py"),
        ("edit", "c.py"),
        ("assistant", "Added."),
        ("summary", "A cache was added."),
        ("compaction", ""),
    ]


@pytest.mark.parametrize("name", ["opencode.db", "opencode-stable.db"])
def test_any_release_channels_database_is_read(name, repo, memory, checkpoints):
    said = [("user", {"text": "Queue the mails."}), ("idle", {})]
    store_version_2(database().with_name(name), repo, *said)
    memory.import_("transcripts")
    assert "Queue the mails." in memory.show("conversations/opencode/ses_1").body
    fire("opencode", {"hook_event_name": "Stop", "session_id": "ses_1", "cwd": str(repo)})
    assert "Queue the mails." in checkpoints()[0]


def test_an_upgraded_database_is_read_where_the_session_went_on(repo):
    old = OpenCode(repo)
    old.user("Asked in version 1.")
    assert ("user", "Asked in version 1.") in read("opencode", old.path)
    store_version_2(old.path.parent, repo, ("user", {"text": "Asked in 2."}), session=old.id)
    assert ("user", "Asked in 2.") in read("opencode", old.path)


def test_the_brief_after_an_undo_lacks_what_was_undone(repo):
    session = OpenCode(repo)
    common = {"session_id": session.id, "cwd": str(repo), "transcript_path": str(session.path)}
    session.user("Speed up search.")
    session.assistant("Indexed.")
    undone = [session.user("Put Redis in front."), session.assistant("Redis is in.")]
    fire("opencode", {"hook_event_name": "Stop", **common})
    session.sql("DELETE FROM message WHERE id IN (?, ?)", *undone)
    session.sql("DELETE FROM part WHERE message_id IN (?, ?)", *undone)
    brief = str(
        fire("opencode", {"hook_event_name": "SessionStart", "source": "compact", **common})
    )
    assert "Speed up search." in brief and "Redis" not in brief
