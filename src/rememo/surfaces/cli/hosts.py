"""Commands that an agent's host runs, once `install` has told it to."""

import json
import os
from pathlib import Path

import click

from rememo.errors import BadInput
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, memory, read_stdin


@click.command(cls=Command)
@click.argument("host")
@click.option("--lines", is_flag=True, help="Keep running, and answer one event on each line.")
def hook(host: str, lines: bool) -> None:
    """Answer an agent's hook event, read from stdin."""
    from rememo.surfaces.hooks.command import run

    run([host, "--lines"] if lines else [host])


@click.command(cls=Command)
@click.option("--directory", metavar="DIR", help="The project's folder, if not the current one.")
def mcp(directory: str | None) -> None:
    """Serve the memory tools over MCP on stdin and stdout."""
    from rememo.surfaces.mcp.stdio import serve

    # With no folder open, Cursor passes its placeholder for one as it is.
    serve(Path(directory) if directory and os.path.isdir(directory) else Path.cwd())


@click.command(cls=Command, hidden=True)
@click.argument("name", required=False)
def tool(name: str | None) -> None:
    """List the memory tools, or call one with the JSON on stdin. For hosts that have no MCP."""
    from rememo.surfaces.tools.offered import listing, local_tools, tool_named

    if name is None:
        output.emit(listing(), lambda r: " ".join(each["name"] for each in r["tools"]))
    else:
        reply = tool_named(name, local_tools()).call(memory(), _arguments())
        output.emit({"text": reply}, lambda _: reply)


def _arguments() -> dict[str, object]:
    try:
        arguments = json.loads(read_stdin() or "{}")
    except ValueError as error:
        raise BadInput(f"The tool's arguments are not JSON: {error}.") from None
    if not isinstance(arguments, dict):
        raise BadInput("The tool's arguments must be a JSON object.")
    return arguments
