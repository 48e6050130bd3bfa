"""Reads OpenCode's sessions. A transcript is `DATABASE/SESSION_ID`, or `opencode export`'s file."""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.core.text import decode
from rememo.errors import BadInput, BrokenFile


class _Tables(NamedTuple):
    """Where one version of OpenCode keeps its sessions. After an upgrade a database has both."""

    sessions: str
    messages: str
    order: str  # of the messages
    changed: str  # the table whose `time_updated` moves as a turn goes on


_VERSION_1 = _Tables("session", "message", "time_created, id", "part")
_VERSION_2 = _Tables("session_v2", "session_message", "seq", "session_message")


class _Stored(NamedTuple):
    database: Path
    tables: _Tables
    extent: int


def launched(database: Path) -> dict[str, Path]:
    """Each session's folder. Subagents' sessions are left out."""
    query = "SELECT id, directory FROM {0.sessions} WHERE parent_id IS NULL ORDER BY time_created"
    return {session: Path(folder) for _, _, (session, folder) in _rows(database, query)}


def session_of(transcript: Path) -> str:
    exported = transcript.is_file() and text_in(_export(transcript), "info", "id")
    return exported or transcript.name


def extent(transcript: Path) -> int | None:
    """A number that moves with every change to the session."""
    if transcript.is_file():
        return transcript.stat().st_size
    return stored.extent if (stored := _find(transcript)) else None


def messages(transcript: Path, position: Json) -> Iterator[Json]:
    """The title, then the messages from the last one that was read, since that may have grown."""
    if transcript.is_file():
        export, offset = _export(transcript), transcript.stat().st_size
        yield {"title": text_in(export, "info", "title")}
        exported = {
            text_in(message, "info", "id") or text_in(message, "id"): message
            for message in objects_in(export.get("messages"))
        }
        yield from _unread([*exported], exported.__getitem__, position)
        position["offset"] = offset
    elif stored := _find(transcript):
        tables, session = stored.tables, transcript.name
        query = f"SELECT id FROM {tables.messages} WHERE session_id = ? ORDER BY {tables.order}"
        with _opened(stored.database) as db:
            yield {"title": _title(db, tables, session)}
            ids = [row[0] for row in db.execute(query, [session])]
            yield from _unread(ids, lambda message: _message(db, tables, message), position)
        position["offset"] = stored.extent


def _find(transcript: Path) -> _Stored | None:
    """The session where it was last written."""
    query = """SELECT (SELECT coalesce(max(time_updated), 0) FROM {0.changed} WHERE session_id = ?1)
               FROM {0.sessions} WHERE id = ?1"""
    rows = _rows(transcript.parent, query, transcript.name)
    found = [_Stored(database, tables, row[0]) for database, tables, row in rows]
    return max(found, key=lambda stored: stored.extent, default=None)


def _rows(database: Path, query: str, *values: str) -> Iterator[tuple[Path, _Tables, sqlite3.Row]]:
    """The query's rows in each version's tables, here and in other release channels' databases."""
    channels = database.parent.glob("opencode-*.db") if database.name == "opencode.db" else ()
    for file in filter(Path.is_file, [database, *channels]):
        with _opened(file) as db:
            present = {row[0] for row in db.execute("SELECT name FROM sqlite_master")}
            known = [tables for tables in (_VERSION_2, _VERSION_1) if tables.sessions in present]
            if present and not known:
                raise BrokenFile(f"{file} has none of the tables in which OpenCode kept sessions.")
            for tables in known:
                yield from ((file, tables, row) for row in db.execute(query.format(tables), values))


def _title(db: sqlite3.Connection, tables: _Tables, session: str) -> str:
    found = db.execute(f"SELECT * FROM {tables.sessions} WHERE id = ?", [session])
    columns = (column[0] for column in found.description)
    return text_in(dict(zip(columns, found.fetchone(), strict=True)), "title")


def _unread(ids: list[str], load: Callable[[str], Json], position: Json) -> Iterator[Json]:
    last = position.get("message")
    # An undo deletes the last messages. Ids grow with time, so this holds until the next prompt.
    if last and last not in ids and all(message < last for message in ids):
        yield {"undone_to": ids[-1] if ids else ""}
    for number in range(ids.index(last) if last in ids else 0, len(ids)):
        position["message"] = ids[number]
        place = {"previous": ids[number - 1] if number else "", "is_whole": number < len(ids) - 1}
        yield load(ids[number]) | place


def _message(db: sqlite3.Connection, tables: _Tables, message: str) -> Json:
    def rows(query: str) -> list[Json]:
        found = db.execute(f"{query} AND json_valid(data) ORDER BY id", [message])
        return [
            {**data, "id": row[0]} for row in found for data in objects_in([json.loads(row[1])])
        ]

    if tables is _VERSION_2:
        whole = rows("SELECT id, json_set(data, '$.type', type) FROM session_message WHERE id = ?")
        return whole[0] if whole else {}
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
