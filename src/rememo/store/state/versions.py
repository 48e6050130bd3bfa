"""Versions of notes. `owner` is a project id, or `personal`.

The version that a file holds is kept too, since an editor or git gives no warning before it
replaces that. Its row becomes the old version's, so no text is stored twice.
"""

import json
from contextlib import closing
from itertools import islice
from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import IN_LIST, Database
from rememo.core.format.keys import Key

CURRENT = "current"  # the action of a version that nothing has replaced
OUTSIDE = "outside"  # the action of one that was replaced or deleted, but not by rememo

_CURRENT_AT = f"owner = ?1 AND key = ?2 AND action = '{CURRENT}'"
_OF_NOTE = """(owner = ?1 AND key = ?2)
    OR (note_id = ?3 AND owner || ' ' || key IN (SELECT value FROM json_each(?4)))"""
_FORGOTTEN = "FROM versions WHERE owner IN (?, 'personal') AND action = 'forget'"


class Lineage(NamedTuple):
    """A note, and the (owner, key) pairs under which it had this id before."""

    owner: str
    key: str
    note_id: str
    former: list[tuple[str, str]]

    def parameters(self) -> list[str]:
        return [*self[:3], json.dumps([" ".join(place) for place in self.former])]


class OldVersion(NamedTuple):
    """A note's file as it was before `agent` replaced it by `action`."""

    version: str
    time: str  # when it was replaced
    agent: str
    action: str
    content: bytes


class ForgottenNote(NamedTuple):
    """A note as it was when it was forgotten."""

    key: str
    time: str
    content: bytes


class Write(NamedTuple):
    """Who made a version, as the audit has it."""

    time: str
    agent: str
    session: str
    action: str


