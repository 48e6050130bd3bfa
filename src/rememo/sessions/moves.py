"""Sessions that their user has moved to another project with `/cd`.

The agent's own `cd` moves nothing. Each project stores only its part of the transcript.
"""

from contextlib import suppress
from pathlib import Path

from rememo import hosts
from rememo.core.database import Database
from rememo.errors import RememoError
from rememo.sessions.transcript import bookmark, news
from rememo.store.state import conversations, marks
from rememo.store.state.sessions import Session


def projects_of(state: Database, host: str, session: str) -> dict[str, str]:
    """The project that each `/cd` led to, by its entry's id; under "", the one it began in."""
    return marks.get(state, f"moves {host} {session}") or {}


def find_new(state: Database, session: Session, transcript: str) -> str:
    """The id of the last `/cd` that is not yet recorded. Empty if there is none."""
    position = bookmark(conversations.position_of(state, session.host, session.id))
    with suppress(RememoError, OSError):
        entries = news(hosts.reader(session.host), Path(transcript), position)
        found = [e.id for e in entries if e.kind == "user" and e.text.startswith("/cd ")]
        if found and found[-1] not in projects_of(state, session.host, session.id):
            return found[-1]
    return ""


def add(state: Database, session: Session, entry: str, project: str) -> None:
    moves = projects_of(state, session.host, session.id) or {"": session.project}
    marks.put(state, f"moves {session.host} {session.id}", moves | {entry: project})
