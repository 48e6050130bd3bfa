"""Reads OpenCode's sessions. A transcript is `DATABASE/SESSION_ID`, or `opencode export`'s file."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.core.text import decode
from rememo.errors import BadInput, BrokenFile


def launched(database: Path) -> dict[str, Path]:
    """Each session's folder. Subagents' sessions are left out."""
    if not database.is_file():
        return {}
    query = "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created"
    with _opened(database) as db:
        return {session: Path(folder) for session, folder in db.execute(query)}


def session_of(transcript: Path) -> str:
    exported = transcript.is_file() and text_in(_export(transcript), "info", "id")
    return exported or transcript.name


def extent(transcript: Path) -> int | None:
    """A number that moves with every change to the session."""
    if not transcript.parent.is_file():
        return transcript.stat().st_size if transcript.is_file() else None
    query = """SELECT (SELECT coalesce(max(time_updated), 0) FROM part WHERE session_id = ?1)
               FROM session WHERE id = ?1"""
    with _opened(transcript.parent) as db:
        row = db.execute(query, [transcript.name]).fetchone()
    return row[0] if row else None


def messages(transcript: Path, position: Json) -> Iterator[Json]:
    """The title, then the messages from the last one that was read, since that may have grown."""
    offset = extent(transcript)
    if transcript.is_file():
        export = _export(transcript)
        yield {"title": text_in(export, "info", "title")}
        exported = objects_in(export.get("messages"))
        ids = [text_in(message, "info", "id") for message in exported]
        for number in _unread(ids, position):
            yield {**exported[number], **_place(ids, number)}
    else:
        query = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id"
        with _opened(transcript.parent) as db:
            yield {"title": _title(db, transcript.name)}
            ids = [row[0] for row in db.execute(query, [transcript.name])]
            for number in _unread(ids, position):
                yield {**_stored(db, ids[number]), **_place(ids, number)}
    position["offset"] = offset


def _title(db: sqlite3.Connection, session: str) -> str:
    found = db.execute("SELECT * FROM session WHERE id = ?", [session])
    columns = (column[0] for column in found.description)
    return text_in(dict(zip(columns, found.fetchone(), strict=True)), "title")


def _unread(ids: list[str], position: Json) -> Iterator[int]:
    last = position.get("message")
    for number in range(ids.index(last) if last in ids else 0, len(ids)):
        position["message"] = ids[number]
        yield number


def _place(ids: list[str], number: int) -> Json:
    return {"previous": ids[number - 1] if number else "", "is_whole": number < len(ids) - 1}


def _stored(db: sqlite3.Connection, message: str) -> Json:
    def rows(query: str) -> list[Json]:
        found = db.execute(f"{query} AND json_valid(data) ORDER BY id", [message])
        return [
            {**data, "id": row[0]} for row in found for data in objects_in([json.loads(row[1])])
        ]

    info = rows("SELECT id, data FROM message WHERE id = ?")
    parts = rows("SELECT id, data FROM part WHERE message_id = ?")
    return {"info": info[0] if info else {}, "parts": parts}


def _export(path: Path) -> Json:
    try:
        with path.open("rb") as file:
            is_database = file.read(6) == b"SQLite"
        exported = None if is_database else json.loads(decode(path.read_bytes()))
    except (ValueError, RecursionError):
        exported = None
    if not isinstance(exported, dict):
        raise BadInput(
            f"{path} is not the output of `opencode export`. "
            "For a session in OpenCode's database, give opencode.db/SESSION_ID."
        )
    return exported


@contextmanager
def _opened(database: Path) -> Iterator[sqlite3.Connection]:
    try:
        uri = f"{database.resolve().as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, timeout=1, uri=True)) as db:
            yield db
    except sqlite3.Error as error:
        raise BrokenFile(f"Cannot read OpenCode's sessions in {database}: {error}.") from error
