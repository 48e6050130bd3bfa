"""Merges rememo's entries into a host's settings, and takes them out again."""

import codecs
import copy
import json
import os
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rememo.core.format import jsonc
from rememo.core.format.json_values import Json, objects_in, text_in, value_at
from rememo.errors import BrokenFile
from rememo.hosts.base import HOOK_TOOL, OWN_FILE, Host, calls_our_hook
from rememo.hosts.install.base import Obstacle, SettingsChange, Setup

NAME = "rememo"
SERVER_IS_OFF = "Its MCP server is switched off, so the tools and any hooks sent there fail."
_BRIDGES = Path(__file__).with_name("bridges")
_FORM_KEYS = ("args", "server", "tool", "input")  # which only some forms of a hook have


def hook_command(setup: Setup, host: str) -> str:
    """The hook's command line for a POSIX shell, which Claude Code uses on Windows too."""
    program, *args = setup.launcher
    return shlex.join([Path(program).as_posix(), *args, "hook", host])


def native_hook_command(setup: Setup, host: str) -> str:
    """The hook's command line for a host that uses PowerShell on Windows."""
    if sys.platform != "win32":
        return hook_command(setup, host)
    program, *args = setup.launcher
    quoted = re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", program)  # PowerShell takes curly ones too.
    return " ".join([f"& '{quoted}'", *args, "hook", host])


def server_command(setup: Setup) -> Json:
    program, *args = setup.launcher
    return {"command": program, "args": [*args, "mcp"]}


def served_hook(host: str, server: str, *fields: str) -> Json:
    """A hook that the host sends to our MCP server, with these fields of its payload."""
    named = ("hook_event_name", "session_id", "cwd", "transcript_path", *fields)
    payload = {"host": host} | {name: f"${{{name}}}" for name in named}
    return {"type": "mcp_tool", "server": server, "tool": HOOK_TOOL, "input": payload}


def tool_matcher(host: Host, *others: str) -> str:
    """A pattern for the tools after which rememo may have something to say."""
    return "|".join([*host.file_tools, *host.shell_tools, *others])


def is_our_hook(hook: Json) -> bool:
    server = text_in(hook, "server").rpartition(":")[2]
    is_served = (server, hook.get("tool")) == (NAME, HOOK_TOOL)
    line = json.dumps({name: hook[name] for name in ("bash", "command", "args") if name in hook})
    return is_served or calls_our_hook(line)


def hooks_switched_off(paths: Iterable[Path]) -> list[Obstacle]:
    return [
        Obstacle("All hooks are switched off.", f"Remove disableAllHooks from {path}.")
        for path in paths
        if read_json(path).get("disableAllHooks")
    ]


def read_json(path: Path) -> Json:
    """A settings file, which may have comments. Empty if it is missing or broken."""
    try:
        document = jsonc.loads(path.read_text("utf-8-sig"))
    except (OSError, ValueError, RecursionError):
        return {}
    return document if isinstance(document, dict) else {}


def edit_text(path: Path, edit: Callable[[str], str]) -> SettingsChange:
    """The change that `edit` makes. The file keeps its line ends and its byte-order mark."""
    before = path.read_bytes() if os.path.exists(path) else None
    try:
        if b"\0" in (before or b""):
            raise ValueError("it is not UTF-8")
        raw = (before or b"").decode("utf-8-sig", errors="surrogateescape")
        newline = "\r\n" if raw.count("\r\n") == raw.count("\n") > 0 else "\n"
        text = raw.replace(newline, "\n")
        edited = edit(text)
    except (ValueError, RecursionError) as error:
        raise BrokenFile(f"{path} was left as it is: {error}. Fix it and try again.") from error
    if edited == text:
        return SettingsChange(path, before, before)
    mark = codecs.BOM_UTF8 if (before or b"").startswith(codecs.BOM_UTF8) else b""
    after = edited.replace("\n", newline).encode(errors="surrogateescape")
    return SettingsChange(path, before, mark + after)


def own_file(path: Path, parts: Sequence[str], setup: Setup) -> SettingsChange:
    """Writes or removes a program joined from files in `bridges/`, but never another's file."""
    before = path.read_bytes() if path.exists() else None
    if before and OWN_FILE.encode() not in before:
        if setup.remove:
            return SettingsChange(path, before, before)
        raise BrokenFile(f"{path} was not written by rememo. Move it away and try again.")
    source = "\n".join((_BRIDGES / part).read_text("utf-8") for part in parts)
    source = source.replace(json.dumps([NAME]), json.dumps(setup.launcher), 1)
    return SettingsChange(path, before, None if setup.remove else source.encode())


def edit_json(path: Path, edit: Callable[[Json], None]) -> SettingsChange:
    """The change that `edit` makes. Comments, layout and all other values stay as they are."""

    def edit_source(text: str) -> str:
        source = text + "{}\n" if jsonc.is_blank(text) else text
        original = _expect(jsonc.loads(source), dict, "the file")
        document = copy.deepcopy(original)
        edit(document)
        return text if document == original else jsonc.update(source, document)

    return edit_text(path, edit_source)


