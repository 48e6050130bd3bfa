"""Who changed what, what was refused, and what was injected. Only injections hold note text."""

from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.events import Actor


class AuditEntry(NamedTuple):
    time: str
    agent: str
    session: str
    action: str
    key: str  # for an injection, its keys with spaces between
    version: str
    detail: str
    id: int
    text: str  # of an injection


class NoteChange(NamedTuple):
    """An entry that records a write to a note, or its removal."""

    id: int
    agent: str
    action: str
    key: str
    version: str

    @property
    def path(self) -> str:
        """The note's file, in its scope's folder."""
        return f"{self.key.partition(':')[2]}.md"


def record(
    state: Database,
    project: str,
    actor: Actor,
    action: str,
    *,
    key: str = "",
    version: str = "",
    detail: str = "",
    text: str = "",
    prompt: str | None = None,
) -> int:
    """Returns the entry's id. Only an injection has a `prompt`, though that may be empty."""
    return state.insert(
        "audit",
        time=clock.now(),
        project=project,
        agent=actor.agent,
        session=actor.session,
        action=action,
        key=key,
        version=version,
        detail=detail,
        text=text,
        prompt=prompt,
    )


def latest(
    state: Database, project: str, limit: int, session: str | None = None
) -> list[AuditEntry]:
    """Newest first."""
    rows = state.rows(
        f"""SELECT {", ".join(AuditEntry._fields)} FROM audit
           WHERE project = ?1 AND (?2 IS NULL OR session = ?2) ORDER BY id DESC LIMIT ?3""",
        [project, session, limit],
    )
    return [AuditEntry(*row) for row in rows]


def last_id(state: Database) -> int:
    return int(state.value("SELECT max(id) FROM audit") or 0)


def last_purge(state: Database) -> str:
    """What tells the latest purge, in any project, from all others. Empty if none is logged."""
    query = "SELECT time || ' ' || id FROM audit WHERE action = 'purge' ORDER BY id DESC LIMIT 1"
    return state.value(query) or ""


def changes_after(state: Database, entry: int, scope: str, project: str) -> list[NoteChange]:
    """The changes to one scope's notes since the entry with that id, oldest first."""
    if entry > last_id(state):  # The whole audit has expired, and its ids began again.
        entry = 0
    rows = state.rows(
        """SELECT id, agent, action, key, version FROM audit WHERE id > ?1 AND version != ''
           AND key LIKE ?2 || ':%' AND (?2 = 'personal' OR project = ?3) ORDER BY id""",
        [entry, scope, project],
    )
    return [NoteChange(*row) for row in rows]
