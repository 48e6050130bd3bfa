"""Runs an installed hook or server as its host would, to see whether this rememo answers."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from rememo.core.config.settings import MODE_VARIABLE
from rememo.hosts.base import HOOK_TOOL, PROBE
from rememo.hosts.install.written import Command

_SECONDS = 30
_LONGEST_ERROR = 300  # characters
_EVENT = {"hook_event_name": PROBE}


def hook_failure(command: Command) -> str:
    """Why the hook command does not answer; empty if it does."""
    try:
        done = subprocess.run(
            command,
            input=json.dumps(_EVENT),
            env=_environment(),
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if PROBE not in done.stdout:
        return done.stderr.strip()[-_LONGEST_ERROR:] or "it printed nothing."
    return _other_installation(done.stdout)


def server_failure(command: Command, directory: Path) -> str:
    """Why the MCP server does not list its tools and answer a hook; empty if it does."""
    try:
        import anyio
        from mcp import Client, StdioServerParameters
        from mcp.types import TextContent
    except Exception as error:  # A broken package can raise anything.
        return f"the `mcp` package cannot be imported ({error})."
    server = StdioServerParameters(
        command=command[0], args=list(command[1:]), cwd=directory, env=_environment()
    )

    async def ask() -> str:
        with anyio.fail_after(_SECONDS):
            # The hook tool is unlisted, so validating its result would only log a warning.
            async with Client(server, validate_tool_results=False) as client:
                await client.list_tools()
                result = await client.call_tool(HOOK_TOOL, _EVENT)
        return "".join(part.text for part in result.content if isinstance(part, TextContent))

    try:
        return _other_installation(anyio.run(ask))
    except Exception as error:  # The client raises whatever its transport met.
        while isinstance(error, ExceptionGroup):
            error = error.exceptions[0]
        return f"{error or type(error).__name__}."


def _other_installation(reply: str) -> str:
    with suppress(ValueError, KeyError, TypeError, OSError):
        if os.path.samefile(json.loads(reply)["prefix"], sys.prefix):
            return ""
    return "another installation of rememo answers in its place."


def _environment() -> dict[str, str]:
    """Without REMEMO_MODE, under which a working hook may stay silent."""
    return {**os.environ, MODE_VARIABLE: ""}
