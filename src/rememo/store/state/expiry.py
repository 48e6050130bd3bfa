"""Deletes the state's old rows. Each `before` is a time, as `clock` writes them.

Against a wrong clock, age is counted only up to the earliest of the last few days of use.
A clock thus has to stay wrong for that many days before it can expire anything, and the only cost
is that things are kept a few days longer.
"""

from collections.abc import Iterator

from rememo.core import clock
from rememo.core.database import Database
from rememo.store.state import marks

# rememo is younger than this, so such a date comes from a clock that had been reset.
_IMPOSSIBLE_BEFORE = "2020"
_DATED = {"conversations": "captured", "sessions": "seen", "versions": "time", "audit": "time"}
# Which notes a conversation was sent must outlast the log, or their echoes could not be withdrawn.
_TRACES_ECHOES = """id IN (SELECT entry FROM injected_items WHERE version != '')
    AND (project, agent, session) IN (SELECT project, host, session FROM conversations)"""
_DAYS, _DAYS_KEPT = "days in use", 4  # a mark, and the days that it lists


def correct_dates(state: Database) -> None:
    """Give today's date to rows with an impossible one, which would otherwise expire at once."""
    for table, column in _DATED.items():
        query = f"UPDATE {table} SET {column} = ? WHERE {column} < ?"
        state.run(query, [clock.now(), _IMPOSSIBLE_BEFORE])


def delete_conversations(state: Database, project: str, before: str) -> Iterator[tuple[str, str]]:
    """Yields the host and session of each before it goes, so that its copies can go first."""
    where = "project = ? AND captured < ?"
    old = state.rows(f"SELECT host, session FROM conversations WHERE {where}", [project, before])
    for host, session in old:  # Each has its own transaction, so that no hook waits long.
        yield host, session
        query = f"DELETE FROM conversations WHERE {where} AND host = ? AND session = ?"
        state.run(query, [project, before, host, session])
    state.run("DELETE FROM sessions WHERE project = ? AND seen < ?", [project, before])


def delete_logs(state: Database, before: str) -> None:
    state.run("DELETE FROM agents WHERE status != 'running' AND updated < ?", [before])
    state.run(f"DELETE FROM audit WHERE time < ? AND NOT ({_TRACES_ECHOES})", [before])
    state.run("UPDATE audit SET text = '' WHERE time < ? AND text != ''", [before])
    state.run("DELETE FROM mail WHERE time < ?", [before])
    recent = "SELECT host, id FROM sessions WHERE seen >= ?"
    for table in ("sent", "memos", "calls"):
        state.run(f"DELETE FROM {table} WHERE (host, session) NOT IN ({recent})", [before])


def add_day_of_use(state: Database) -> bool:
    """Record today's use. True if it is a new day, and not the first."""
    days = marks.get(state, _DAYS) or []
    if days and clock.days_ago(1) < days[-1] < clock.days_ago(-1):
        return False
    marks.put(state, _DAYS, [*days, clock.now()][-_DAYS_KEPT:])
    return bool(days)


def confirmed_time(state: Database) -> str | None:
    """A time that has surely been reached. None until rememo has been used on enough days."""
    days: list[str] = marks.get(state, _DAYS) or []
    return min(*days, clock.now()) if len(days) == _DAYS_KEPT else None
