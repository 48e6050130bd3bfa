"""rememo in Tau's settings."""

from rememo.hosts.install.base import Installer, SettingsChange, Setup
from rememo.hosts.install.settings_files import own_file
from rememo.hosts.tau import HOST


class TauInstaller(Installer):
    project_advice = "Tau loads it only with --project-extensions, once you trust the folder."

    def changes(self, setup: Setup) -> list[SettingsChange]:
        return [own_file(self.host.hooks_file(setup.project), ["tau_extension.py"], setup)]


INSTALLER = TauInstaller(HOST)
