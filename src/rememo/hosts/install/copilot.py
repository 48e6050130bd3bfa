"""rememo in Copilot's settings."""

import json
import shlex
from pathlib import Path
from shutil import which

from rememo.core.format.json_values import Json, text_in
from rememo.hosts.copilot import HOST
from rememo.hosts.install import settings_files as files
from rememo.hosts.install import written
from rememo.hosts.install.base import Installer, Obstacle, SettingsChange, Setup

_MATCHERS = {"PostToolUse": files.tool_matcher(HOST)}

_SERVER_IS_HIDDEN = Obstacle(
    "Copilot reads .mcp.json in place of .github/mcp.json, so it gets no memory tools here.",
    "Copy the entry `rememo` into .mcp.json, or install for the user instead.",
)


class CopilotInstaller(Installer):
    project_advice = "Copilot loads these files once you trust the folder."

    def is_present(self) -> bool:
        """Goes by the CLI's folder or VS Code's: other programs are named `copilot`."""
        return self.host.folder().is_dir() or any(Path.home().glob(".vscode*/extensions"))

    def changes(self, setup: Setup) -> list[SettingsChange]:
        # A PreToolUse hook that fails, as a rememo that has been removed does, denies the call.
        command = f"{files.native_hook_command(setup, self.host.name)}; exit 0"
        hook = {"type": "command", "command": command, "timeout": 10}
        server = {"type": "stdio", **files.server_command(setup), "tools": ["*"]}
        return [
            files.edit_flat_hooks(self.host, hook, _MATCHERS, setup),
            self._edit_servers(server, setup),
        ]

    def _edit_servers(self, server: Json, setup: Setup) -> SettingsChange:
        if not setup.project:
            return files.edit_servers_file(self.host.folder() / "mcp-config.json", server, setup)
        path = setup.project / ".github" / "mcp.json"
        # This file may have its servers at the top, where an `mcpServers` would hide them all.
        listed = files.read_json(path)
        has_servers = any(text_in(it, "command") or text_in(it, "url") for it in listed.values())
        if has_servers and "mcpServers" not in listed:
            return files.edit_json(path, lambda servers: files.set_server(servers, server, setup))
        return files.edit_servers_file(path, server, setup)

    def advice(self, setup: Setup) -> list[str]:
        advice = super().advice(setup)
        if setup.project and not setup.remove and _hides_our_server(setup.project):
            advice.append(" ".join(_SERVER_IS_HIDDEN))
        if which("code") and not setup.remove:
            server = json.dumps({"name": files.NAME, **files.server_command(setup)})
            advice.append(f"For the tools in VS Code, run: code --add-mcp {shlex.quote(server)}")
        return advice

    def obstacles(self, directory: Path) -> list[Obstacle]:
        settings = [
            self.host.folder() / "settings.json",
            *map(self.host.hooks_file, (None, directory)),
        ]
        settings += [directory / ".github/copilot" / f"settings{s}.json" for s in ("", ".local")]
        is_hidden = self.host.has_hooks(directory) and _hides_our_server(directory)
        return files.hooks_switched_off(settings) + ([_SERVER_IS_HIDDEN] if is_hidden else [])


def _hides_our_server(project: Path) -> bool:
    path = project / ".mcp.json"
    return path.is_file() and not written.read(HOST, [path.read_bytes()]).server


INSTALLER = CopilotInstaller(HOST)
