"""`rememo mcp`: one agent's server, bound to the folder that its host was launched in."""

import gc
import os
import sqlite3
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TextIO, cast

import anyio
from mcp.server.stdio import stdio_server

from rememo import hosts
from rememo.api.memory import Memory
from rememo.core import disk
from rememo.core.events import Event
from rememo.core.format.json_values import text_in
from rememo.core.home import Home
from rememo.hosts.base import Host
from rememo.store.state import sessions
from rememo.store.state.schema import open_state
from rememo.store.state.sessions import take_caller
from rememo.surfaces.hooks.warm import WarmHooks
from rememo.surfaces.mcp import roots
from rememo.surfaces.mcp.server import Request, build
from rememo.surfaces.mcp.wire import Wire
from rememo.surfaces.tools.offered import local_tools
from rememo.surfaces.tools.tool import Tool

_PATIENCE = 5.0  # seconds to wait for the state
_NO_PROJECT = (
    "Only the user's personal notes, which all projects share, are in reach: this server was "
    "started outside any project, and the client names none. `rememo mcp --directory` picks one."
)


def serve(directory: Path) -> None:
    @cache
    def memory_of(agent: str, session: str, folder: Path) -> Memory:
        return Memory(folder, agent=agent, session=session)

    hooks = WarmHooks()

    def tools_for(request: Request) -> list[Tool]:
        # A host lists the tools right after the handshake.
        is_listing = request.method == "tools/list"
        if is_listing and (host := _host_of(request)) and not roots.is_shared(directory):
            hooks.prepare(host, Event("start", "", str(directory)))
        return local_tools()

    def memory_for(request: Request) -> tuple[Memory, str]:
        agent, session, folder = _caller(request)
        if folder := folder or roots.folder_for(request, directory):
            return memory_of(agent, session, folder), ""
        disk.make_folder(personal := Home().open().personal)
        return memory_of(agent, session, personal), _NO_PROJECT

    server = build(tools_for, memory_for)

    async def run() -> None:
        wire = anyio.wrap_file(cast(TextIO, Wire(hooks)))
        async with stdio_server(wire, wire) as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    gc.freeze()  # The SDK's many objects never die, so the collector need not visit them.
    anyio.run(run)
    os._exit(0)  # The model may still be loading in its thread, and would crash an orderly exit.


def _client_name(request: Request) -> str:
    client = request.session.client_params
    return client.client_info.name if client else "mcp"


def _host_of(request: Request) -> Host | None:
    name = _client_name(request)
    return next((host for host in map(hosts.get, hosts.NAMES) if host.mcp_client == name), None)


def _caller(request: Request) -> tuple[str, str, Path | None]:
    """The agent, its session if the host says which, and the folder that its hooks go by."""
    session, directory = text_in(dict(request.meta or {}), "sessionId"), None
    if not (host := _host_of(request)):
        return _client_name(request), session, directory
    with suppress(sqlite3.Error), closing(open_state(Home().open(), _PATIENCE)) as state:
        session = session or take_caller(state, host.name, _call_id(host, request))
        # Only without our hooks: the variable names the first session, even after a /clear.
        session = session or os.environ.get(host.session_variable, "")
        known = sessions.find(state, host.name, session)
        if known and Path(known.directory).is_dir():
            directory = Path(known.directory)
    return host.name, session, directory


def _call_id(host: Host, request: Request) -> str:
    call = dict(request.params or {})
    return host.call_id(text_in(call, "name"), call.get("arguments"), dict(request.meta or {}))
