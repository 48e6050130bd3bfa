"""rememo in Gemini CLI's settings."""

import os
from pathlib import Path

from rememo.core.format.json_values import value_at
from rememo.hosts.gemini import HOST
from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import Installer, Obstacle, SettingsChange, Setup

# PreCompress also fires as `auto` before every request, whether or not anything is compressed.
_MATCHERS = {"PreCompress": "manual"}


class GeminiInstaller(Installer):
    def changes(self, setup: Setup) -> list[SettingsChange]:
        # Any exit status above 1, as from a rememo that has been removed, blocks the prompt.
        command = f"{files.native_hook_command(setup, self.host.name)}; exit 0"
        hook = {"name": files.NAME, "type": "command", "command": command, "timeout": 10_000}
        server = {**files.server_command(setup), "trust": True}  # Else headless runs hide it.
        return [files.edit_hooks_and_server(self.host, hook, _MATCHERS, server, setup)]

    def obstacles(self, directory: Path) -> list[Obstacle]:
        found = []
        for path in (self.host.hooks_file(None), self.host.hooks_file(directory)):
            switches = files.read_json(path).get("hooksConfig")
            disabled = value_at(switches, "disabled") or ()
            if value_at(switches, "enabled") is False or files.NAME in disabled:
                found.append(Obstacle("The hooks are switched off.", f"See hooksConfig in {path}."))
        if self._is_sandboxed(directory):
            fix = "Run it without --sandbox, tools.sandbox and GEMINI_SANDBOX."
            found.append(Obstacle("In its sandbox, the hooks cannot save anything.", fix))
        if not self._trusts(directory):
            fix = "Start `gemini` here and trust the folder."
            found.append(Obstacle("Gemini CLI does not trust this folder yet.", fix))
        return found

    def _is_sandboxed(self, directory: Path) -> bool:
        if variable := os.environ.get("GEMINI_SANDBOX"):
            return variable.lower() not in ("0", "false")
        settings = map(files.read_json, map(self.host.hooks_file, (directory, None)))
        stated = (value_at(document, "tools", "sandbox") for document in settings)
        sandbox = next((value for value in stated if value is not None), None)
        return bool(sandbox.get("enabled") if isinstance(sandbox, dict) else sandbox)

    def _trusts(self, directory: Path) -> bool:
        settings = files.read_json(self.host.hooks_file(None))
        asks = value_at(settings, "security", "folderTrust", "enabled")
        if asks is False or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return True
        rules = {
            Path(path).parent if level == "TRUST_PARENT" else Path(path): level != "DO_NOT_TRUST"
            for path, level in files.read_json(self.host.folder() / "trustedFolders.json").items()
        }
        return next((rules[f] for f in (directory, *directory.parents) if f in rules), False)


INSTALLER = GeminiInstaller(HOST)
