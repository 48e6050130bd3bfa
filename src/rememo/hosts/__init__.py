"""Each agent host's events, transcripts and settings. docs/architecture.md says how to add one."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from rememo.errors import BadInput
from rememo.hosts.base import Host

if TYPE_CHECKING:
    from rememo.hosts.install.base import Installer
    from rememo.hosts.transcripts.base import Reader

NAMES = ("claude-code", "codex", "copilot", "cursor", "gemini", "opencode", "pi", "qwen", "tau")
_WITH_MEMORY = ("claude-code", "gemini", "qwen")  # Every prompt asks these, and imports no others.


def get(name: str) -> Host:
    return cast(Host, _module(name).HOST)


def reader(name: str) -> "Reader":
    return cast("Reader", _module(name, "transcripts").READER)


def installer(name: str) -> "Installer":
    return cast("Installer", _module(name, "install").INSTALLER)


def is_connected(name: str, worktree: Path) -> bool:
    """Whether the host has rememo's hooks: from the user's settings, the project's or a plugin."""
    return any(map(get(name).has_hooks, (None, worktree))) or installer(name).has_plugin()


def _module(name: str, *package: str) -> ModuleType:
    if name not in NAMES:
        raise BadInput(f"Unknown host {name!r}. Use one of: {', '.join(NAMES)}.")
    return import_module(".".join([__name__, *package, name.replace("-", "_")]))


def memory_folders(repository: Path, directory: Path) -> dict[str, Path]:
    """The hosts' own memory for this project, where it exists."""
    folders = {name: get(name).memory_folder(repository, directory) for name in _WITH_MEMORY}
    return {name: folder for name, folder in folders.items() if folder and folder.is_dir()}
