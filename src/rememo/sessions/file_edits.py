"""Treats an agent's direct edit of a rule's file as if it had gone through rememo's tools.

A change to a note's file counts as the user's, unless a call that could have made it was under way.
Then the user's text is put back, and the change goes through the writer as the agent's.
"""

import os
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rememo.core import clock
from rememo.core.entries import Entry
from rememo.core.events import Actor, ToolUse
from rememo.core.format.keys import Key
from rememo.core.home import Home
from rememo.core.text import digest
from rememo.errors import RememoError
from rememo.store import refresh
from rememo.store.state import marks, versions
from rememo.store.workspace import Workspace

_SLACK = 2  # seconds, for coarse times of files and entries
_UNANNOUNCED_CALL = 10  # seconds that a call is taken to have run, if no hook saw it begin
_LONGEST_CALL = 3600  # seconds


class _SuspectCall(NamedTuple):
    files: set[Path]  # those in the home that it edits
    command: str  # with its folder, if either names the home
    since: float = 0
    until: float = float("inf")


def before_call(workspace: Workspace, tool: ToolUse) -> None:
    """Note the changes that are there already, and so are the user's."""
    if workspace.mode == "on" and (call := _call_of(workspace.home, tool)):
        for reached in _workspaces_reached(workspace, call):
            changes = _changed_outside(reached, time.time() - _UNANNOUNCED_CALL)
            users = [_digest_of_file(reached, key) for key in changes]
            marks.put(workspace.state, _mark_name(reached), [time.time(), users])


def after_call(workspace: Workspace, tool: ToolUse) -> list[str]:
    """Take over the call's edits of rules, and return what the agent is to be told."""
    if workspace.mode != "on" or not (call := _call_of(workspace.home, tool)):
        return []
    now = time.time()
    began = (marks.get(workspace.state, _mark_name(workspace)) or [0])[0]
    since = began if began > now - _LONGEST_CALL else now - _UNANNOUNCED_CALL
    return _take_over_edits(workspace, call._replace(since=since))


def after_recording(workspace: Workspace, agent: Actor, entries: list[Entry]) -> None:
    """Like `after_call`, for calls that no hook saw."""
    for call in _calls_among(entries, workspace.home, workspace.worktree):
        with closing(workspace.of_project(workspace.project.id, actor=agent)) as own:
            _take_over_edits(own, call)


def after_pause(host: str, directory: Path, entries: list[Entry]) -> None:
    """Like `after_recording`, for a paused turn. Its project is opened only for such a call."""
    for call in _calls_among(entries, Home(), directory):
        with closing(Workspace(directory, Actor(host, "agent"))) as workspace:
            workspace.settings.override("mode", "on")
            _take_over_edits(workspace, call)


def _calls_among(entries: list[Entry], home: Home, folder: Path) -> Iterator[_SuspectCall]:
    """Each is taken to have run between the entries around it."""
    times = [clock.to_epoch(clock.parse(entry.time) or clock.now()) for entry in entries]
    bounds = list(pairwise([(times or [0])[0] - _LONGEST_CALL, *times, float("inf")]))
    for entry, (since, _), (_, until) in zip(entries, bounds, bounds[1:], strict=False):
        files = (entry.text,) if entry.kind == "edit" else ()
        command = entry.text if entry.kind == "command" else ""
        tool = ToolUse(files, command, folder=str(folder), is_edit=bool(files))
        if call := _call_of(home, tool):
            yield call._replace(since=since, until=until)


def _call_of(home: Home, tool: ToolUse) -> _SuspectCall | None:
    """The call, if it may have changed a file in the home."""
    paths = (os.path.join(tool.folder, os.path.expanduser(file)) for file in tool.files)
    edited = (Path(os.path.realpath(path)) for path in paths) if tool.is_edit else ()
    files = {file for file in edited if file.is_relative_to(os.path.realpath(home.path))}
    command = tool.command and f"{tool.folder} {tool.command}".replace("\\", "/")
    names_home = f"/{home.path.name}" in command or "REMEMO_HOME" in command
    return _SuspectCall(files, command if names_home else "") if files or names_home else None


def _workspaces_reached(workspace: Workspace, call: _SuspectCall) -> Iterator[Workspace]:
    """The workspace, and one for each other project whose folder the call names."""
    yield workspace
    named = " ".join([call.command, *map(str, call.files)])
    for project in list(workspace.registry.projects.values()):
        if project.id != workspace.project.id and project.folder in named:
            with closing(workspace.of_project(project.id)) as other:
                other.settings.override("mode", "on")
                yield other


def _take_over_edits(workspace: Workspace, call: _SuspectCall) -> list[str]:
    told: list[str] = []
    for reached in _workspaces_reached(workspace, call):
        users = (marks.get(workspace.state, _mark_name(reached)) or [0, []])[1]
        with reached.locked():
            for key, old in _changed_outside(reached, call.since - _SLACK).items():
                is_users = _digest_of_file(reached, key) in users
                if not is_users and _may_have_changed(call, reached.files.path(key)):
                    told += _redo_as_agent(reached, key, old)
    return told


def _changed_outside(workspace: Workspace, since: float) -> dict[Key, bytes | None]:
    """The notes that were lately changed behind rememo's back, each with what its file held."""
    refresh.notes(workspace)
    owners = (workspace.project.id, "personal")
    changes = versions.changed_outside(workspace.state, owners, clock.from_epoch(since))
    return {Key.parse(key): old for key, old in changes if not key.startswith("team:")}


def _may_have_changed(call: _SuspectCall, path: Path) -> bool:
    if not (call.command or Path(os.path.realpath(path)) in call.files):
        return False
    changed = next(place for place in (path, *path.parents) if place.exists()).stat()
    # A file that is moved or copied into place may keep its old time of modification.
    when = max(changed.st_mtime, changed.st_ctime)
    return call.since - _SLACK <= when and (when <= call.until + _SLACK or not path.exists())


def _redo_as_agent(workspace: Workspace, key: Key, old: bytes | None) -> Iterable[str]:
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


def _digest_of_file(workspace: Workspace, key: Key) -> str:
    """A digest of the key and of what its file now holds."""
    stored = workspace.files.usable(str(key))
    return digest(f"{key} {stored.version if stored else ''}")


def _mark_name(workspace: Workspace) -> str:
    return f"hand edits {workspace.project.id}"
