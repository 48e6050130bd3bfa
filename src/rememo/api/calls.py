"""What surrounds each call of `Memory`: an open workspace, repair of damage, and clear errors."""

import sqlite3
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import is_dataclass, replace
from typing import Any, TypeVar, cast

from rememo.core import database
from rememo.core.home import Home
from rememo.errors import RememoError, StorageError
from rememo.records import Saved
from rememo.store import recovery, refresh, schedule
from rememo.store.aftermath import after_saving, update_contents
from rememo.store.files import slots
from rememo.store.state import audit
from rememo.store.workspace import Workspace
from rememo.sync.jobs import request_commit

_Result = TypeVar("_Result")
Work = Callable[[Workspace], _Result]
_LONGEST_REFUSAL = 500  # characters of a refusal that the audit keeps


class Calls:
    """Keeps one workspace for each thread, and reopens it when its settings or files change."""

    def __init__(self, open_workspace: Callable[[], Workspace]) -> None:
        self._open = open_workspace
        self._local = threading.local()

    def plain(self, work: Work[_Result]) -> _Result:
        """Run work that needs no fresh index, even if memory is off or read-only."""
        return self._run(work, only_reads=False)

    def reopening(self, work: Work[_Result]) -> _Result:
        """Run work after which the folder may belong to another project."""
        try:
            return self.plain(work)
        finally:
            self.close()

    def reading(self, work: Work[_Result]) -> _Result:
        """Run work once changed files, messages and commits have been indexed."""

        def swept(workspace: Workspace) -> _Result:
            workspace.check_readable()
            refresh.everything(workspace)
            update_contents(workspace)  # A line added to `MEMORY.md` is a note before work begins.
            return work(workspace)

        return self._run(swept, only_reads=True)

    def changing(
        self, action: str, work: Work[_Result], *, sweep: bool = False, dry_run: bool = False
    ) -> _Result:
        """Run work that writes. A refusal is logged under the name `action`.

        `sweep` indexes everything first, for work that searches. A `dry_run` only reads.
        """
        if dry_run:
            return self.reading(work)

        def audited(workspace: Workspace) -> _Result:
            try:
                workspace.check_writable()
                if sweep:
                    refresh.everything(workspace)
                else:
                    refresh.notes(workspace, every_file=False)
                result = _with_pin_warning(workspace, _once(workspace, work))
            except RememoError as error:
                _audit_refusal(workspace, action, error)
                raise
            with suppress(OSError, sqlite3.Error):  # The change is saved; its jobs can wait.
                request_commit(workspace)
                schedule.start_worker(workspace)
            return result

        return self.plain(audited)

    def close(self) -> None:
        if workspace := self._local.__dict__.pop("workspace", None):
            workspace.close()

    def _run(self, work: Work[_Result], *, only_reads: bool) -> _Result:
        try:
            workspace = self._workspace()
            result = recovery.healing(workspace, lambda: work(workspace), only_reads=only_reads)
            return _with_warnings(result, [] if only_reads else update_contents(workspace))
        except sqlite3.Error as error:
            raise StorageError(database.explained(error, Home().path)) from error
        except OSError as error:
            subject = error.filename or "a file or folder"
            raise StorageError(f"Cannot use {subject}: {error.strerror or error}.") from error

    def _workspace(self) -> Workspace:
        workspace: Workspace | None = getattr(self._local, "workspace", None)
        if workspace is None or workspace.is_outdated():
            self.close()
            workspace = self._local.workspace = self._open()
        return workspace


def _once(workspace: Workspace, work: Work[_Result]) -> _Result:
    """Run the work. If a database fails after a note was saved, do not let `healing` repeat it."""
    before = workspace.journal.changes
    try:
        return work(workspace)
    except sqlite3.Error as error:
        if workspace.journal.changes == before:
            raise
        raise StorageError(
            f"A database failed after notes had been saved: {error}. "
            "See `rememo log` before you repeat the change."
        ) from error


def _audit_refusal(workspace: Workspace, action: str, error: RememoError) -> None:
    detail = workspace.redact(f"{action}: {error.code}: {error}")[:_LONGEST_REFUSAL]
    with suppress(sqlite3.Error, OSError):
        audit.record(
            workspace.state, workspace.project.id, workspace.actor, "refused", detail=detail
        )


def _with_pin_warning(workspace: Workspace, result: _Result) -> _Result:
    """Tell the writer of a pinned note when the pins have outgrown the brief."""
    if not isinstance(result, Saved):
        return result
    warnings: list[str] = []
    stored = workspace.files.usable(result.key)
    if stored and slots.is_pinned(stored.key, stored.note):
        from rememo.recall.brief.build import Brief

        with after_saving(workspace, warnings, "The brief's room was not checked"):
            if left_out := ", ".join(Brief(workspace).pins_left_out()):
                warnings.append(
                    f"Pinned text no longer fits in the brief, which will leave out {left_out}. "
                    "Shorten or unpin something."
                )
    return _with_warnings(result, warnings)


def _with_warnings(result: _Result, warnings: list[str]) -> _Result:
    """The result with these warnings too, if it is a record that has a place for them."""
    record: Any = result
    if not (warnings and is_dataclass(result) and hasattr(result, "warnings")):
        return result
    return cast(_Result, replace(record, warnings=(*dict.fromkeys([*record.warnings, *warnings]),)))
