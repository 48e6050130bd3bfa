"""`rememo mcp`: one agent's server, bound to the folder that its host was launched in."""

import os
from functools import cache
from pathlib import Path

import anyio
from mcp.server.stdio import stdio_server

from rememo.mcp.server import Request, build
from rememo.memory import Memory
from rememo.tools.builtin import TOOLS


def serve(directory: Path) -> None:
    @cache
    def memory_of(agent: str, session: str) -> Memory:
        return Memory(directory, agent=agent, session=session)

    server = build(lambda _: TOOLS, lambda request: memory_of(*_caller(request)))

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


def _caller(request: Request) -> tuple[str, str]:
    client = request.session.client_params
    agent = client.client_info.name if client else "mcp"
    in_call = dict(request.meta or {}).get("sessionId")
    inherited = os.environ.get("CLAUDE_CODE_SESSION_ID") if agent == "claude-code" else None
    return agent, str(in_call or inherited or "")
