"""The tools for an agent on this machine. Add-ons' tools are never offered over HTTP."""

from contextlib import suppress

from rememo.addons.registry import Addons
from rememo.errors import RememoError
from rememo.home import Home
from rememo.tools.builtin import TOOLS
from rememo.tools.tool import Tool


def local_tools() -> list[Tool]:
    """Broken settings or a broken add-on leave the others in place."""
    tools = list(TOOLS)
    with suppress(RememoError):
        addons = Addons(Home())
        for name in addons.owners("tools"):
            with suppress(RememoError):
                # Nothing is known of what it does, so hosts get the most cautious hints.
                tools.append(Tool(name, addons.function("tools", name), destructive=True))
    return tools
