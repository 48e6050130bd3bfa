"""rememo in Claude Code's settings."""

import os
import shlex
import sys
from pathlib import Path

from rememo.core.format.json_values import Json, value_at
from rememo.hosts.claude_code import HOST
from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import PLUGIN, Installer, Obstacle, SettingsChange, Setup

MATCHERS = {
    "PostToolUse": files.tool_matcher(HOST),
    "PostToolUseFailure": "|".join(HOST.shell_tools),
}
_CALL = ("agent_id", "tool_name", "tool_input")
# The events that the server answers, with the fields that each needs. A missing one is empty.
_SERVED = {
    "UserPromptSubmit": ("agent_id", "prompt"),
    "PreToolUse": (*_CALL, "tool_use_id"),
    "PostToolUse": _CALL,
    "PostToolUseFailure": (*_CALL, "error"),
}
_FIRST_WITH_MCP_TOOL_HOOKS, _FIRST_WITH_ARGS = (2, 1, 118), (2, 1, 139)


class ClaudeCodeInstaller(Installer):
    def has_plugin(self) -> bool:
        settings = files.read_json(self.host.hooks_file(None))
        return bool(value_at(settings, "enabledPlugins", PLUGIN))

    def obstacles(self, directory: Path) -> list[Obstacle]:
        found = files.hooks_switched_off(HOST.settings_files(directory))
        projects = files.read_json(_users_file()).get("projects")
        for folder in (directory, *directory.parents):
            if project := value_at(projects, folder.as_posix()):
                disabled = value_at(project, "disabledMcpServers") or ()
                if any(name.rpartition(":")[2] == files.NAME for name in disabled):
                    found.append(Obstacle(files.SERVER_IS_OFF, "Enable it in Claude Code's /mcp."))
                break
        return found

    def changes(self, setup: Setup) -> list[SettingsChange]:
        settings = self.host.hooks_file(setup.project)
        server = {"type": "stdio", **files.server_command(setup), "alwaysLoad": True}
        hooks = {} if setup.remove else self._hooks(setup)

        def edit_settings(document: Json) -> None:
            files.set_hooks(document, hooks, setup, MATCHERS)
            files.set_member(document, ("permissions", "allow"), "mcp__rememo", setup)

        return [
            files.edit_json(settings, edit_settings),
            files.edit_servers_file(setup.project / ".mcp.json", server, setup)
            if setup.project
            else files.edit_servers(_users_file(), server, setup),
        ]

    def _hooks(self, setup: Setup) -> dict[str, Json]:
        """The hooks for this version of Claude Code. A project gets plain commands.

        Its server runs only once the user has approved it. And Copilot CLI reads the same file, and
        drops all the settings if one hook is an `mcp_tool`.
        """
        program, args = setup.launcher[0], [*setup.launcher[1:], "hook", HOST.name]
        command: Json = {"command": files.hook_command(setup, HOST.name)}
        # Without Git Bash, Windows runs a command line in PowerShell, which quotes differently.
        # Only there is `args` worth its risk: other hosts that load these hooks ignore it.
        is_plain = shlex.quote(Path(program).as_posix()) == Path(program).as_posix()
        if sys.platform == "win32" and not is_plain and not self.is_older_than(*_FIRST_WITH_ARGS):
            command = {"command": program, "args": args}
        is_cold = setup.command_hooks or setup.project is not None
        is_cold = is_cold or self.is_older_than(*_FIRST_WITH_MCP_TOOL_HOOKS)
        return hooks_for(HOST.name, command, "" if is_cold else files.NAME)


def hooks_for(host: str, command: Json, server: str) -> dict[str, Json]:
    """The hook for each event. With a `server`, the prompt and tool hooks go to it.

    Those keep their command: Claude Code ignores it, but `doctor` and older releases go by it.
    """
    hooks = {event: {"type": "command", **command, "timeout": 10} for event in HOST.moments}
    for event, fields in _SERVED.items() if server else ():
        hooks[event] |= files.served_hook(host, server, *fields)
    if not server and "args" not in command:
        # Copilot CLI loads these hooks too, and denies a call if the hook before it fails.
        hooks["PreToolUse"]["command"] += "; exit 0"
    if server:  # Only the output of a command: after a read, the response is the whole file.
        hooks["PostToolUse"]["input"]["tool_response"] = {
            stream: f"${{tool_response.{stream}}}" for stream in ("stdout", "stderr")
        }
    return hooks


def _users_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"


INSTALLER = ClaudeCodeInstaller(HOST)
