"""rememo in pi's settings."""

from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import Installer, SettingsChange, Setup
from rememo.hosts.pi import HOST

_EXTENSION = ("client.js", "pi_extension.js")


class PiInstaller(Installer):
    project_advice = "pi loads these files once you trust the folder."

    def is_present(self) -> bool:
        return self.host.folder().is_dir()  # Other programs are named `pi` too.

    def changes(self, setup: Setup) -> list[SettingsChange]:
        # By default the model could reach the tools only from a script.
        server = {**files.server_command(setup), "exposure": "direct"}
        extension = self.host.hooks_file(setup.project)
        servers = extension.parent.with_name("mcp.json")
        return [
            files.own_file(extension, _EXTENSION, setup),
            files.edit_servers_file(servers, server, setup),
        ]


INSTALLER = PiInstaller(HOST)
