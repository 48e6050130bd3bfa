"""What has been learned but is no note yet. Nothing here is indexed, so no agent can find it.

A row is `staged` until its batch is confirmed, then `new`. Consolidation leaves it `waiting` for
the user, or `settled`. Settled and `rejected` rows keep only digests, which stop a repeat.
"""

from collections.abc import Iterable
from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.text import digest, fingerprint
from rememo.store.state.sessions import Session


class Observation(NamedTuple):
    kind: str  # fact, instruction or lesson
    text: str
    source: str  # host:session#message
    scope: str = "project"
    topic: str = ""
    type: str = "project"
    replaces: str = ""  # a key
    situation: str = ""  # when a lesson applies
    task: str = ""  # what was being done when it was learned
    confidence: float = 0

    @property
    def gist(self) -> str:
        """A lesson's summary. Any other is one line."""
        return self.text.partition("\n")[0]


class Row(NamedTuple):
    id: str
    fingerprint: str  # shared by the rows that say the same
    time: str
    observation: Observation


def source_of(session: Session, message: str) -> str:
    return f"{session.host}:{session.id}#{message}"


def stage(state: Database, project: str, batch: str, observations: Iterable[Observation]) -> None:
    """Store a batch's observations in place of those it had staged. They must be redacted."""
    columns = ("id", "project", "status", "batch", "time", "fingerprint", *Observation._fields)
    query = f"""INSERT OR IGNORE INTO inbox ({", ".join(columns)})
                VALUES ({", ".join("?" * len(columns))})"""
    with state.transaction():
        state.run("DELETE FROM inbox WHERE status = 'staged' AND batch = ?", [batch])
        for observation in observations:
            said = fingerprint(observation.gist)
            row_id = digest(f"{project} {said} {observation.source}")
            state.run(query, [row_id, project, "staged", batch, clock.now(), said, *observation])


def release(state: Database, batch: str) -> None:
    """Confirm a batch, so that consolidation takes up its rows."""
    state.run("UPDATE inbox SET status = 'new' WHERE status = 'staged' AND batch = ?", [batch])


def rows(state: Database, project: str, status: str) -> list[Row]:
    """The project's rows with that status, oldest first."""
    query = f"""SELECT id, fingerprint, time, {", ".join(Observation._fields)} FROM inbox
                WHERE project = ? AND status = ? ORDER BY rowid"""
    found = state.rows(query, [project, status])
    return [Row(row[0], row[1], row[2], Observation(*row[3:])) for row in found]


def hold(state: Database, row: Row) -> None:
    """Leave a row for the user to review."""
    query = "UPDATE inbox SET status = 'waiting', fingerprint = ?, replaces = ? WHERE id = ?"
    state.run(query, [row.fingerprint, row.observation.replaces, row.id])


def close(state: Database, closed: Iterable[Row], status: str) -> None:
    """Mark rows as `settled` or `rejected`, and erase their text."""
    query = """UPDATE inbox SET status = ?, text = '', topic = '', replaces = '', situation = '',
               task = '' WHERE id = ?"""
    with state.transaction():
        state.run_each(query, [(status, row.id) for row in closed])


def was_rejected(state: Database, project: str, row: Row) -> bool:
    """Whether the user rejected the same text here, or from any project as a personal note."""
    query = """SELECT 1 FROM inbox WHERE status = 'rejected' AND fingerprint = ?
               AND (project = ? OR scope = 'personal')"""
    return bool(state.value(query, [row.fingerprint, project]))


def refuse(state: Database, project: str, scope: str, fingerprints: Iterable[str]) -> None:
    """Record the rejection of texts that never passed through the inbox, such as pinned lines."""
    query = """INSERT OR IGNORE INTO inbox (id, project, status, time, fingerprint, kind, scope,
               text, source, topic, replaces, situation, task)
               VALUES (?, ?, 'rejected', ?, ?, 'pinned', ?, '', '', '', '', '', '')"""
    now = clock.now()
    with state.transaction():
        state.run_each(
            query,
            [(digest(f"{project} {scope} {f}"), project, now, f, scope) for f in fingerprints],
        )


def refused(state: Database, project: str) -> set[str]:
    """The fingerprints and source messages of what the user rejected or reworded in review."""
    query = """SELECT fingerprint, source FROM inbox
               WHERE status = 'rejected' AND (project = ? OR scope = 'personal')"""
    return {mark for row in state.rows(query, [project]) for mark in row if mark}


def expire(state: Database, project: str, days: int) -> None:
    query = "DELETE FROM inbox WHERE project = ? AND status != 'rejected' AND time < ?"
    state.run(query, [project, clock.days_ago(days)])
