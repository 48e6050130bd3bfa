"""Reports notes that other machines removed. Most syncs run unseen, so this reads the audit."""

from rememo.core.format.keys import CLASHES
from rememo.core.format.note import version_of
from rememo.store.state import audit, marks
from rememo.sync.scope import Scope

_REPORTED = "removals reported"  # the mark that holds the id of the last audit entry looked at


def start_watching(scope: Scope) -> None:
    if marks.get(scope.workspace.state, scope.mark(_REPORTED)) is None:
        _mark_reported(scope)


def report(scope: Scope) -> tuple[str, ...]:
    """The keys of the notes that syncs removed since the last report, and that are still gone."""
    reported = marks.get(scope.workspace.state, scope.mark(_REPORTED)) or 0
    latest = {change.key: change for change in scope.changes_after(reported)}
    if latest:
        _mark_reported(scope)
    return tuple(
        key
        for key, change in latest.items()
        if (change.action, change.version) == ("sync", version_of(b""))
        and not change.path.startswith(CLASHES)
    )


def _mark_reported(scope: Scope) -> None:
    state = scope.workspace.state
    marks.put(state, scope.mark(_REPORTED), audit.last_id(state))
