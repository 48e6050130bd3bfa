"""When reflection last ran, so that a hook can tell whether it has anything to do."""

from rememo.core import clock
from rememo.core.database import Database
from rememo.store.state import marks

_LATEST_ROWS = 2000  # A hook looks no further back, however much is stored.
_WORK = f"""SELECT seq FROM entries CROSS JOIN conversations ON conversations.id = conversation
    WHERE seq > (SELECT max(seq) FROM entries) - {_LATEST_ROWS} AND project = ?
    AND (kind IN ('edit', 'plan') OR exit_status) ORDER BY seq DESC LIMIT 1"""
_TODO = f"""SELECT id FROM audit WHERE id > (SELECT max(id) FROM audit) - {_LATEST_ROWS}
    AND project = ? AND instr(key, ':todos/') AND text = '' ORDER BY id DESC LIMIT 1"""


def activity(state: Database, project: str) -> list[int]:
    """The ids of the latest failure, edit or plan, and of the latest change to a todo list."""
    return [state.value(query, [project]) or 0 for query in (_WORK, _TODO)]


def record(state: Database, project: str, seen: list[int], has_lines: bool) -> None:
    """Note a run: the `activity` that it saw, and whether it left any lines in the slots."""
    marks.put(state, f"reflected {project}", [clock.now(), seen, has_lines])


def is_due(state: Database, project: str) -> bool:
    """Whether there is new activity, or the lines of the last run have aged by a day."""
    time, seen, has_lines = marks.get(state, f"reflected {project}") or ("", [0, 0], False)
    latest = zip(activity(state, project), seen, strict=True)
    has_news = any(now not in (0, then) for now, then in latest)
    return has_news or bool(has_lines and time < clock.days_ago(1))
