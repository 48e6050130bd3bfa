"""Deletes what is old, so that a year of daily use stays bounded. Notes are never deleted."""

import time
from contextlib import closing, suppress

from rememo.core import clock, disk
from rememo.core.format import blocks
from rememo.core.format.checkpoint import FOCUS
from rememo.core.format.keys import CHECKPOINTS, Key
from rememo.core.format.note import Note
from rememo.errors import RememoError
from rememo.notes import past
from rememo.notes.edit import expire_drafts
from rememo.store import refresh
from rememo.store.contents import update_contents
from rememo.store.index import catalog, messages
from rememo.store.index.documents import FILE_ENDING
from rememo.store.state import expiry, marks, proposals, queue, versions
from rememo.store.workspace import Workspace

_UNFINISHED = "indexes hold expired text "  # a project's mark, which outlasts a killed worker


def expire(workspace: Workspace) -> None:
    """Delete, in every project, what is older than the `*.days` settings.

    Days that only a possibly wrong clock vouches for do not count towards an age.
    """
    state = workspace.state
    if not (confirmed := expiry.confirmed_time(state)):
        return
    unconfirmed = int(time.time() - clock.to_epoch(confirmed)) // clock.DAY
    log, history = (
        workspace.settings.number(f"{kind}.days") + unconfirmed for kind in ("log", "history")
    )
    expiry.correct_dates(state)
    expiry.delete_logs(state, clock.days_ago(log))
    queue.expire(state, log)
    workspace.journal.notice_deletions()
    versions.expire(state, history)
    expire_drafts(workspace.home, history)
    for project in list(workspace.registry.projects):
        with closing(workspace.of_project(project)) as other:
            other.settings.override("mode", "on")
            days = other.settings.number("conversations.days") + unconfirmed
            _expire_conversations(other, days)
            _expire_checkpoints(other, days)
        if marks.get(state, _UNFINISHED + project):
            _update_indexes(workspace, project)
            marks.put(state, _UNFINISHED + project, None)
    _remove_leftovers(workspace)


def _expire_conversations(workspace: Workspace, days: int) -> None:
    state, project = workspace.state, workspace.project.id
    proposals.expire(state, project, days)
    for name in expiry.delete_conversations(state, project, clock.days_ago(days)):
        marks.put(state, _UNFINISHED + project, True)
        past.erase_from_log(workspace, messages.key_of(*name))


def _expire_checkpoints(workspace: Workspace, days: int) -> None:
    """Remove old checkpoints. The history keeps only what a person has written in one."""
    before = clock.days_ago(days)
    if any(workspace.folder.glob(f"{CHECKPOINTS}*.md")):
        refresh.notes(workspace)
        for note in catalog.under(workspace.index, f"project:{CHECKPOINTS}"):
            if note.date < before and note.fields.get("session") and not note.pinned:
                marks.put(workspace.state, _UNFINISHED + workspace.project.id, True)
                with suppress(RememoError):  # It is in use again.
                    workspace.writer.remove(Key.parse(note.key), "expire", if_version=note.version)
        update_contents(workspace)
    for row, content in versions.of_expired_checkpoints(workspace.state, workspace.project.id):
        own = past.without_conversation(Note.parse(content))
        own = own.with_body(blocks.replace(own.body, FOCUS, ""))
        versions.cut_down(workspace.state, row, own.to_bytes() if own.body else b"")


def _update_indexes(workspace: Workspace, project: str) -> None:
    for view in refresh.views_of(workspace, project):
        if view.index.db.path.exists():
            messages.catch_up(view.index, view.state, project)
            refresh.notes(view)
            view.index.drop_deleted_words()
            view.index.db.empty_log()


def _remove_leftovers(workspace: Workspace) -> None:
    """Delete killed writers' temporary files, marks of reported failures, and unused indexes.

    The index of another release would otherwise keep the text of what has since expired.
    """
    home = workspace.home
    leftovers = [*home.path.rglob(f"*{disk.TEMPORARY_SUFFIX}"), *home.cache.glob("rememo-told-*")]
    indexes = home.cache.glob("*-v[0-9]*.*")
    leftovers += [path for path in indexes if f"{FILE_ENDING}." not in path.name]
    for path in leftovers:
        with suppress(FileNotFoundError, PermissionError):
            if path.stat().st_mtime < time.time() - clock.DAY:
                path.unlink()
