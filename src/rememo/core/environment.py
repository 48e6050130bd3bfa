"""The caller's environment variables, and those by which a host marks its agent's shell."""

import errno
import os
from collections.abc import Mapping
from contextvars import ContextVar

from rememo.core.events import Actor

# By host: the variable that marks its shell, and the one that holds its session's id.
_AGENT_SHELLS = {
    "claude-code": ("CLAUDECODE", "CLAUDE_CODE_SESSION_ID"),
    "codex": ("CODEX_THREAD_ID", "CODEX_THREAD_ID"),
    "gemini": ("GEMINI_CLI", "GEMINI_SESSION_ID"),
    "opencode": ("OPENCODE", "OPENCODE_SESSION_ID"),
    "tau": ("REMEMO_TAU_SESSION", "REMEMO_TAU_SESSION"),
    "copilot": ("COPILOT_AGENT_SESSION_ID", "COPILOT_AGENT_SESSION_ID"),
    "qwen": ("QWEN_CODE", "QWEN_CODE_SESSION_ID"),
    "pi": ("PI_SESSION_ID", "PI_SESSION_ID"),
    "cursor": ("CURSOR_AGENT", "CURSOR_CONVERSATION_ID"),
}
_SESSION_VARIABLES = {
    *(name for names in _AGENT_SHELLS.values() for name in names),
    *("CLAUDE_CODE_ENTRYPOINT", "CLAUDE_PROJECT_DIR", "CODEX_SESSION_ID", "GEMINI_PROJECT_DIR"),
    *("COPILOT_PROJECT_DIR", "QWEN_PROJECT_DIR", "PI_SESSION_FILE"),
}
_SQLITE_DENIALS = ("SQLITE_READONLY", "SQLITE_CANTOPEN")
_adopted: ContextVar[Mapping[str, str]] = ContextVar("variables")


def variables() -> Mapping[str, str]:
    """`os.environ`, or in a server that of the process whose work this thread is doing."""
    return _adopted.get(os.environ)


def adopt(callers: Mapping[str, str]) -> None:
    """Make `variables()` return another process's variables, for the rest of this thread."""
    _adopted.set(callers)


def agent_in_shell() -> Actor | None:
    """The agent whose shell started this process, if one did."""
    for host, (marker, session) in _AGENT_SHELLS.items():
        if variables().get(marker):
            return Actor(host, "agent", variables().get(session, ""))
    return None


def sandbox_advice(error: BaseException) -> str:
    """What an agent should do, if its shell was not allowed to write; else empty."""
    cause = error.__cause__ or error.__context__
    is_denied = getattr(cause, "errno", 0) in (errno.EROFS, errno.EPERM, errno.EACCES)
    is_denied |= getattr(cause, "sqlite_errorname", "").startswith(_SQLITE_DENIALS)
    advice = " This shell may be in a sandbox: use rememo's MCP tools, such as `remember`, instead."
    return advice if is_denied and agent_in_shell() else ""


def without_session() -> dict[str, str]:
    """The environment for a host that rememo starts, which must not join its caller's session."""
    return {name: value for name, value in os.environ.items() if name not in _SESSION_VARIABLES}
