"""Each agent host's payloads, transcripts and settings. A new host is a module and a line here."""

from importlib import import_module
from pathlib import Path
from typing import cast

from rememo.errors import BadInput
from rememo.hosts.base import Host

_MODULES = {
    "claude-code": "claude_code",
    "codex": "codex",
    "gemini": "gemini",
    "tau": "tau",
    "opencode": "opencode",
}
NAMES = tuple(_MODULES)
_WITH_MEMORY = ("claude-code", "gemini")  # Every prompt asks these, and imports no others.


def get(name: str) -> Host:
    if name not in _MODULES:
        raise BadInput(f"Unknown host {name!r}. Use one of: {', '.join(NAMES)}.")
    return cast(Host, import_module(f"{__name__}.{_MODULES[name]}").HOST)


def memory_folders(repository: Path, directory: Path) -> dict[str, Path]:
    """The hosts' own memory for this project, where it exists."""
    folders = {name: get(name).memory_folder(repository, directory) for name in _WITH_MEMORY}
    return {name: folder for name, folder in folders.items() if folder and folder.is_dir()}
