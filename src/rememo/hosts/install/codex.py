"""rememo in Codex's settings."""

from pathlib import Path

from rememo.hosts.codex import HOST
from rememo.hosts.install import codex_review, codex_settings
from rememo.hosts.install.base import PLUGIN, FileChange, Installer, Obstacle, Setup

_FIRST_WITH_MCP_TOOL_HOOKS = (0, 177)  # as far as is known; 0.149 accepts them and calls nothing


class CodexInstaller(Installer):
    def changes(self, setup: Setup) -> list[FileChange]:
        is_cold = setup.command_hooks or setup.remove
        is_cold = is_cold or self.is_older_than(*_FIRST_WITH_MCP_TOOL_HOOKS)
        return codex_settings.changes(setup._replace(command_hooks=is_cold))

    def advice(self, setup: Setup) -> list[str]:
        return codex_review.advice(self.changes(setup)[0], setup)

    def obstacles(self, directory: Path) -> list[Obstacle]:
        hooks_files = [self.host.hooks_file(None), self.host.hooks_file(directory)]
        return codex_review.obstacles(directory, hooks_files)

    def has_plugin(self) -> bool:
        return bool(codex_settings.table("plugins", PLUGIN).get("enabled"))


INSTALLER = CodexInstaller(HOST)
