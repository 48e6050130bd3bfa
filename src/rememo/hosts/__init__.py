"""Each agent host's events, transcripts and settings. docs/architecture.md says how to add one."""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, cast

from rememo.core.environment import variables
from rememo.core.format.json_values import Json, text_in
from rememo.errors import BadInput
from rememo.hosts.base import Host

if TYPE_CHECKING:
    from rememo.hosts.install.base import Installer
    from rememo.hosts.transcripts.base import Reader

_MODULES = {
    "claude-code": "claude_code",
    "codex": "codex",
    "copilot": "copilot",
    "cursor": "cursor",
    "gemini": "gemini",
    "opencode": "opencode",
    "pi": "pi",
    "qwen": "qwen",
    "tau": "tau",
}
NAMES = tuple(_MODULES)
_WITH_MEMORY = ("claude-code", "gemini", "qwen")  # Every prompt asks these, and imports no others.
# What a host sets for its hooks. Qwen Code sets Gemini CLI's too, so it comes first.
_HOOK_VARIABLES = {
    "COPILOT_PROJECT_DIR": "copilot",
    "QWEN_PROJECT_DIR": "qwen",
    "GEMINI_PROJECT_DIR": "gemini",
}
_OF_UNKNOWN_HOSTS = ("DEVIN_PROJECT_DIR", "FACTORY_PROJECT_DIR")  # Devin CLI's and Droid's


def get(name: str) -> Host:
    return cast(Host, _module(name).HOST)


def reader(name: str) -> "Reader":
    return cast("Reader", _module(name, "transcripts").READER)


def installer(name: str) -> "Installer":
    return cast("Installer", _module(name, "install").INSTALLER)


def is_connected(name: str, worktree: Path) -> bool:
    """Whether the host has rememo's hooks: from the user's settings, the project's or a plugin."""
    return any(map(get(name).has_hooks, (None, worktree))) or installer(name).has_plugin()


def caller(named: Host, payload: Json) -> Host | None:
    """The host that fired a hook written for `named`, since others load Claude Code's hooks too.

    None if rememo does not know that host, or if hooks of ours in it answer the same event.
    """
    if named.name != "claude-code":
        return named
    if not (name := _borrower(payload)):
        return None if _is_from_unknown_host(named, payload) else named
    host = get(name)
    event = host.event(payload)
    folder = Path(event.directory if event else ".").absolute()
    return None if any(map(host.has_hooks, (None, folder, *folder.parents))) else host


def is_from_cursor(payload: Json) -> bool:
    return "cursor_version" in payload or "workspace_roots" in payload


def _borrower(payload: Json) -> str:
    """The name of the host that fired a hook of Claude Code's; empty for Claude Code itself.

    Variables alone cannot tell, as an agent passes its own on to one that it starts.
    """
    if is_from_cursor(payload):
        return "cursor"
    if "timestamp" not in payload:
        return ""
    if name := next((n for variable, n in _HOOK_VARIABLES.items() if variable in variables()), ""):
        return name
    in_vs_code = "copilot-chat" in str(payload.get("transcript_path"))
    return "copilot" if in_vs_code or "CLAUDE_PROJECT_DIR" not in variables() else ""


def _is_from_unknown_host(named: Host, payload: Json) -> bool:
    """The transcript's place tells a Claude Code that has only inherited such a variable."""
    if not any(variable in variables() for variable in _OF_UNKNOWN_HOSTS):
        return False
    return not Path(text_in(payload, "transcript_path")).is_relative_to(named.folder())


def _module(name: str, *package: str) -> ModuleType:
    if name not in _MODULES:
        raise BadInput(f"Unknown host {name!r}. Use one of: {', '.join(NAMES)}.")
    return import_module(".".join([__name__, *package, _MODULES[name]]))


def memory_folders(repository: Path, directory: Path) -> dict[str, Path]:
    """The hosts' own memory for this project, where it exists."""
    folders = {name: get(name).memory_folder(repository, directory) for name in _WITH_MEMORY}
    return {name: folder for name, folder in folders.items() if folder and folder.is_dir()}
