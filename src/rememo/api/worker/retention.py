"""Deletes what is old, so that a year of daily use stays bounded. Notes are never deleted."""

import time
from contextlib import suppress
from datetime import datetime

from rememo.core import clock, disk
from rememo.core.format.keys import CHECKPOINTS, Key
from rememo.errors import RememoError
from rememo.notes.edit import expire_drafts
from rememo.store import refresh
from rememo.store.index import catalog
from rememo.store.index.documents import FILE_ENDING
from rememo.store.state import expiry, proposals, queue, versions
from rememo.store.workspace import Workspace


def expire(workspace: Workspace) -> str:
    """Delete what is older than the `*.days` settings, and return a receipt.

    Days that only a possibly wrong clock vouches for do not count towards an age.
    """
    state, project = workspace.state, workspace.project.id
    if not (confirmed := expiry.confirmed_time(state, project)):
        return "nothing expires until the clock has been seen on more days"
    unconfirmed = int(time.time() - datetime.fromisoformat(confirmed).timestamp()) // clock.DAY
    talk, log, history = (
        workspace.settings.number(f"{kind}.days") + unconfirmed
        for kind in ("conversations", "log", "history")
    )
    expiry.correct_dates(state)
    conversations = expiry.delete_conversations(state, project, clock.days_ago(talk))
    expiry.delete_logs(state, clock.days_ago(log))
    queue.expire(state, log)
    proposals.expire(state, project, talk)
    workspace.journal.notice_deletions()
    versions.expire(state, history)
    expire_drafts(workspace.home, history)
    refresh.notes(workspace)
    checkpoints = _expire_checkpoints(workspace, clock.days_ago(talk))
    _remove_leftovers(workspace)
    refresh.everything(workspace)
    return f"{conversations} conversations and {checkpoints} checkpoints expired"


def _expire_checkpoints(workspace: Workspace, before: str) -> int:
    """Remove old checkpoints. The history keeps them, as a person may have written in one."""
    expired = 0
    for note in catalog.under(workspace.index, f"project:{CHECKPOINTS}"):
        if note.date < before and note.fields.get("session") and not note.pinned:
            try:
                workspace.writer.remove(Key.parse(note.key), "expire", if_version=note.version)
            except RememoError:
                continue  # It is in use again.
            expired += 1
    return expired


def _remove_leftovers(workspace: Workspace) -> None:
    """Delete killed writers' temporary files, marks of reported failures, and unused indexes.

    The index of another release would otherwise keep the text of what has since expired.
    """
    home = workspace.home
    leftovers = [*home.path.rglob(f"*{disk.TEMPORARY_SUFFIX}"), *home.cache.glob("rememo-told-*")]
    indexes = home.cache.glob(f"{workspace.project.id}-*-v[0-9]*.*")
    leftovers += [path for path in indexes if f"{FILE_ENDING}." not in path.name]
    for path in leftovers:
        with suppress(FileNotFoundError, PermissionError):
            if path.stat().st_mtime < time.time() - clock.DAY:
                path.unlink()
