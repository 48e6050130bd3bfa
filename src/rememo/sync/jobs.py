"""Commits and syncs as background jobs. Every write loads this module, so its imports are late."""

from rememo.errors import Unavailable
from rememo.store import schedule
from rememo.store.files import remotes
from rememo.store.state import audit, marks
from rememo.store.workspace import Workspace
from rememo.sync.scope import COMMITTED, Scope, scopes


def request_commit(workspace: Workspace) -> None:
    state = workspace.state
    for scope in (scope for scope in scopes(workspace) if scope.is_versioned):
        if marks.get(state, scope.mark(COMMITTED)) is None:  # History begins with this change.
            marks.put(state, scope.mark(COMMITTED), max(audit.last_id(state) - 1, 0))
        schedule.request(workspace, "commit")


def commit(workspace: Workspace) -> str:
    from rememo.sync.commits import commit_changes

    versioned = [s for s in scopes(workspace) if s.is_versioned and workspace.mode == "on"]
    return " ".join(commit_changes(scope)[:12] for scope in versioned)


def sync(workspace: Workspace) -> str:
    wanted = workspace.mode == "on" and workspace.settings.flag("sync.automatic")
    return "; ".join(_sync(s) for s in scopes(workspace) if wanted and remotes.is_set(s.folder))


def _sync(scope: Scope) -> str:
    from rememo.sync.exchange import exchange

    try:
        result = exchange(scope)
    except Unavailable:  # Being offline is normal: `status` says so, and the next session retries.
        return f"{scope.name}: not reached"
    return f"{scope.name}: {result.sent} sent, {result.received} received"
