"""What syncs have left for the user to look at: failures, clashes, and notes that were removed."""

from rememo.core.format.keys import CLASHES, TEAM_FOLDER
from rememo.core.format.note import version_of
from rememo.store.files import remotes, slots
from rememo.store.index import catalog
from rememo.store.pins import visible_slots
from rememo.store.state import audit, marks
from rememo.store.workspace import Workspace
from rememo.sync.scope import Scope, scopes

FAILURE = "sync failure"
_REPORTED = "removals reported"  # the mark that holds the id of the last audit entry looked at


def sync_warnings(workspace: Workspace) -> list[str]:
    found = [line for scope in scopes(workspace) for line in (*_failure(scope), *to_review(scope))]
    if (workspace.worktree / TEAM_FOLDER).is_dir() and not workspace.trusts_team:
        found.append(f"The notes in {TEAM_FOLDER} are not in use. Read them, then `rememo trust`.")
    return found


def clashes(scope: Scope) -> list[catalog.Listed]:
    notes = catalog.under(scope.workspace.index, f"{scope.name}:{CLASHES}", catalog.CURRENT)
    return [note for note in notes if note.status != "done"]


def to_review(scope: Scope) -> list[str]:
    lines = [
        f"Clash to review: {note.summary} See `rememo show {note.key}`, "
        "and `rememo forget` that note once the clash is settled."
        for note in clashes(scope)
    ]
    for slot in visible_slots(scope.workspace):
        size, limit = len(slot.note.body), slots.limit_of(slot.key, slot.note)
        if slot.key.scope == scope.name and size > limit:
            lines.append(
                f"{slot.key} is over its limit, with {size:,} of {limit:,} characters. Nothing "
                f"was cut. Shorten it, or `rememo slot set {slot.key.name} --limit N`."
            )
    return lines


def _failure(scope: Scope) -> list[str]:
    failure = marks.get(scope.workspace.state, scope.mark(FAILURE))
    return [failure] if failure and remotes.is_set(scope.folder) else []


def watch_removals(scope: Scope) -> None:
    """Before a scope's first sync, record where `report_removals` is to start."""
    if marks.get(scope.workspace.state, scope.mark(_REPORTED)) is None:
        _mark_reported(scope)


def report_removals(scope: Scope) -> tuple[str, ...]:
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
