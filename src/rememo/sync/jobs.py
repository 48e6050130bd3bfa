"""Commits and syncs as background jobs. Every write loads this module, so its imports are late."""

from contextlib import suppress

from rememo.errors import Unavailable
from rememo.store import schedule
from rememo.store.files import remotes
from rememo.store.state import audit, marks
from rememo.store.workspace import Workspace
from rememo.sync.scope import COMMITTED, scopes


def request_commit(workspace: Workspace) -> None:
    state = workspace.state
    for scope in (scope for scope in scopes(workspace) if scope.is_versioned):
        if marks.get(state, scope.mark(COMMITTED)) is None:  # History begins with this change.
            marks.put(state, scope.mark(COMMITTED), max(audit.last_id(state) - 1, 0))
        schedule.request(workspace, "commit")


def commit(workspace: Workspace) -> None:
    from rememo.sync.commits import commit_changes

    for scope in scopes(workspace):
        if scope.is_versioned and workspace.mode == "on":
            commit_changes(scope)


def sync(workspace: Workspace) -> None:
    from rememo.sync.exchange import exchange

    is_wanted = workspace.mode == "on" and workspace.settings.flag("sync.automatic")
    for scope in scopes(workspace):
        if is_wanted and remotes.is_set(scope.folder):
            with suppress(Unavailable):  # Being offline is normal, and shows in `status`.
                exchange(scope)
