"""Holds what an agent does to a rule's file with its own tools, as if it had used rememo's.

A change to a note's file counts as the user's, unless a call that could have made it was under way.
Then the user's text is put back, and the change goes through the writer as the agent's.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rememo.core import clock
from rememo.core.entries import Entry
from rememo.core.events import Actor, ToolUse
from rememo.core.format.keys import Key
from rememo.core.text import digest
from rememo.errors import RememoError
from rememo.store import refresh
from rememo.store.state import marks, versions
from rememo.store.workspace import Workspace

_SLACK = 2  # seconds, for coarse times of files and entries
_UNANNOUNCED_CALL, _LONGEST_CALL = 10, 3600  # seconds


class _Call(NamedTuple):
    files: set[Path]  # those in the home that it edits
    command: str  # with its folder, if either names the home
    since: float = 0
    until: float = float("inf")


def before_call(workspace: Workspace, tool: ToolUse) -> None:
    """Note the changes that are there already, and so are the user's."""
    if call := _call_of(workspace, tool):
        for reached in _reached(workspace, call):
            changes = _changes(reached, time.time() - _UNANNOUNCED_CALL)
            users = [_version(reached, key) for key in changes]
            marks.put(workspace.state, _mark(reached), [time.time(), users])


def after_call(workspace: Workspace, tool: ToolUse) -> list[str]:
    """Returns what the agent is to be told."""
    if not (call := _call_of(workspace, tool)):
        return []
    now = time.time()
    began = (marks.get(workspace.state, _mark(workspace)) or [0])[0]
    since = began if began > now - _LONGEST_CALL else now - _UNANNOUNCED_CALL
    return _hold(workspace, call._replace(since=since))


def in_transcript(workspace: Workspace, agent: Actor, entries: list[Entry]) -> None:
    """Hold the edits that no hook has seen. Each was made between the entries around it."""
    times = [datetime.fromisoformat(entry.time).timestamp() for entry in entries]
    bounds = list(pairwise([(times or [0])[0] - _LONGEST_CALL, *times, float("inf")]))
    for entry, (since, _), (_, until) in zip(entries, bounds, bounds[1:], strict=False):
        files = (entry.text,) if entry.kind == "edit" else ()
        command = entry.text if entry.kind == "command" else ""
        tool = ToolUse(files, command, folder=str(workspace.worktree), is_edit=bool(files))
        if call := _call_of(workspace, tool):
            with closing(workspace.of_project(workspace.project.id, actor=agent)) as own:
                _hold(own, call._replace(since=since, until=until))


def _call_of(workspace: Workspace, tool: ToolUse) -> _Call | None:
    """None for a call that cannot have reached the home."""
    home = workspace.home.path
    paths = (os.path.join(tool.folder, os.path.expanduser(file)) for file in tool.files)
    edited = (Path(os.path.realpath(path)) for path in paths) if tool.is_edit else ()
    files = {file for file in edited if file.is_relative_to(os.path.realpath(home))}
    command = tool.command and f"{tool.folder} {tool.command}".replace("\\", "/")
    names_home = f"/{home.name}" in command or "REMEMO_HOME" in command
    is_suspect = (files or names_home) and workspace.mode == "on"
    return _Call(files, command if names_home else "") if is_suspect else None


def _reached(workspace: Workspace, call: _Call) -> Iterator[Workspace]:
    """The workspace, and one for each other project whose folder the call names."""
    yield workspace
    named = " ".join([call.command, *map(str, call.files)])
    for project in list(workspace.registry.projects.values()):
        if project.id != workspace.project.id and project.folder in named:
            with closing(workspace.of_project(project.id)) as other:
                yield other


def _hold(workspace: Workspace, call: _Call) -> list[str]:
    told: list[str] = []
    for reached in _reached(workspace, call):
        users = (marks.get(workspace.state, _mark(reached)) or [0, []])[1]
        with reached.locked():
            for key, old in _changes(reached, call.since - _SLACK).items():
                is_users = _version(reached, key) in users
                if not is_users and _may_have_changed(call, reached.files.path(key)):
                    told += _redo(reached, key, old)
    return told


def _changes(workspace: Workspace, since: float) -> dict[Key, bytes | None]:
    """The notes that were lately changed behind rememo's back, each with what its file held."""
    refresh.notes(workspace)
    owners = (workspace.project.id, "personal")
    changes = versions.changed_outside(workspace.state, owners, clock.from_epoch(since))
    return {Key.parse(key): old for key, old in changes if not key.startswith("team:")}


def _may_have_changed(call: _Call, path: Path) -> bool:
    if not (call.command or Path(os.path.realpath(path)) in call.files):
        return False
    changed = next(place for place in (path, *path.parents) if place.exists()).stat()
    # A file that is moved or copied into place may keep its old time of modification.
    when = max(changed.st_mtime, changed.st_ctime)
    return call.since - _SLACK <= when and (when <= call.until + _SLACK or not path.exists())


def _redo(workspace: Workspace, key: Key, old: bytes | None) -> Iterable[str]:
    """Undo a change that bears on the user's rules, and make it again with an agent's rights."""
    from rememo.core.format.note import Note
    from rememo.store.files import rules

    stored, writer = workspace.files.usable(str(key)), workspace.writer
    new = stored.note if stored else None
    edit = rules.Edit(key, None if old is None else Note.parse(old), new)
    if not rules.bears_on_rules(workspace.files, workspace.index, edit):
        return []
    try:
        writer.undo(key, old)
        if not new:
            writer.remove(key, "forget")
        elif new.problem:
            return [f"Your edit of {key} was undone: {new.problem}."]
        else:
            writer.change(key, lambda _: new, "edit")
    except RememoError as refusal:
        return [f"Your edit of the file of {key} was undone. {refusal}"]
    return [f"What you added to {key} is no instruction until the user accepts it in review."]


def _version(workspace: Workspace, key: Key) -> str:
    """A digest of the key and of what its file now holds."""
    stored = workspace.files.usable(str(key))
    return digest(f"{key} {stored.version if stored else ''}")


def _mark(workspace: Workspace) -> str:
    return f"hand edits {workspace.project.id}"
