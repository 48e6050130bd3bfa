"""Reads a hook's input, and finds the host that sent it."""

import json
from pathlib import Path

from rememo import hosts
from rememo.core.environment import variables
from rememo.core.format.json_values import Json, text_in
from rememo.core.text import decode
from rememo.errors import BadInput
from rememo.hosts.base import Host

# What a host sets for its hooks. Qwen Code sets Gemini CLI's too, so it comes first.
_HOOK_VARIABLES = {
    "COPILOT_PROJECT_DIR": "copilot",
    "QWEN_PROJECT_DIR": "qwen",
    "GEMINI_PROJECT_DIR": "gemini",
}
_OF_UNKNOWN_HOSTS = ("DEVIN_PROJECT_DIR", "FACTORY_PROJECT_DIR")  # Devin CLI's and Droid's


def parse(received: bytes) -> Json:
    try:
        payload = json.loads(decode(received))
    except ValueError as error:
        raise BadInput(f"The hook's input is not JSON: {error}.") from None
    if not isinstance(payload, dict):
        raise BadInput("The hook's input is not a JSON object.")
    return payload


def identify(name: str, payload: Json) -> Host | None:
    """The host that fired the hook, since others load Claude Code's hooks too.

    None if rememo does not know that host, or if another hook of ours answers the same event.
    """
    if name not in ("claude-code", "plugin"):
        return hosts.get(name)
    if borrower := _borrower(payload):
        host = hosts.get(borrower)
        event = host.event(payload)
        folder = Path(event.directory if event else ".").absolute()
        return None if any(map(host.has_hooks, (None, folder, *folder.parents))) else host
    if _is_from_unknown_host(payload):
        return None
    return _host_of_plugin(payload) if name == "plugin" else hosts.get(name)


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


def _is_from_unknown_host(payload: Json) -> bool:
    """The transcript's place tells a Claude Code that has only inherited such a variable."""
    if not any(variable in variables() for variable in _OF_UNKNOWN_HOSTS):
        return False
    transcript = Path(text_in(payload, "transcript_path"))
    return not transcript.is_relative_to(hosts.get("claude-code").folder())


def _host_of_plugin(payload: Json) -> Host | None:
    """One plugin serves two hosts. It stays silent where `rememo install` has added hooks too."""
    launch_folder = variables().get("CLAUDE_PROJECT_DIR")
    # Codex may itself have been started by Claude Code, and so have its variables.
    is_codex = Path(text_in(payload, "transcript_path")).name.startswith("rollout-") or (
        not launch_folder or payload.get("transcript_path", "") is None
    )
    host = hosts.get("codex" if is_codex else "claude-code")
    project = Path(text_in(payload, "cwd") if is_codex else launch_folder or "")
    return None if host.has_hooks(None) or host.has_hooks(project) else host
