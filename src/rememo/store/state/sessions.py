"""Agent sessions: where each was launched, what its context window holds, and its mail."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.events import MessageSource
from rememo.core.format.json_values import Json

HANDOFF_DUE = "handoff due"  # in a memo: with how many more prompts a handoff can come
_OF_SESSION = "WHERE host = ? AND session = ?"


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


class Window:
    """A session's own window, or with `agent` that of one of its subagents."""

    def __init__(self, state: Database, session: Session, agent: str = "") -> None:
        self._state = state
        self._identity = session[:2]
        self.agent = agent
        self._prefix = f"{agent}: " if agent else ""

    def holds(self, token: str) -> bool:
        query = f"SELECT 1 FROM sent {_OF_SESSION} AND item = ?"
        return bool(self._state.value(query, [*self._identity, self._prefix + token]))

    def receive(self, tokens: Iterable[str]) -> None:
        rows = [(*self._identity, self._prefix + token) for token in tokens]
        self._state.run_each("INSERT OR IGNORE INTO sent VALUES (?, ?, ?)", rows)

    def empty(self) -> None:
        """Forget what the window was sent, as after a compaction. The host's memo stays."""
        self._state.run(f"DELETE FROM sent {_OF_SESSION}", self._identity)
        self.drop_calls()

    def memo(self) -> Json:
        """What the host's adapter has noted of the session's earlier events."""
        memo = self._state.value(f"SELECT memo FROM memos {_OF_SESSION}", self._identity)
        return dict(json.loads(memo or "{}"))

    def save_memo(self, memo: Json) -> None:
        query = "INSERT OR REPLACE INTO memos VALUES (?, ?, ?)"
        self._state.run(query, [*self._identity, json.dumps(memo)])

    def expect_call(self, call: str) -> None:
        """Announce a tool call, so that the MCP server finds its session by `take_caller`."""
        self._state.run("INSERT OR IGNORE INTO calls VALUES (?, ?, ?)", [*self._identity, call])

    def drop_calls(self) -> None:
        self._state.run(f"DELETE FROM calls {_OF_SESSION}", self._identity)


def take_caller(state: Database, host: str, call: str) -> str:
    """The session whose hook announced this call; empty unless there is exactly one."""
    announced = "FROM calls WHERE host = ? AND call = ?"
    found: list[str] = state.column(f"SELECT session {announced}", [host, call])
    if len(found) != 1:
        return ""
    state.run(f"DELETE {announced}", [host, call])
    return found[0]


def forget_sent(state: Database, host: str, session: str, keys: Iterable[str]) -> None:
    """Lets these notes and conversations be sent again. Their tokens start with their keys."""
    query = f"DELETE FROM sent {_OF_SESSION} AND instr(item, ?) = 1"
    state.run_each(query, [(host, session, f"{key} ") for key in keys])


def post_mail(state: Database, session: str, label: str, text: str) -> None:
    """Leave redacted text for a session's next prompt. The label says where to read it whole."""
    state.insert("mail", session=session, time=clock.now(), label=label, text=text)


def take_mail(state: Database, session: str) -> tuple[str, str] | None:
    """Remove and return the session's oldest (label, text)."""
    row = state.row("SELECT id, label, text FROM mail WHERE session = ? ORDER BY id", [session])
    if not row:
        return None
    state.run("DELETE FROM mail WHERE id = ?", [row[0]])
    return row[1], row[2]
