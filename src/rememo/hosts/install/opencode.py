"""rememo in OpenCode's settings."""

from rememo.core.format.json_values import value_at
from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import Installer, SettingsChange, Setup
from rememo.hosts.opencode import HOST

_PLUGIN = ("client.js", "opencode_plugin.js")


class OpenCodeInstaller(Installer):
    def changes(self, setup: Setup) -> list[SettingsChange]:
        server = {"type": "local", "command": [*setup.launcher, "mcp"]}
        # OpenCode merges both files. Ours goes where it already is, else into one that exists.
        paths = [(setup.project or self.host.folder()) / f"opencode.{e}" for e in ("json", "jsonc")]
        holders = [p for p in paths if value_at(files.read_json(p), "mcp", files.NAME)]
        chosen = holders or [path for path in paths if path.exists()][:1] or paths[:1]
        return [
            files.own_file(self.host.hooks_file(setup.project), _PLUGIN, setup),
            *(files.edit_servers(path, server, setup, table="mcp") for path in chosen),
        ]


INSTALLER = OpenCodeInstaller(HOST)
