"""When reflection last ran, so that a hook can tell whether it has anything to do."""

from rememo.core import clock
from rememo.core.database import Database
from rememo.store.state import marks

_LATEST_ROWS = 2000  # A hook looks no further back, however much is stored.
_WORK = f"""SELECT seq FROM entries CROSS JOIN conversations ON conversations.id = conversation
    WHERE seq > (SELECT max(seq) FROM entries) - {_LATEST_ROWS} AND project = ?
    AND (kind = 'edit' OR exit_status) ORDER BY seq DESC LIMIT 1"""


def activity(state: Database, project: str) -> int:
    """The `seq` of the latest edit or failure."""
    return int(state.value(_WORK, [project]) or 0)


def record(state: Database, project: str, seen: int, has_lines: bool) -> None:
    """Note a run: the `activity` that it saw, and whether it left any lines in the slot."""
    marks.put(state, f"reflected {project}", [clock.now(), seen, has_lines])


def is_due(state: Database, project: str) -> bool:
    """Whether there is new activity, or the lines of the last run have aged by a day."""
    time, seen, has_lines = marks.get(state, f"reflected {project}") or ("", 0, False)
    has_news = activity(state, project) not in (0, seen)
    return has_news or bool(has_lines and time < clock.days_ago(1))
