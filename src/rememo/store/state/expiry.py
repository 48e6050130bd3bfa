"""Deletes the state's old rows. Each `before` is a time, as `clock` writes them."""

from rememo.core import clock
from rememo.core.database import Database

# rememo is younger than this, so such a date comes from a clock that had been reset.
_IMPOSSIBLE_BEFORE = "2020"
_DATED = {"conversations": "captured", "sessions": "seen", "versions": "time", "audit": "time"}


def correct_dates(state: Database) -> None:
    """Give today's date to rows with an impossible one, which would otherwise expire at once."""
    for table, column in _DATED.items():
        query = f"UPDATE {table} SET {column} = ? WHERE {column} < ?"
        state.run(query, [clock.now(), _IMPOSSIBLE_BEFORE])


def delete_conversations(state: Database, project: str, before: str) -> int:
    """Returns how many were deleted. Each has its own transaction, so no hook waits long."""
    where = "project = ? AND captured < ?"
    old = state.column(f"SELECT id FROM conversations WHERE {where}", [project, before])
    for conversation in old:
        query = f"DELETE FROM conversations WHERE {where} AND id = ?"
        state.run(query, [project, before, conversation])
    state.run("DELETE FROM sessions WHERE project = ? AND seen < ?", [project, before])
    return len(old)


def delete_logs(state: Database, before: str) -> None:
    state.run("DELETE FROM agents WHERE status != 'running' AND updated < ?", [before])
    state.run("DELETE FROM audit WHERE time < ?", [before])
    state.run("DELETE FROM mail WHERE time < ?", [before])
    recent = "SELECT host, id FROM sessions WHERE seen >= ?"
    for table in ("sent", "memos", "calls"):
        state.run(f"DELETE FROM {table} WHERE (host, session) NOT IN ({recent})", [before])
