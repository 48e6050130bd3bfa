"""Brings the index up to date, as thoroughly as the caller has time for."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress

from rememo.core.format.keys import SLOTS, Key
from rememo.store import schedule
from rememo.store.index import catalog, commits, messages
from rememo.store.index.sweep import Batch, Progress, Sweep, holds_more_than
from rememo.store.workspace import Workspace

_IN_A_HOOK = 300  # files or messages; a hook leaves more than that to the worker
_SWEPT_FOR_A_BRIEF = 20_000  # files; a stat of each takes about 60 ms in all
_LISTED = 100  # notes of one kind; more than a brief has room for


def views_of(workspace: Workspace, project: str) -> Iterator[Workspace]:
    """A workspace for each index that a project may have, with and without personal notes."""
    for personal in (True, False):
        with closing(workspace.of_project(project, personal=personal)) as view:
            yield view


def notes(workspace: Workspace, *, every_file: bool = True) -> None:
    """Index the note files that have changed."""
    _apply(workspace, Sweep(workspace.index, workspace.roots).scan(every_file=every_file))


def everything(workspace: Workspace, progress: Progress | None = None) -> None:
    """Like `notes`, and also index new messages and commits."""
    sweep = Sweep(workspace.index, workspace.roots).scan(every_file=True)
    _apply(workspace, sweep, progress=progress)
    messages.catch_up(workspace.index, workspace.state, workspace.project.id)
    _history(workspace).catch_up(workspace.redact, progress)


def briefly(workspace: Workspace, *, every_file: bool) -> None:
    """Index as much as a hook has time for, and queue the rest for the worker."""
    files_briefly(workspace, every_file=every_file)
    is_done = messages.catch_up(workspace.index, workspace.state, workspace.project.id, _IN_A_HOOK)
    if not (is_done and _history(workspace).is_current()):
        schedule.request(workspace, "reindex")


def files_briefly(workspace: Workspace, *, every_file: bool = False) -> None:
    """Like `briefly`, for note files alone."""
    sweep = Sweep(workspace.index, workspace.roots).scan(every_file=every_file)
    if not _apply(workspace, sweep, at_most=_IN_A_HOOK):
        schedule.request(workspace, "reindex")


def for_a_brief(workspace: Workspace) -> None:
    """Like `briefly` on every file, or in a very large store on those that a brief can show."""
    index = workspace.index
    is_large = holds_more_than(index, _SWEPT_FOR_A_BRIEF)
    briefly(workspace, every_file=not is_large)
    if is_large:
        shown = [*catalog.pinned(index), *catalog.open_items(index, _LISTED)]
        for scope in {root.scope for root in workspace.roots}:
            shown += catalog.under(index, f"{scope}:{SLOTS}")
            shown += catalog.most_useful(index, scope, _LISTED)[0]
        recheck(workspace, [note.key for note in shown])
        schedule.request(workspace, "reindex")


def recheck(workspace: Workspace, keys: Collection[str], *, trusts_watcher: bool = False) -> bool:
    """Index again those of the notes that were edited in place. True if there were any."""
    if not keys:
        return False
    wanted = (Key.stored(key) for key in set(keys))
    sweep = Sweep(workspace.index, workspace.roots).check(wanted, trusts_watcher=trusts_watcher)
    _apply(workspace, sweep)
    return sweep.found_changes


def gaps(workspace: Workspace) -> list[str]:
    """After `everything`: the files and the commits that could not be indexed, and why."""
    return [*workspace.files.problems(), *filter(None, [_history(workspace).obstacle()])]


def _apply(
    workspace: Workspace, sweep: Sweep, at_most: int | None = None, progress: Progress | None = None
) -> bool:
    """Index what the sweep found, and keep it for `rememo history`. True if nothing is left."""

    def keep(batch: Batch) -> None:
        if workspace.mode == "on":
            with suppress(sqlite3.Error):  # Notes stay readable even if the state is damaged.
                workspace.journal.keep_current(batch)

    return sweep.apply(workspace.redact, at_most, progress, keep)


def _history(workspace: Workspace) -> commits.CommitIndexer:
    checkout = workspace.checkout if workspace.settings.flag("recall.commits") else None
    return commits.CommitIndexer(workspace.index, workspace.worktree, checkout)
