"""Changes to the user's rules that someone else asked for, and that wait for review.

`project` is a project's id, or `personal`. A rejected change keeps its id and no text.
"""

from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database


class Change(NamedTuple):
    id: str  # the same for the same change, whoever asks for it
    key: str
    time: str
    agent: str
    session: str
    action: str
    old_text: str | None  # the note's whole file; None if the change would create it
    new_text: str | None  # None if the change would remove it


def hold(state: Database, project: str, change: Change) -> None:
    with state.transaction():
        drop(state, change.id)
        state.insert("changes", project=project, status="waiting", **change._asdict())


def waiting(state: Database, project: str) -> list[Change]:
    """The project's and the personal changes that wait for review, oldest first."""
    query = f"""SELECT {", ".join(Change._fields)} FROM changes
                WHERE status = 'waiting' AND project IN (?, 'personal') ORDER BY rowid"""
    return [Change(*row) for row in state.rows(query, [project])]


def drop(state: Database, change_id: str) -> None:
    state.run("DELETE FROM changes WHERE id = ?", [change_id])


def reject(state: Database, change_id: str) -> None:
    query = "UPDATE changes SET status = 'rejected', old_text = '', new_text = '' WHERE id = ?"
    state.run(query, [change_id])


def was_rejected(state: Database, change_id: str) -> bool:
    query = "SELECT 1 FROM changes WHERE id = ? AND status = 'rejected'"
    return bool(state.value(query, [change_id]))


def expire(state: Database, days: int) -> None:
    state.run("DELETE FROM changes WHERE status = 'waiting' AND time < ?", [clock.days_ago(days)])
