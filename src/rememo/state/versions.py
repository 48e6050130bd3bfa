"""Old versions of notes. `owner` is a project id, or `personal`."""

from typing import NamedTuple

from rememo import clock
from rememo.database import Database


class OldVersion(NamedTuple):
    version: str
    time: str  # when it was replaced
    agent: str
    action: str
    content: bytes


def keep(
    state: Database, owner: str, key: str, note_id: str, old: OldVersion, *, at_most: int
) -> None:
    with state.transaction():
        state.insert("versions", owner=owner, key=key, note_id=note_id, **old._asdict())
        state.run(
            """DELETE FROM versions WHERE id IN (SELECT id FROM versions
               WHERE owner = ? AND key = ? ORDER BY id DESC LIMIT -1 OFFSET ?)""",
            [owner, key, at_most],
        )


def of(state: Database, owner: str, key: str, note_id: str) -> list[OldVersion]:
    """Newest first. The id finds versions from before a rename."""
    rows = state.rows(
        """SELECT version, time, agent, action, content, max(id) FROM versions
           WHERE (owner = ?1 AND key = ?2) OR (note_id = ?3 AND ?3 != '')
           GROUP BY version ORDER BY max(id) DESC""",
        [owner, key, note_id],
    )
    return [OldVersion(*row[:-1]) for row in rows]


def expire(state: Database, days: int) -> None:
    state.run("DELETE FROM versions WHERE time < ?", [clock.days_ago(days)])
