"""sessions: the live and the imported ones, and those known only by a checkpoint."""

from rememo.core.file_history import FileHistory
from rememo.recall.filters import Filters, check_limit
from rememo.records import SessionList
from rememo.sessions.past import PastSessions, by_day_and_branch, count_edits
from rememo.store.workspace import Workspace


def listing(
    workspace: Workspace,
    filters: Filters,
    branch: str | None,
    limit: int | None,
    host: str | None = None,
) -> SessionList:
    """The matching sessions, newest first by their last work within the period."""
    if limit is not None:
        check_limit(limit)
    paths = None
    if filters.path:
        history = FileHistory(workspace.worktree, filters.path)
        paths = history.names(history.changes() or [])
    sessions = PastSessions(workspace)
    names = sessions.matching(filters.period, branch, paths)
    names = [name for name in names if host in (None, name[0])]
    shown = []
    for name in names[:limit]:
        turns = sessions.turns_of(name)
        parts = by_day_and_branch(turns, filters.period, branch)
        parts = [p for p in parts if not paths or any(count_edits(t.files, paths) for t in p)]
        shown.append(sessions.describe(name, turns, parts))
    return SessionList(tuple(shown), len(names) - len(shown))
