"""rememo in Copilot's settings."""

import json
import shlex
from pathlib import Path
from shutil import which

from rememo.hosts.copilot import HOST
from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import FileChange, Installer, Obstacle, Setup

_MATCHERS = {"PreToolUse": "rememo-.*", "PostToolUse": files.tool_matcher(HOST)}


class CopilotInstaller(Installer):
    project_advice = "Copilot loads these files once you trust the folder."

    def is_present(self) -> bool:
        """Goes by the CLI's folder or VS Code's extension: other programs are named `copilot`."""
        return self.host.folder().is_dir() or any(
            Path.home().glob(".vscode*/extensions/github.copilot-chat-*")
        )

    def changes(self, setup: Setup) -> list[FileChange]:
        # A PreToolUse hook that fails, as a rememo that has been removed does, denies the call.
        command = f"{files.native_hook_command(setup, self.host.name)}; exit 0"
        hook = {"type": "command", "command": command, "timeout": 10}
        server = {"type": "stdio", **files.server_command(setup), "tools": ["*"]}
        users = self.host.folder() / "mcp-config.json"
        servers = setup.project / ".github" / "mcp.json" if setup.project else users
        return [
            files.edit_flat_hooks(self.host, hook, _MATCHERS, setup),
            files.edit_servers(servers, server, setup),
        ]

    def advice(self, setup: Setup) -> list[str]:
        advice = super().advice(setup)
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
        return files.hooks_switched_off(settings)


INSTALLER = CopilotInstaller(HOST)
