"""The last few days on which a project was used, which guard expiry against a wrong clock.

Age is counted up to the earliest of them. So a wrong clock has to stay wrong for that many days of
use before it can expire anything, and the only cost is that things are kept a few days longer.
"""

from rememo.core import clock
from rememo.core.database import Database
from rememo.store.state import marks

DAYS_KEPT = 4


def add_today(state: Database, project: str) -> bool:
    """Record today's use. True if it is a new day, and not the project's first."""
    days = _days(state, project)
    if days and clock.days_ago(1) < days[-1] < clock.days_ago(-1):
        return False
    marks.put(state, _mark(project), [*days, clock.now()][-DAYS_KEPT:])
    return bool(days)


def confirmed_time(state: Database, project: str) -> str | None:
    """A time that has surely been reached. None until the project has been used on enough days."""
    days = _days(state, project)
    return min(*days, clock.now()) if len(days) == DAYS_KEPT else None


def _days(state: Database, project: str) -> list[str]:
    return list(marks.get(state, _mark(project)) or ())


def _mark(project: str) -> str:
    return f"days in use {project}"
