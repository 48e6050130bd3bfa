"""How each host is run without a terminal, and what its output means."""

import shutil
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rememo import hosts
from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.errors import BadInput, Unavailable

Output = tuple[str, str]  # (kind, text); the kind is session, assistant, tool or error


class Headless(NamedTuple):
    """How to run one host, which takes its prompt on stdin."""

    arguments: Callable[[str, str], list[str]]  # from a permission and a session to resume
    read_event: Callable[[Json], Iterator[Output]]  # reads one line of output


def _claude_arguments(permission: str, session: str) -> list[str]:
    mode = "bypassPermissions" if permission == "full" else "acceptEdits"
    output = ["--print", "--verbose", "--output-format", "stream-json"]
    return [*output, "--permission-mode", mode, *(["--resume", session] if session else [])]


def _read_claude_event(event: Json) -> Iterator[Output]:
    kind = text_in(event, "type")
    if text_in(event, "subtype") == "init":
        yield "session", text_in(event, "session_id")
    elif kind == "result" and event.get("is_error"):
        yield "error", text_in(event, "result") or text_in(event, "subtype")
    elif kind == "assistant" and not event.get("parent_tool_use_id"):
        for block in objects_in(event.get("message", {}).get("content")):
            if text_in(block, "type") == "tool_use":
                subject = text_in(block, "input", "command") or text_in(block, "input", "file_path")
                yield "tool", f"{text_in(block, 'name')} {subject}"
            else:
                yield "assistant", text_in(block, "text")


def _codex_arguments(permission: str, session: str) -> list[str]:
    mode = "danger-full-access" if permission == "full" else "workspace-write"
    resume = ["resume", session] if session else []
    return ["exec", "--json", "--skip-git-repo-check", "--sandbox", mode, *resume, "-"]


def _read_codex_event(event: Json) -> Iterator[Output]:
    kind, item = text_in(event, "type"), text_in(event, "item", "type")
    if kind == "thread.started":
        yield "session", text_in(event, "thread_id")
    elif kind == "turn.failed":
        yield "error", text_in(event, "error", "message")
    elif kind == "item.completed" and item == "agent_message":
        yield "assistant", text_in(event, "item", "text")
    elif kind == "item.completed" and item in ("command_execution", "mcp_tool_call", "file_change"):
        paths = [text_in(change, "path") for change in objects_in(event["item"].get("changes"))]
        subject = text_in(event, "item", "command") or text_in(event, "item", "tool")
        yield "tool", f"{item} {subject or ' '.join(paths)}"


HOSTS = {
    "claude-code": Headless(_claude_arguments, _read_claude_event),
    "codex": Headless(_codex_arguments, _read_codex_event),
}


def installed() -> list[str]:
    return [name for name in HOSTS if shutil.which(hosts.get(name).program)]


def choose(wanted: str, caller: str) -> str:
    """The host to run: the wanted one, else the caller's own, else any that is installed."""
    if wanted and wanted not in HOSTS:
        raise BadInput(f"Cannot run {wanted!r} in the background. Use: {', '.join(HOSTS)}.")
    usable = [name for name in installed() if wanted in ("", name)]
    if not usable:
        programs = " or ".join(hosts.get(name).program for name in HOSTS if wanted in ("", name))
        raise Unavailable(f"Cannot find {programs} on PATH. Install it, or choose another host.")
    return next((name for name in usable if caller.startswith(name)), usable[0])