def edit_servers(
    path: Path, server: Json, setup: Setup, table: str = "mcpServers"
) -> SettingsChange:
    """Adds our MCP server to a table in a host's general settings, or removes it."""
    return edit_json(path, lambda document: _set_in_table(document, table, server, setup))


def edit_servers_file(path: Path, server: Json, setup: Setup) -> SettingsChange:
    """Adds our MCP server to a file that is only for servers, or removes it."""
    edit = partial(_set_in_table, table="mcpServers", server=server, setup=setup)
    return _edit_keeping({"mcpServers": {}}, path, edit)


def edit_hooks_and_server(
    host: Host, hook: Json, matchers: Mapping[str, str], server: Json, setup: Setup
) -> SettingsChange:
    """For Gemini CLI and Qwen Code, which keep hooks and servers in one file."""

    def edit(document: Json) -> None:
        set_hooks(document, dict.fromkeys(host.moments, hook), setup, matchers)
        _set_in_table(document, "mcpServers", server, setup)

    return edit_json(host.hooks_file(setup.project), edit)


def edit_flat_hooks(
    host: Host, hook: Json, matchers: Mapping[str, str], setup: Setup
) -> SettingsChange:
    """For Copilot and Cursor, whose hooks file has a `version` and a plain list for each event."""
    hooks = dict.fromkeys(host.moments, hook)
    edit = partial(set_hooks, hooks=hooks, setup=setup, matchers=matchers, flat=True)
    return _edit_keeping({"version": 1, "hooks": {}}, host.hooks_file(setup.project), edit)


def _edit_keeping(required: Json, path: Path, edit: Callable[[Json], None]) -> SettingsChange:
    """Edits a file that its host rejects without the `required` members.

    A file that is left with nothing else is deleted, unless it is a link.
    """

    def edit_and_complete(document: Json) -> None:
        edit(edited := copy.deepcopy(document))
        if edited != document:
            document.clear()
            document.update(required | edited)

    change = edit_json(path, edit_and_complete)
    with suppress(ValueError):  # Comments are the user's, and keep the file.
        is_spent = change.after != change.before and json.loads(change.after or b"") == required
        if is_spent and not path.is_symlink():
            return change._replace(after=None)
    return change


def set_hooks(
    document: Json,
    hooks: Mapping[str, Json],
    setup: Setup,
    matchers: Mapping[str, str],
    *,
    flat: bool = False,
) -> None:
    """Leaves one hook of ours for each event, in its old place if it has one; on removal, none.

    An event lists groups, each with a matcher and hooks; or, if `flat`, the hooks themselves.
    """
    if setup.remove and not _members(document, ("hooks",)):
        return
    events = _container(document, ("hooks",), dict)
    for event in [*events, *(name for name in hooks if name not in events)]:
        wanted = None if setup.remove else hooks.get(event)
        listed = events.setdefault(event, []) if wanted else events.get(event)
        only = {"matcher": matchers[event]} if event in matchers else {}
        groups = [{"hooks": listed}] if flat else objects_in(listed)
        ours = [
            (g, hook) for g in groups for hook in objects_in(g.get("hooks")) if is_our_hook(hook)
        ]
        # Hooks that share a group share its matcher, so ours leaves one with the wrong matcher.
        if wanted and ours and (flat or _can_match(ours[0][0], only)):
            group, hook = ours.pop(0)
            for name in set(_FORM_KEYS) - wanted.keys():
                hook.pop(name, None)
            hook.update(wanted)
            if not only:
                (hook if flat else group).pop("matcher", None)
            (hook if flat else group).update(only)
        elif wanted:
            item = {**only, **wanted} if flat else {**only, "hooks": [dict(wanted)]}
            _expect(listed, list, f"hooks.{event}").append(item)
        for group, hook in ours:
            group["hooks"].remove(hook)
            if not group["hooks"] and not flat:
                listed.remove(group)
        if ours and not listed:
            del events[event]
    _prune(document, ("hooks",))


def _can_match(group: Json, only: Json) -> bool:
    return len(group["hooks"]) == 1 or (group.get("matcher") or None) == only.get("matcher")


def set_member(document: Json, path: tuple[str, ...], member: str, setup: Setup) -> None:
    """Adds a member to the list at the path, or removes it."""
    if setup.remove and member not in _members(document, path):
        return
    members = _container(document, path, list)
    if setup.remove:
        members.remove(member)
    elif member not in members:
        members.append(member)
    _prune(document, path)


def set_server(servers: Json, server: Json, setup: Setup) -> None:
    """Adds or removes our entry among the servers. Fields that the user added to it stay."""
    if setup.remove:
        servers.pop(NAME, None)
    else:
        _expect(servers.setdefault(NAME, {}), dict, NAME).update(server)


def _set_in_table(document: Json, table: str, server: Json, setup: Setup) -> None:
    if not setup.remove or NAME in _members(document, (table,)):
        set_server(_container(document, (table,), dict), server, setup)
        _prune(document, (table,))


def _members(document: Json, path: tuple[str, ...]) -> Any:
    value = value_at(document, *path)
    return value if isinstance(value, dict | list) else ()


def _container(document: Json, path: tuple[str, ...], kind: type) -> Any:
    """The object or array at the path, which is created if it is missing."""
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
