"""What is known of a session's context window, kept beside the items that it was sent."""

import json
from collections.abc import Iterable

from rememo.core.database import Database
from rememo.core.format.json_values import Json
from rememo.store.state.sessions import Session

_OURS = "FROM sent WHERE host = ? AND session = ?"
# Rows that are not sent items begin with one of these.
_MEMO, _CALL = "#memo ", "#call "


class Window:
    """A session's own window, or with `agent` that of one of its subagents."""

    def __init__(self, state: Database, session: Session, agent: str = "") -> None:
        self._state = state
        self._identity = session[:2]
        self.agent = agent
        self._prefix = f"{agent}: " if agent else ""

    def holds(self, token: str) -> bool:
        query = f"SELECT 1 {_OURS} AND item = ?"
        return bool(self._state.value(query, [*self._identity, self._prefix + token]))

    def receive(self, tokens: Iterable[str]) -> None:
        self._add(self._prefix + token for token in tokens)

    def empty(self) -> None:
        """Forget what the window was sent, as after a compaction. The host's memo stays."""
        self._state.run(f"DELETE {_OURS} AND item NOT GLOB '{_MEMO}*'", self._identity)

    def memo(self) -> Json:
        """What the host's adapter has noted of the session's earlier events."""
        item = self._state.value(f"SELECT item {_OURS} AND item GLOB '{_MEMO}*'", self._identity)
        return dict(json.loads(item.removeprefix(_MEMO))) if item else {}

    def save_memo(self, memo: Json) -> None:
        with self._state.transaction():
            self._state.run(f"DELETE {_OURS} AND item GLOB '{_MEMO}*'", self._identity)
            self._add([_MEMO + json.dumps(memo)])

    def expect_call(self, call: str) -> None:
        """Announce a tool call, so that the MCP server finds its session by `take_caller`."""
        self._add([_CALL + call])

    def drop_calls(self) -> None:
        self._state.run(f"DELETE {_OURS} AND item GLOB '{_CALL}*'", self._identity)

    def _add(self, items: Iterable[str]) -> None:
        rows = [(*self._identity, item) for item in items]
        self._state.run_each("INSERT OR IGNORE INTO sent VALUES (?, ?, ?)", rows)


def take_caller(state: Database, host: str, call: str) -> str:
    """The session whose hook announced this call; empty unless there is exactly one."""
    mine = [host, _CALL + call]
    found: list[str] = state.column("SELECT session FROM sent WHERE host = ? AND item = ?", mine)
    if len(found) != 1:
        return ""
    state.run("DELETE FROM sent WHERE host = ? AND item = ?", mine)
    return found[0]
