"""Agent sessions: where each was launched, and what its context window already holds."""

from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.events import MessageSource


class Session(NamedTuple):
    host: str
    id: str
    directory: str
    project: str
    transcript: str = ""
    started: str = ""
    seen: str = ""
    ended: str = ""
    continues: str = ""  # the key of the checkpoint that it was given in full

    def source_of(self, message: str) -> str:
        """How a note's `sources` name one of the session's messages."""
        return str(MessageSource(self.host, self.id, message))


def find(state: Database, host: str, session_id: str) -> Session | None:
    row = state.row("SELECT * FROM sessions WHERE host = ? AND id = ?", [host, session_id])
    return Session(*row) if row else None


def recent(state: Database, project: str, since: str = "") -> list[Session]:
    """The project's sessions that were seen since that time, newest first."""
    query = "SELECT * FROM sessions WHERE project = ? AND seen >= ? ORDER BY seen DESC, rowid DESC"
    return [Session(*row) for row in state.rows(query, [project, since])]


def hosts_by_use(state: Database) -> list[str]:
    """The hosts that have had sessions on this machine, the most used first."""
    return state.column("SELECT host FROM sessions GROUP BY host ORDER BY count(*) DESC")


def see(state: Database, session: Session, *, ended: bool = False) -> Session:
    """Record activity. The directory is bound the first time, so a later `cd` changes nothing."""
    state.run(
        """INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7, '')
           ON CONFLICT DO UPDATE SET seen = ?6, ended = ?7, project = ?4,
                                     transcript = coalesce(nullif(?5, ''), transcript)""",
        [*session[:5], clock.now(), clock.now() if ended else ""],
    )
    return find(state, session.host, session.id) or session


def add_past(state: Database, session: Session) -> None:
    """Record a session that was imported. One that hooks have seen only has its last time moved."""
    state.run(
        """INSERT INTO sessions (host, id, directory, project, transcript, started, seen, ended)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET seen = max(seen, ?7)""",
        session[:8],
    )


def rebind(state: Database, session: Session, directory: str) -> None:
    query = "UPDATE sessions SET directory = ? WHERE host = ? AND id = ?"
    state.run(query, [directory, session.host, session.id])


def set_continues(state: Database, session: Session, key: str) -> None:
    query = "UPDATE sessions SET continues = ? WHERE host = ? AND id = ?"
    state.run(query, [key, session.host, session.id])


def already_sent(state: Database, session: Session) -> set[str]:
    """The tokens of everything that the session's context window holds."""
    return set(state.column("SELECT item FROM sent WHERE host = ? AND session = ?", session[:2]))
