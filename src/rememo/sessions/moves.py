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


def of(state: Database, host: str, session: str) -> dict[str, str]:
    """The project from each move on, by the id of its entry. The first project is under ""."""
    return marks.get(state, f"moves {host} {session}") or {}


def find_new(state: Database, session: Session, transcript: str) -> str:
    """The id of the last `/cd` that is not yet recorded. Empty if there is none."""
    position = bookmark(conversations.position_of(state, session.host, session.id))
    with suppress(RememoError, OSError):
        entries = news(hosts.reader(session.host), Path(transcript), position)
        found = [e.id for e in entries if e.kind == "user" and e.text.startswith("/cd ")]
        if found and found[-1] not in of(state, session.host, session.id):
            return found[-1]
    return ""


def add(state: Database, session: Session, entry: str, project: str) -> None:
    moves = of(state, session.host, session.id) or {"": session.project}
    marks.put(state, f"moves {session.host} {session.id}", moves | {entry: project})
