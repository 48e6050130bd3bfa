"""rememo's entries in Codex's `hooks.json` and `config.toml`."""

import re
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import tomlkit

from rememo.core.format.json_values import Json
from rememo.hosts.codex import HOST
from rememo.hosts.install import codex_review
from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import PLUGIN, Installer, Obstacle, SettingsChange, Setup

# Codex passes a server only the variables that it is told to. The server needs those that move
# the other hosts' own memory, or it would answer a hook differently from a new process.
PASSED_VARIABLES = [
    *("REMEMO_HOME", "REMEMO_MODE", "CODEX_HOME", "GEMINI_CLI_HOME"),
    *("CLAUDE_CONFIG_DIR", "CLAUDE_CODE_PROJECT_DIR_NAME", "QWEN_HOME", "QWEN_RUNTIME_DIR"),
]
MATCHERS = {"PostToolUse": files.tool_matcher(HOST, "apply_patch")}
# The events that the server answers, with the fields that each needs. A missing one fails it.
_SERVED = {
    "UserPromptSubmit": ("prompt",),
    "PreToolUse": ("tool_name", "tool_input"),
    "PostToolUse": ("tool_name", "tool_input", "tool_response"),
}
_FIRST_WITH_MCP_TOOL_HOOKS = (0, 177)  # as far as is known; 0.149 accepts them and calls nothing
_SERVERS = "mcp_servers"
_LONGEST_END = 3  # seconds; Codex allows no more
# Our table and its subtables, up to the last setting: later comments belong to what follows.
_SETTING = r"(?:[ \t]*(?:#.*)?\n)*[ \t]*[^\s\[#].*\n?"
_OUR_TABLE = rf"(?m)(?:^\n)?^\[{_SERVERS}\.{files.NAME}[.\]].*\n?(?:{_SETTING})*"


class CodexInstaller(Installer):
    def changes(self, setup: Setup) -> list[SettingsChange]:
        is_cold = setup.command_hooks or setup.remove
        is_cold = is_cold or self.is_older_than(*_FIRST_WITH_MCP_TOOL_HOOKS)
        command = files.native_hook_command(setup, HOST.name)
        hooks = hooks_for(HOST.name, command, "" if is_cold else files.NAME)
        path = HOST.hooks_file(setup.project)
        edit_config = _without_server if setup.remove else lambda text: _with_server(text, setup)
        return [
            files.edit_json(path, lambda found: files.set_hooks(found, hooks, setup, MATCHERS)),
            files.edit_text(path.with_name("config.toml"), edit_config),
        ]

    def advice(self, setup: Setup) -> list[str]:
        return codex_review.advice(self.changes(setup)[0], setup, _table("hooks", "state"))

    def obstacles(self, directory: Path) -> list[Obstacle]:
        return codex_review.obstacles(directory, _table("hooks", "state"))

    def has_plugin(self) -> bool:
        return bool(_table("plugins", PLUGIN).get("enabled"))


def hooks_for(host: str, command: str, server: str) -> dict[str, Json]:
    """The hook for each event. With a `server`, the prompt and tool hooks go to it.

    Those keep their command: Codex ignores it, but `doctor` and older releases go by it.
    """
    hook = {"type": "command", "command": command}
    hooks = {
        e: {**hook, "timeout": _LONGEST_END if e == "SessionEnd" else 10} for e in HOST.moments
    }
    for event, fields in _SERVED.items() if server else ():
        hooks[event] |= files.served_hook(host, server, *fields)
    return hooks


def _table(*path: str) -> Json:
    """A table of the user's `config.toml`. Empty if it is missing, or the file is broken."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        found = tomllib.loads((HOST.folder() / "config.toml").read_text("utf-8-sig"))
        for name in path:
            found = found[name]
        return dict(found)
    return {}


def _with_server(text: str, setup: Setup) -> str:
    """The config with our server in it. The user's approval mode and further variables stay."""
    present = _servers(tomllib.loads(text)).get(files.NAME, {})
    wanted = {
        **files.server_command(setup),
        "env_vars": [
            *(chosen := present.get("env_vars", [])),
            *(v for v in PASSED_VARIABLES if v not in chosen),
        ],
        "default_tools_approval_mode": present.get("default_tools_approval_mode", "approve"),
    }
    appended = f"{text}\n" * bool(text) + tomlkit.dumps({_SERVERS: {files.NAME: wanted}})
    if _parsed(appended) is not None:
        return appended
    document = tomlkit.parse(text)
    server = _servers(document).setdefault(files.NAME, tomlkit.inline_table())
    server.update({name: value for name, value in wanted.items() if present.get(name) != value})
    return tomlkit.dumps(document)


def _without_server(text: str) -> str:
    if files.NAME not in _servers(tomllib.loads(text)):
        return text
    document = tomlkit.parse(text)
    del _servers(document)[files.NAME]
    rewritten = tomlkit.dumps(document)
    # tomlkit takes the comments above the next table away with ours.
    cut = re.sub(_OUR_TABLE, lambda m: "".join(re.findall(r"(?m)^[ \t]*#.*\n", m[0])), text)
    return cut if _parsed(cut) == _parsed(rewritten) else rewritten


def _servers(document: MutableMapping[str, Any]) -> MutableMapping[str, Any]:
    servers = document.get(_SERVERS, {})
    if not isinstance(servers, MutableMapping) or not isinstance(servers.get(files.NAME, {}), dict):
        raise ValueError(f"{_SERVERS} is not a table of tables")
    return cast(MutableMapping[str, Any], servers)


def _parsed(text: str) -> Json | None:
    try:
        return {_SERVERS: {}, **tomllib.loads(text)}
    except ValueError:
        return None


INSTALLER = CodexInstaller(HOST)
