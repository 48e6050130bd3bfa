"""What was purged, as short salted digests. They never leave this machine."""

from collections.abc import Iterable

from rememo.core.database import Database
from rememo.core.secrets.phrases import Phrase

EVERYWHERE = ""  # in place of a project


def add(state: Database, project: str, phrases: Iterable[Phrase]) -> None:
    rows = [(project, *phrase[:5]) for phrase in phrases]
    with state.transaction():
        state.run_each("INSERT INTO purged VALUES (?, ?, ?, ?, ?, ?)", rows)


def of(state: Database, project: str) -> list[Phrase]:
    query = "SELECT form, head, length, salt, digest FROM purged WHERE project IN (?, ?)"
    return [Phrase(*row) for row in state.rows(query, [project, EVERYWHERE])]


def remove(state: Database, phrases: Iterable[Phrase]) -> None:
    state.run_each("DELETE FROM purged WHERE salt = ?", [[phrase.salt] for phrase in phrases])
