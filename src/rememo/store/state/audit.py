"""Who changed what, what was refused, and what was injected. Only injections hold note text."""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.events import Actor
from rememo.core.format.keys import SCOPES

INJECTIONS = ("recall", "brief")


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


class Recalled(NamedTuple):
    """The notes that were recalled for one session's prompts."""

    session: str  # as `host/session`
    first_time: str
    keys: set[str]


def prompt_mark(prompt: str) -> str:
    """A short checksum that ties an injection to its prompt, which is not kept.

    It is a CRC, since `hashlib` takes the prompt hook longer to import.
    """
    return f"{zlib.crc32(' '.join(prompt.split()).encode(errors='replace')):08x}"[:6]


def reason_line(key: str, ref: str, reason: str) -> str:
    """The line of an injection's `detail` that says why an item was sent."""
    return f"{key} around {ref}: {reason}" if ref else f"{key}: {reason}"


def keys_in(joined: str) -> list[str]:
    """An injection's keys. They are joined by spaces, which a key may hold too."""
    return list(filter(None, re.split(rf" +(?=(?:{'|'.join(SCOPES)}):)", joined.strip())))


def injected(keys: str, detail: str) -> Iterator[tuple[str, str, str]]:
    """(key, ref, reason) of each item of an injection."""
    for key in keys_in(keys):
        line = re.search(rf"^{re.escape(key)}(?: around (.+?))?: (.*)", detail, re.M)
        yield (key, line[1] or "", line[2]) if line else (key, "", "")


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
) -> None:
    state.insert(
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
    )


def latest(
    state: Database, project: str, limit: int, session: str | None = None
) -> list[tuple[str, ...]]:
    """(time, agent, session, action, key, version, detail, text), newest first."""
    return state.rows(
        """SELECT time, agent, session, action, key, version, detail, text FROM audit
           WHERE project = ?1 AND (?2 IS NULL OR session = ?2) ORDER BY id DESC LIMIT ?3""",
        [project, session, limit],
    )


def last_injection(state: Database, project: str, agent: str) -> str:
    """When that agent was last sent a brief or a recall. Empty if it never was."""
    query = f"""SELECT max(time) FROM audit
                WHERE project = ? AND agent = ? AND action IN {INJECTIONS}"""
    return state.value(query, [project, agent]) or ""


def last_id(state: Database) -> int:
    return int(state.value("SELECT max(id) FROM audit") or 0)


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


def recalls(state: Database, project: str) -> list[Recalled]:
    query = """SELECT agent || '/' || session, min(time), group_concat(key, ' ') FROM audit
               WHERE project = ? AND action = 'recall' GROUP BY agent, session"""
    rows = state.rows(query, [project])
    return [Recalled(session, time, set(keys_in(keys))) for session, time, keys in rows]
