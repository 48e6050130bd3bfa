"""Reads a hook's input, and finds the host that sent it."""

import json
from pathlib import Path

from rememo import hosts
from rememo.core.environment import variables
from rememo.core.format.json_values import Json, text_in
from rememo.core.text import decode
from rememo.errors import BadInput
from rememo.hosts.base import Host


def parse(received: bytes) -> Json:
    try:
        payload = json.loads(decode(received))
    except ValueError as error:
        raise BadInput(f"The hook's input is not JSON: {error}.") from None
    if not isinstance(payload, dict):
        raise BadInput("The hook's input is not a JSON object.")
    return payload


def identify(name: str, payload: Json) -> Host | None:
    """The host that fired the hook, or None if another hook of ours answers the same event."""
    named = hosts.get("claude-code" if name == "plugin" else name)
    host = hosts.caller(named, payload)
    return _host_of_plugin(payload) if name == "plugin" and host is named else host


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