def keep(
    state: Database, owner: str, key: str, note_id: str, row: OldVersion, *, at_most: int
) -> None:
    """Store a version that is about to be replaced, or the `CURRENT` one."""
    with state.transaction():
        if current(state, owner, key) == row.version:
            drop_current(state, owner, key)
        mark_replaced(state, owner, key)
        state.insert("versions", owner=owner, key=key, note_id=note_id, **row._asdict())
        state.run(
            """DELETE FROM versions WHERE id IN (SELECT id FROM versions
               WHERE owner = ? AND key = ? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
            [owner, key, at_most + 1 if at_most and row.action == CURRENT else at_most],
        )


def current(state: Database, owner: str, key: str) -> str:
    """The version that the note's file was last known to hold. Empty if none is."""
    return state.value(f"SELECT version FROM versions WHERE {_CURRENT_AT}", [owner, key]) or ""


def content_of(state: Database, project: str, key: str, version: str) -> bytes:
    """Empty if that version is no longer kept."""
    query = (
        "SELECT content FROM versions WHERE owner IN (?, 'personal') AND key = ? AND version = ?"
    )
    return state.value(query, [project, key, version]) or b""


def current_keys(state: Database, owner: str) -> list[str]:
    query = "SELECT key FROM versions WHERE owner = ? AND action = ?"
    return state.column(query, [owner, CURRENT])


def current_with_id(state: Database, owner: str, note_id: str) -> list[str]:
    query = "SELECT key FROM versions WHERE note_id = ? AND +owner = ? AND action = ?"
    return state.column(query, [note_id, owner, CURRENT]) if note_id else []


def mark_replaced(state: Database, owner: str, key: str) -> None:
    """Make the current version an old one, from which day it ages."""
    # Git flips a file between the same versions at each change of branch. Once each is enough.
    repeat = f"""owner = ?1 AND key = ?2 AND action = '{OUTSIDE}'
                 AND version IN (SELECT version FROM versions WHERE {_CURRENT_AT})"""
    state.run(f"DELETE FROM versions WHERE {repeat}", [owner, key])
    query = f"UPDATE versions SET action = '{OUTSIDE}', time = ?3 WHERE {_CURRENT_AT}"
    state.run(query, [owner, key, clock.now()])


def drop_current(state: Database, owner: str, key: str) -> None:
    state.run(f"DELETE FROM versions WHERE {_CURRENT_AT}", [owner, key])


def places_of(state: Database, note_id: str) -> list[tuple[str, str]]:
    """(owner, key) of each note that has had this id."""
    query = "SELECT DISTINCT owner, key FROM versions WHERE note_id = ?"
    return state.rows(query, [note_id]) if note_id else []


def last_id(state: Database, owner: str, key: str) -> str:
    """The id that the note under this key last had. Empty if none is known."""
    query = "SELECT note_id FROM versions WHERE owner = ? AND key = ? ORDER BY id DESC LIMIT 1"
    return state.value(query, [owner, key]) or ""


def of(state: Database, note: Lineage) -> list[OldVersion]:
    """A note's versions, newest first."""
    query = f"""SELECT {", ".join(OldVersion._fields)} FROM versions WHERE {_OF_NOTE}
                ORDER BY id DESC"""
    return [OldVersion(*row) for row in state.rows(query, note.parameters())]


def forgotten(state: Database, project: str) -> list[ForgottenNote]:
    """The project's and the personal notes that were forgotten, each once, newest first.

    Some may have been restored since.
    """
    query = f"SELECT key, time, content, max(id) {_FORGOTTEN} GROUP BY key ORDER BY max(id) DESC"
    return [ForgottenNote(*row[:3]) for row in state.rows(query, [project])]


def forgotten_facts(state: Database, project: str, limit: int) -> list[ForgottenNote]:
    """Like `forgotten`, but a key comes once for each time, and checkpoints are left out."""
    query = f"SELECT key, time, content {_FORGOTTEN} ORDER BY id DESC"
    with closing(state.run(query, [project])) as rows:
        facts = (ForgottenNote(*row) for row in rows if not Key.stored(row[0]).is_checkpoint)
        return list(islice(facts, limit))


def writes(state: Database, wanted: list[str]) -> dict[str, list[Write]]:
    """The writes that made each of these versions, oldest first, as far as the audit goes back."""
    query = f"""SELECT version, {", ".join(Write._fields)} FROM audit
                WHERE version {IN_LIST} ORDER BY id"""
    found: dict[str, list[Write]] = {}
    for version, *write in state.rows(query, [json.dumps(wanted)]):
        found.setdefault(version, []).append(Write(*write))
    return found


def write_with(state: Database, key: str, detail: str) -> Write | None:
    """The latest write to the note whose line in the audit has this detail."""
    query = f"""SELECT {", ".join(Write._fields)} FROM audit WHERE key = ? AND detail = ?
                ORDER BY id DESC LIMIT 1"""
    row = state.row(query, [key, detail])
    return Write(*row) if row else None


def erase(state: Database, note: Lineage) -> None:
    state.run(f"DELETE FROM versions WHERE {_OF_NOTE}", note.parameters())


def changed_outside(
    state: Database, owners: tuple[str, ...], since: str
) -> list[tuple[str, bytes | None]]:
    """(key, earlier content) of each note whose last change was not rememo's, and seen since then.

    A file that was created has no earlier content.
    """
    recent = f"SELECT DISTINCT owner, key FROM versions WHERE time >= ? AND owner {IN_LIST}"
    latest = """SELECT action, version, content FROM versions WHERE owner = ? AND key = ?
                ORDER BY id DESC LIMIT 2"""
    written = """SELECT version FROM audit WHERE time >= ? AND key = ? AND version != ''
                 ORDER BY id DESC LIMIT 1"""
    found: list[tuple[str, bytes | None]] = []
    for owner, key in state.rows(recent, [since, json.dumps(owners)]):
        (action, version, content), *earlier = state.rows(latest, [owner, key])
        if action == OUTSIDE:  # It was deleted.
            found.append((key, content))
        elif action == CURRENT and version != state.value(written, [since, key]):
            found.append((key, next((old[2] for old in earlier if old[0] == OUTSIDE), None)))
    return found


def of_expired_checkpoints(state: Database, project: str) -> list[tuple[int, bytes]]:
    """(id, content) of every version that such a checkpoint had until it expired."""
    query = """SELECT id, content FROM versions old WHERE owner = ?1 AND id <= (
               SELECT max(id) FROM versions WHERE owner = ?1 AND key = old.key
               AND action = 'expire')"""
    return state.rows(query, [project])


def cut_down(state: Database, row: int, content: bytes) -> None:
    """Keep only this of a version. With no content, it is deleted."""
    state.run("UPDATE versions SET content = ? WHERE id = ?", [content, row])
    state.run("DELETE FROM versions WHERE id = ? AND length(content) = 0", [row])


def expire(state: Database, days: int) -> None:
    query = "DELETE FROM versions WHERE time < ? AND action != ?"
    state.run(query, [clock.days_ago(days), CURRENT])
