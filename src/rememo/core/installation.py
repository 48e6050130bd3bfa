"""Where this rememo keeps its home, and whether it was upgraded under a running server."""

import os

REPLACED = (
    "rememo was upgraded or removed while this session's server was running. "
    "Reconnect its MCP server, or restart the agent."
)
_HOLDS_VERSION = os.path.join(os.path.dirname(os.path.dirname(__file__)), "__init__.py")


def home() -> str:
    return os.environ.get("REMEMO_HOME") or "~/.rememo"


def _identity() -> tuple[int, int] | None:
    try:
        found = os.stat(_HOLDS_VERSION)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


IDENTITY = _identity()


def was_replaced() -> bool:
    """Whether the package has changed since its import. An installer writes every file anew."""
    return _identity() != IDENTITY
