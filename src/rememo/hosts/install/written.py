"""Reads back how a host's files start rememo, whichever release wrote them."""

import json
import re
import sys
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from rememo.core.format import jsonc
from rememo.core.format.json_values import Json, objects_in, text_in, value_at
from rememo.hosts.base import OWN_FILE, Host
from rememo.hosts.install.settings_files import NAME, is_our_hook

Command = tuple[str, ...]
_SERVER_PATHS = (("mcpServers", NAME), ("mcp_servers", NAME), ("mcp", NAME), (NAME,))
_LAUNCHER = r"(?:LAUNCHER|ARGS\]) = (\[.*\])"  # in a bridge


class InstalledCommands(NamedTuple):
    hooks: dict[str, Command]  # by event; empty for a hook that only names the server
    server: Command
    is_server_off: bool
    asks_server: bool  # some hooks go to the server


def read(host: Host, files: Iterable[bytes | None]) -> InstalledCommands:
    hooks: dict[str, Command] = {}
    server: Json = {}
    asks_server = False
    for text in (data.decode("utf-8-sig", errors="replace") for data in files if data):
        if OWN_FILE in text and (launcher := re.search(_LAUNCHER, text)):
            hooks |= dict.fromkeys(host.moments, (*json.loads(launcher[1]), "hook", host.name))
            continue
        document = _parsed(text)
        for event, hook in _our_hooks(document):
            hooks[event] = _hook_command(hook)
            asks_server |= hook.get("type") == "mcp_tool"
        entries = objects_in([value_at(document, *path) for path in _SERVER_PATHS])
        server = next(iter(entries), server)
    is_off = server.get("enabled") is False or server.get("disabled") is True
    return InstalledCommands(hooks, _program(server), is_off, asks_server)


def _parsed(text: str) -> object:
    for parse in (jsonc.loads, tomllib.loads):
        with suppress(ValueError, RecursionError):
            return parse(text)
    return None


def _our_hooks(document: object) -> Iterator[tuple[str, Json]]:
    events = value_at(document, "hooks")
    for event, items in events.items() if isinstance(events, dict) else ():
        for item in objects_in(items):  # a group of hooks, or a hook
            yield from (
                (event, h) for h in [item, *objects_in(item.get("hooks"))] if is_our_hook(h)
            )


def _hook_command(hook: Json) -> Command:
    if "args" in hook:
        return _program(hook)
    is_windows = sys.platform == "win32"
    line = text_in(hook, "powershell" if is_windows else "bash") or text_in(hook, "command")
    shell = ("powershell", "-NoProfile", "-Command") if is_windows else ("/bin/sh", "-c")
    return (*shell, line) if line else ()


def _program(entry: Json) -> Command:
    command, args = entry.get("command") or [], entry.get("args")
    words = command if isinstance(command, list) else [command]
    return tuple(map(str, [*words, *(args if isinstance(args, list) else [])]))
