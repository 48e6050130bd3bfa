"""The tools for an agent on this machine. Add-ons' tools are never offered over HTTP."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from rememo.addons.registry import Addons
from rememo.core.home import Home
from rememo.errors import NotFound, RememoError
from rememo.surfaces.tools.builtin import INSTRUCTIONS, TOOLS
from rememo.surfaces.tools.tool import Tool


def local_tools() -> list[Tool]:
    """The built-in tools and the add-ons'. A broken add-on or setting costs only its own."""
    tools, home = list(TOOLS), Home().path
    with suppress(RememoError):
        if (addons := _addons(home)).is_outdated():
            _addons.cache_clear()
            addons = _addons(home)
        for name in addons.owners("tools"):
            with suppress(RememoError):
                # Nothing is known of what it does, so hosts get the most cautious hints.
                tools.append(Tool(name, addons.function("tools", name), destructive=True))
    return tools


def listing() -> dict[str, Any]:
    """The instructions and the tools' schemas, for a host that has no MCP client."""
    described = [
        {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        for tool in local_tools()
    ]
    return {"instructions": INSTRUCTIONS, "tools": described}


def tool_named(name: str, tools: Sequence[Tool]) -> Tool:
    for tool in tools:
        if tool.name == name:
            return tool
    raise NotFound(f"No tool {name!r}. Use one of: {', '.join(tool.name for tool in tools)}.")


@cache
def _addons(home: Path) -> Addons:
    return Addons(Home(home))
