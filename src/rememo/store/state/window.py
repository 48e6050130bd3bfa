"""What a session's context window holds, and what its hooks have noted for later ones."""

import json
from collections.abc import Iterable

from rememo.core.database import Database
from rememo.core.format.json_values import Json
from rememo.store.state.sessions import Session

HANDOFF_DUE = "handoff due"  # in a memo: with how many more prompts a handoff can come
_OF_SESSION = "WHERE host = ? AND session = ?"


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
