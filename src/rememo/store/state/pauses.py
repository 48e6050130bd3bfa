"""Sessions in which memory is off or read-only, and marks of the entries that were made then."""

import json
import time
from collections.abc import Iterable
from typing import Literal, NamedTuple

from rememo.core import clock
from rememo.core.database import IN_LIST, Database
from rememo.core.format.json_values import Json

_WATCHED = 20  # sessions; older ones were read to their end long ago
OPEN_AFTER_END = 30  # seconds
_CLEARING = 5  # seconds from one session's end to the start of the next, at a `/clear`


class Pause(NamedTuple):
    host: str
    session: str
    switch: str = ""  # stands for REMEMO_MODE in this session
    # Where the switch is from: each hook's environment, the session's terminal, or a typed word.
    origin: Literal["variable", "terminal", "prompt"] = "variable"
    transcript: str = ""
    position: Json | None = None  # from which its transcript is paused; None while memory is on
    is_in_turn: bool = False  # whether a paused turn has begun and not ended
    directory: str = ""
    open_until: float = 0  # the time up to which its user is taken to be still in the session


def find(state: Database, host: str, session: str) -> Pause | None:
    row = state.row("SELECT * FROM pauses WHERE host = ? AND session = ?", [host, session])
    return _parsed(row) if row else None


def latest(state: Database, host: str) -> list[Pause]:
    query = "SELECT * FROM pauses WHERE host = ? ORDER BY rowid DESC LIMIT ?"
    return [_parsed(row) for row in state.rows(query, [host, _WATCHED])]


def was_ever_typed(state: Database, host: str) -> bool:
    return bool(state.value("SELECT 1 FROM pauses WHERE host = ? AND origin = 'prompt'", [host]))


def just_cleared(state: Database, host: str, directory: str) -> Pause | None:
    """The session with a typed pause that a `/clear` in that folder may have replaced.

    No host says which one was cleared. So it may be any open one, unless only others have ended.
    """
    has_just_ended = f"open_until - ?3 BETWEEN {OPEN_AFTER_END - _CLEARING} AND {OPEN_AFTER_END}"
    query = f"""
        WITH typed AS (SELECT * FROM pauses WHERE host = ?1 AND origin = 'prompt' AND switch != '')
        SELECT * FROM typed WHERE directory = ?2 AND open_until > ?3
        AND ({has_just_ended} OR NOT EXISTS (
            SELECT 1 FROM sessions WHERE host = ?1 AND directory = ?2 AND ended >= ?4
            AND id NOT IN (SELECT session FROM typed)))
        ORDER BY switch = 'off' DESC, open_until"""
    now = time.time()
    row = state.row(query, [host, directory, now, clock.from_epoch(now - _CLEARING)])
    return _parsed(row) if row else None


def save(state: Database, pause: Pause) -> None:
    if pause.position is None and pause.origin == "variable" and not pause.switch:
        state.run("DELETE FROM pauses WHERE host = ? AND session = ?", pause[:2])
    else:
        row = [*pause[:5], json.dumps(pause.position), *pause[6:]]
        state.run("REPLACE INTO pauses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)


def add_marks(state: Database, marks: Iterable[str]) -> None:
    if rows := [[mark] for mark in marks]:
        with state.transaction():
            state.run_each("INSERT OR IGNORE INTO paused_entries VALUES (?)", rows)


def count_marks(state: Database) -> int:
    """The number of marks, which only grows, and so shows whether any is new."""
    return int(state.value("SELECT max(rowid) FROM paused_entries") or 0)


def has_mark(state: Database, marks: list[str]) -> bool:
    query = f"SELECT 1 FROM paused_entries WHERE mark {IN_LIST}"
    return bool(state.value(query, [json.dumps(marks)]))


def _parsed(row: tuple[str, ...]) -> Pause:
    return Pause._make([*row[:5], json.loads(row[5]), bool(row[6]), *row[7:]])
