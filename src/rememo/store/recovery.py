"""Gets a piece of work done although a database is damaged or the disk is full."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from rememo.core.database import is_damage, is_unwritable
from rememo.errors import RememoError, StorageError
from rememo.store import schedule
from rememo.store.workspace import Workspace

_Result = TypeVar("_Result")
_HOOK_PATIENCE = 5  # seconds; a caller that will not wait longer for a lock has a deadline
_SALVAGED_IN_A_HOOK = 16 * 1024 * 1024  # bytes


def run_with_repair(
    workspace: Workspace, work: Callable[[], _Result], *, only_reads: bool = False
) -> _Result:
    """Do the work. If it meets a damaged database, repair that and do the work again.

    Work that `only_reads` is also done again if the disk takes no writes, on copies in memory.
    """
    workspace.index.db.close_if_replaced()
    workspace.state.close_if_replaced()
    for _ in ("state", "index"):  # Both may be damaged.
        try:
            return work()
        except sqlite3.DatabaseError as error:
            if only_reads and is_unwritable(error):
                with workspace.state.in_memory(), workspace.index.db.in_memory():
                    return work()
            if not is_damage(error) and "no such table" not in str(error):
                raise
        if not _repair_state(workspace):
            workspace.index.db.discard()
    return work()


def _repair_state(workspace: Workspace) -> bool:
    """True if it was the state that was damaged. A hook leaves a large one to the worker."""
    state = workspace.state
    is_large = state.path.exists() and state.path.stat().st_size > _SALVAGED_IN_A_HOOK
    if is_large and workspace.patience <= _HOOK_PATIENCE:
        schedule.start_repair(workspace.home)
        return False
    return state.repair()


@contextmanager
def warning_on_failure(workspace: Workspace, warnings: list[str], loss: str) -> Iterator[None]:
    """Turn a failure into a warning: an error would have the caller make the change twice."""
    try:
        yield
    except (RememoError, OSError, sqlite3.Error) as error:
        warnings.append(f"{loss}: {error}")
        if is_damage(error):
            with suppress(StorageError):
                workspace.index.db.discard()
