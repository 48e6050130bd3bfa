"""rememo in Cursor's settings."""

from rememo.hosts.cursor import HOST
from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import Installer, SettingsChange, Setup

_MATCHERS = {"postToolUse": files.tool_matcher(HOST)}


class CursorInstaller(Installer):
    def changes(self, setup: Setup) -> list[SettingsChange]:
        hook = {"command": files.native_hook_command(setup, self.host.name), "timeout": 10}
        server = {"type": "stdio", **files.server_command(setup)}
        server["args"] += ["--directory", "${workspaceFolder}"]  # It starts in the home folder.
        servers = self.host.hooks_file(setup.project).with_name("mcp.json")
        return [
            files.edit_flat_hooks(self.host, hook, _MATCHERS, setup),
            files.edit_servers_file(servers, server, setup),
        ]


INSTALLER = CursorInstaller(HOST)
