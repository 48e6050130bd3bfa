"""Finds the project of a server that its client has started outside any repository."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio.from_thread
from mcp import MCPError, types

from rememo.core.format.json_values import objects_in, text_in, value_at
from rememo.core.git import find_checkout
from rememo.surfaces.mcp.server import InputRequired, Request

_PATIENCE = 5.0  # seconds to wait for the client's answer


def folder_for(request: Request, launched: Path) -> Path | None:
    """The project's folder, or None if there is no telling. Call it from a worker thread."""
    if not is_shared(launched) and find_checkout(launched.resolve()):
        return launched
    roots = [root for root in _roots(request) if os.path.isdir(root) and not is_shared(root)]
    if is_shared(launched):
        return next(iter(roots), None)
    return launched if not roots or any(map(launched.is_relative_to, roots)) else roots[0]


def is_shared(folder: Path) -> bool:
    """Whether it is the home folder or above it, where editors start every project's server."""
    folder = folder.resolve()
    return Path.home().resolve().is_relative_to(folder) or folder == folder.parent


def _roots(request: Request) -> list[Path]:
    """The folders that the client has open."""
    capabilities = request.session.client_capabilities
    if not capabilities or capabilities.roots is None:
        return []
    if request.session.can_send_request:
        answer = anyio.from_thread.run(_ask, request)
    elif not (answer := value_at(dict(request.params or {}), "inputResponses", "roots")):
        raise InputRequired({"roots": types.ListRootsRequest()})
    uris = (urlsplit(text_in(root, "uri")) for root in objects_in(value_at(answer, "roots")))
    return [Path(url2pathname(uri.path)) for uri in uris if uri.scheme == "file"]


async def _ask(request: Request) -> object:
    with suppress(MCPError, ValueError), anyio.move_on_after(_PATIENCE):
        answer = await request.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        return answer.model_dump(mode="json")
    return None
