"""Stores a past transcript as a live session is stored: conversation, checkpoint and record."""

import os
from pathlib import Path

from rememo import hosts
from rememo.core.text import some_of
from rememo.errors import BadInput
from rememo.importers.base import Outcome, Tally, TranscriptFile
from rememo.sessions import checkpoint
from rememo.sessions.recorder import Recorder
from rememo.sessions.transcript import has_news, has_turns
from rememo.store.files import tombstones
from rememo.store.index import messages
from rememo.store.state import activity, marks, sessions
from rememo.store.state.conversations import Conversation
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_MOST_NAMED = 3  # transcripts in a warning


def take(workspace: Workspace, item: TranscriptFile, tally: Tally, dry_run: bool) -> Outcome:
    """Imports one session. Its record is written last, so an interrupted import can resume."""
    if tombstones.holds_key(workspace.folder, messages.key_of(item.host, item.session)):
        return "forgotten"
    reader, held = hosts.reader(item.host), workspace.conversation(item.host, item.session)
    if reader.extent(item.file) == 0 and item.file.is_file():
        return "unchanged"  # The host made the file, and nothing happened.
    is_recorded = _is_recorded(workspace, item, held)
    if held and is_recorded and not has_news(reader, item.file, held.position):
        return "unchanged"
    is_readable = has_turns(reader, item.file)
    if not dry_run:
        _set_unread(workspace, item, is_unread=not is_readable)
    if not is_readable:
        raise BadInput("it has records, but no turns that rememo can read. It will be tried again")
    if not dry_run:
        directory = _launch_folder(workspace, reader.folder_of(item.file))
        recorder = Recorder(workspace, item.host, item.session, directory)
        recorder.follow(reader, item.file)
        tally.redacted |= recorder.redacted
        _finish(workspace, item, str(directory))
        if is_recorded and not recorder.added:
            return "unchanged"
    return "updated" if is_recorded else "new"


def unread_warnings(workspace: Workspace) -> list[str]:
    """A warning for `status` that names the transcripts in which an import found no turns."""
    unread = [path for path in _unread(workspace) if os.path.exists(path)]
    named = some_of(unread, _MOST_NAMED)
    advice = "After an upgrade, `rememo import transcripts` tries again."
    return [f"No turns could be read from {named}. {advice}"] if unread else []


def _launch_folder(workspace: Workspace, recorded: Path | None) -> Path:
    """The folder to take as the session's, by which its edited paths are made relative.

    For a deleted subfolder it is the worktree's root, unless the subfolder was a worktree itself.
    """
    if not recorded:
        return workspace.directory
    if os.path.isdir(recorded) or not recorded.is_relative_to(workspace.worktree):
        return recorded
    was_worktree = "worktree" in str(recorded.relative_to(workspace.worktree))
    return recorded if was_worktree else workspace.worktree


def _finish(workspace: Workspace, item: TranscriptFile, directory: str) -> None:
    """Indexes the conversation, writes its checkpoint and records the session."""
    if not (conversation := workspace.conversation(item.host, item.session)):
        return
    with workspace.index.db.transaction():
        key = messages.key_of(item.host, item.session)
        messages.update(workspace.index, workspace.state, key, conversation.id)
    started, ended = activity.first_and_last(workspace.state, conversation.id)
    project, file = workspace.project.id, str(item.file)
    session = Session(item.host, item.session, directory, project, file, started, ended, ended)
    known = sessions.find(workspace.state, item.host, item.session)
    if ended:  # A fork may have added nothing of its own.
        checkpoint.save(workspace, known or session, past=True)
    sessions.add_past(workspace.state, session)


def _is_recorded(workspace: Workspace, item: TranscriptFile, held: Conversation | None) -> bool:
    """Whether the session is recorded up to its last stored entry."""
    session = sessions.find(workspace.state, item.host, item.session)
    if not (held and session):
        return False
    return session.seen >= activity.first_and_last(workspace.state, held.id)[1]


def _unread(workspace: Workspace) -> list[str]:
    return marks.get(workspace.state, f"unread transcripts {workspace.project.id}") or []


def _set_unread(workspace: Workspace, item: TranscriptFile, *, is_unread: bool) -> None:
    """Adds the transcript to those that `status` warns of, or takes it out."""
    path, unread = str(item.file), _unread(workspace)
    if is_unread != (path in unread):
        changed = [*unread, path] if is_unread else [other for other in unread if other != path]
        marks.put(workspace.state, f"unread transcripts {workspace.project.id}", changed)
