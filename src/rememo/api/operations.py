"""`run`, the one way into an operation, which is a function that takes a `Workspace`.

It supplies what surrounds each: an open workspace, a fresh index, repair of damage, the audit of a
refusal, and clear errors.
"""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass, replace
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, TypeVar, cast

from rememo.core import database
from rememo.core.home import Home
from rememo.errors import RememoError, StorageError
from rememo.store import recovery, refresh, schedule
from rememo.store.contents import update_contents
from rememo.store.state import audit
from rememo.store.workspace import Workspace
from rememo.sync.jobs import request_commit

if TYPE_CHECKING:
    from rememo.api.memory import Memory

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_LONGEST_REFUSAL = 500  # characters of a refusal that the audit keeps


class Access(NamedTuple):
    """What an operation does to the memory, and so what has to happen around it."""

    action: str = ""  # the name under which a change's refusal is logged; empty if it is no change
    searches: bool = False  # whether changed files, messages and commits are indexed first


PLAIN = Access()  # needs no fresh index, and runs even if memory is off or read-only
READ = Access(searches=True)


def change(action: str, *, searches: bool = False, dry_run: bool = False) -> Access:
    return READ if dry_run else Access(action, searches)


class ThreadWorkspaces:
    """Keeps one workspace for each thread, and reopens it when its settings or files change."""

    def __init__(self, open_workspace: Callable[[], Workspace]) -> None:
        self._open = open_workspace
        self._local = threading.local()

    def current(self) -> Workspace:
        workspace: Workspace | None = getattr(self._local, "workspace", None)
        if workspace is None or workspace.is_outdated():
            self.close()
            workspace = self._local.workspace = self._open()
        return workspace

    def close(self) -> None:
        if workspace := self._local.__dict__.pop("workspace", None):
            workspace.close()


def run(
    memory: "Memory",
    access: Access,
    operation: Callable[Concatenate[Workspace, _Arguments], _Result],
    /,
    *args: _Arguments.args,
    **kwargs: _Arguments.kwargs,
) -> _Result:
    """Call `operation` with the memory's workspace and the other arguments."""

    def work() -> _Result:
        return operation(workspace, *args, **kwargs)

    def prepared_work() -> _Result:
        if access.action:
            return _change(workspace, access, work)
        return _read(workspace, work) if access == READ else work()

    try:
        workspace = memory._workspaces.current()
        result = recovery.run_with_repair(workspace, prepared_work, only_reads=access == READ)
        return result if access == READ else _with_warnings(result, update_contents(workspace))
    except sqlite3.Error as error:
        raise StorageError(database.explain(error, Home().path)) from error
    except OSError as error:
        subject = error.filename or "a file or folder"
        raise StorageError(f"Cannot use {subject}: {error.strerror or error}.") from error


def _read(workspace: Workspace, work: Callable[[], _Result]) -> _Result:
    workspace.check_readable()
    refresh.everything(workspace)
    update_contents(workspace)  # A line added to `MEMORY.md` is a note before work begins.
    return work()


def _change(workspace: Workspace, access: Access, work: Callable[[], _Result]) -> _Result:
    try:
        workspace.check_writable()
        if workspace.actor.origin != "user":
            from rememo.sessions.secrets import learn_from_writers_session

            learn_from_writers_session(workspace)
        if access.searches:
            refresh.everything(workspace)
        else:
            refresh.notes(workspace, every_file=False)
        result = _run_once(workspace, work)
    except RememoError as error:
        _audit_refusal(workspace, access.action, error)
        raise
    with suppress(OSError, sqlite3.Error):  # The change is saved; its jobs can wait.
        request_commit(workspace)
        schedule.start_worker(workspace)
    return result


def _run_once(workspace: Workspace, work: Callable[[], _Result]) -> _Result:
    """Run the work. If a database fails after a note was saved, keep it from being repeated."""
    before = workspace.journal.changes
    try:
        return work()
    except sqlite3.Error as error:
        if workspace.journal.changes == before:
            raise
        raise StorageError(
            f"A database failed after notes had been saved: {error}. "
            "See `rememo log` before you repeat the change."
        ) from error


def _audit_refusal(workspace: Workspace, action: str, error: RememoError) -> None:
    with suppress(sqlite3.Error, OSError):
        said = workspace.gate.masked(workspace.redact(str(error)))
        detail = f"{action}: {error.code}: {said}"[:_LONGEST_REFUSAL]
        audit.record(
            workspace.state, workspace.project.id, workspace.actor, "refused", detail=detail
        )


def _with_warnings(result: _Result, warnings: list[str]) -> _Result:
    """The result with these warnings too, if it is a record that has a place for them."""
    record: Any = result
    if not (warnings and is_dataclass(result) and hasattr(result, "warnings")):
        return result
    return cast(_Result, replace(record, warnings=(*dict.fromkeys([*record.warnings, *warnings]),)))
