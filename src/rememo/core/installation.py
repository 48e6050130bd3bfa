"""Notices an upgrade under a running server, which then imports new modules beside its old ones."""

import os

REPLACED = (
    "rememo was upgraded or removed while this session's server was running. "
    "Reconnect its MCP server, or restart the agent."
)


def _identity() -> tuple[int, int] | None:
    try:
        found = os.stat(__file__)
    except OSError:
        return None
    return found.st_ino, found.st_mtime_ns


_AT_IMPORT = _identity()


def was_replaced() -> bool:
    """Whether this file has changed since it was imported. An installer writes every file anew."""
    return _identity() != _AT_IMPORT
