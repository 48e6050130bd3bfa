"""Offers tools over MCP, whatever the transport."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import anyio.to_thread
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from rememo import __version__
from rememo.api.memory import Memory
from rememo.core import installation
from rememo.errors import NotFound, RememoError
from rememo.surfaces.tools.builtin import INSTRUCTIONS
from rememo.surfaces.tools.offered import tool_named
from rememo.surfaces.tools.tool import Tool

Request = ServerRequestContext[Any, Any]
_THREADS = 4
_LONGEST_TURN = 1.0  # seconds that a call waits for the one before it


class InputRequired(Exception):
    """Since 2026, a server asks by answering with its questions, and the client calls again."""

    def __init__(self, requests: types.InputRequests) -> None:
        self.result = types.InputRequiredResult(input_requests=requests)


def build(
    tools_for: Callable[[Request], Sequence[Tool]],
    memory_for: Callable[[Request], tuple[Memory, str]],
) -> Server[Any]:
    """A server that asks the two functions, for each request, which tools and whose memory.

    With the memory comes a remark, which is added to the tool's answer.
    """
    limiter = anyio.CapacityLimiter(_THREADS)  # apart from the threads that the transport needs
    turn = threading.Lock()

    async def list_tools(request: Request, _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(tool) for tool in tools_for(request)])

    async def call_tool(
        request: Request, call: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        def run() -> str:
            try:
                tool = tool_named(call.name, tools_for(request))
            except NotFound as error:  # The protocol makes this an error of the request.
                raise MCPError(types.INVALID_PARAMS, str(error)) from None
            memory, remark = memory_for(request)
            with _in_turn(turn):
                answer = tool.call(memory, call.arguments or {})
            return f"{answer}\n{remark}" if remark else answer

        try:
            return _result(await anyio.to_thread.run_sync(run, limiter=limiter))
        except InputRequired as question:
            return question.result
        except RememoError as error:
            return _result(f"{error.code}: {error}", failed=True)
        except Exception:
            if not installation.was_replaced():
                raise
            return _result(installation.REPLACED, failed=True)

    return Server(
        "rememo",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


@contextmanager
def _in_turn(turn: threading.Lock) -> Iterator[None]:
    """Calls run one after another, unless one is slow.

    Side by side they cost twice as much each: they fight over the interpreter, and sweep folders
    that another is still writing to.
    """
    has_turn = turn.acquire(timeout=_LONGEST_TURN)
    try:
        yield
    finally:
        if has_turn:
            turn.release()


def _result(text: str, *, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)


def _describe(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False)
    if not tool.read_only:
        hints.destructive_hint = tool.destructive
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )
