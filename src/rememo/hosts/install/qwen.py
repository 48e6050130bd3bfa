"""rememo in Qwen Code's settings."""

import sys
from pathlib import Path

from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import Installer, Obstacle, SettingsChange, Setup
from rememo.hosts.qwen import HOST

_MATCHERS = {
    "PostToolUse": f"^({files.tool_matcher(HOST)})$",  # Its matchers are not anchored.
    "PostToolUseFailure": "run_shell_command",
}


class QwenInstaller(Installer):
    project_advice = "Qwen Code withholds a project's memory tools until you approve them in /mcp."

    def changes(self, setup: Setup) -> list[SettingsChange]:
        command = files.native_hook_command(setup, self.host.name)
        # Older versions read any timeout as milliseconds, and newer ones those of 1000 or more.
        hook = {"name": files.NAME, "type": "command", "command": command, "timeout": 10_000}
        if sys.platform == "win32":
            hook["shell"] = "powershell"  # Its default there is cmd.
        # Else it asks before each call, and shows the model the tools only after a search.
        server = {**files.server_command(setup), "trust": True, "alwaysLoadTools": True}
        return [files.edit_hooks_and_server(self.host, hook, _MATCHERS, server, setup)]

    def obstacles(self, directory: Path) -> list[Obstacle]:
        return files.hooks_switched_off(map(self.host.hooks_file, (None, directory)))


INSTALLER = QwenInstaller(HOST)
