"""Merges rememo's entries into a host's settings, and takes them out again."""

import copy
import json
import os
import re
import shlex
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from rememo.errors import BrokenFile
from rememo.hosts.base import FileChange, Json, Setup, objects_in, text_in
from rememo.text import decode

NAME = "rememo"


def hook_command(setup: Setup, host: str) -> str:
    """Hosts run hooks through a POSIX shell, on Windows too."""
    program, *args = setup.launcher
    return shlex.join([Path(program).as_posix(), *args, "hook", host])


def server_command(setup: Setup) -> Json:
    program, *args = setup.launcher
    return {"command": program, "args": [*args, "mcp"]}


def is_our_hook(hook: Json) -> bool:
    return re.search(rf"\b{NAME}(\.exe)?['\"]? hook ", text_in(hook, "command")) is not None


def edit_json(path: Path, edit: Callable[[Json], None]) -> FileChange:
    before = path.read_bytes() if os.path.exists(path) else None
    text = decode(before or b"")
    try:
        document = json.loads(text) if text.strip() else {}
        original = copy.deepcopy(_expect(document, dict, "the file"))
        edit(document)
    except ValueError as error:
        raise BrokenFile(f"{path} was left as it is: {error}. Fix it and try again.") from error
    if document == original:
        return FileChange(path, before, before)
    indent = re.search(r"^[ \t]+", text, re.M)
    after = json.dumps(document, indent=indent[0] if indent else 2, ensure_ascii=False) + "\n"
    return FileChange(path, before, after.encode(errors="backslashreplace"))


def set_hooks(document: Json, hooks: Mapping[str, Json], setup: Setup) -> None:
    """One hook of ours for each event. One that is already right keeps its place."""
    events = _container(document, ("hooks",), dict)
    for event in [*events, *(name for name in hooks if name not in events)]:
        wanted = None if setup.remove else hooks.get(event)
        groups = events.setdefault(event, [])
        ours = [
            (group, hook)
            for group in objects_in(groups)
            for hook in objects_in(group.get("hooks"))
            if is_our_hook(hook)
        ]
        if wanted and ours:
            ours.pop(0)[1].update(wanted)
        elif wanted:
            _expect(groups, list, f"hooks.{event}").append({"hooks": [dict(wanted)]})
        for group, hook in ours:
            group["hooks"].remove(hook)
            if not group["hooks"]:
                groups.remove(group)
        if not groups and (ours or event in hooks):
            del events[event]
    _prune(document, ("hooks",))


def set_entry(document: Json, path: tuple[str, ...], entry: Json, setup: Setup) -> None:
    """Our entry in a table of named things. Fields that the user added to it stay."""
    table = _container(document, path, dict)
    if setup.remove:
        table.pop(NAME, None)
    else:
        _expect(table.setdefault(NAME, {}), dict, NAME).update(entry)
    _prune(document, path)


def set_member(document: Json, path: tuple[str, ...], member: str, setup: Setup) -> None:
    members = _container(document, path, list)
    if setup.remove and member in members:
        members.remove(member)
    elif not setup.remove and member not in members:
        members.append(member)
    _prune(document, path)


def _container(document: Json, path: tuple[str, ...], kind: type) -> Any:
    for name in path[:-1]:
        document = _expect(document.setdefault(name, {}), dict, name)
    return _expect(document.setdefault(path[-1], kind()), kind, ".".join(path))


def _expect(value: Any, kind: type, name: str) -> Any:
    if not isinstance(value, kind):
        raise ValueError(f"{name} is not a JSON {'object' if kind is dict else 'array'}")
    return value


def _prune(document: Json, path: tuple[str, ...]) -> None:
    """Drop the containers along the path that are now empty."""
    if len(path) > 1:
        _prune(document[path[0]], path[1:])
    if not document[path[0]]:
        del document[path[0]]
