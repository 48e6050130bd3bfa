"""When reflection last ran, so that a hook can tell whether it has anything to do."""

from rememo import clock
from rememo.database import Database
from rememo.state import marks


def activity(state: Database, project: str) -> list[int]:
    """Changes whenever there is more to reflect on: a failure, an edit, a plan or a todo."""
    entry = """SELECT seq FROM entries JOIN conversations ON conversations.id = conversation
               WHERE project = ? AND kind NOT IN ('user', 'assistant')
               AND (kind != 'command' OR exit_status) ORDER BY seq DESC LIMIT 1"""
    todo = """SELECT id FROM audit WHERE project = ? AND instr(key, ':todos/')
              AND text = '' ORDER BY id DESC LIMIT 1"""
    return [state.value(query, [project]) or 0 for query in (entry, todo)]


def record(state: Database, project: str, seen: list[int], has_lines: bool) -> None:
    marks.put(state, f"reflected {project}", [clock.now(), seen, has_lines])


def is_due(state: Database, project: str) -> bool:
    """Lines grow old without any activity, so while there are some it is due each day."""
    time, seen, has_lines = marks.get(state, f"reflected {project}") or ("", [0, 0], False)
    return bool(seen != activity(state, project) or (has_lines and time < clock.days_ago(1)))
