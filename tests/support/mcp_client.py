"""A real `rememo mcp` process, driven by the SDK's client from synchronous tests."""

import json
import os
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters
from mcp.types import Implementation, ListRootsResult, Root

from support.user import REMEMO


class Connection:
    def __init__(self, portal, client):
        self._portal, self.client = portal, client

    def listing(self):
        return self._portal.call(self.client.list_tools)

    def names(self):
        return [tool.name for tool in self.listing().tools]

    def call(self, tool, /, **arguments):
        return self._text(tool, arguments, is_error=False)

    def hook(self, session, moment, **fields):
        """The reply to a hook that the session's host sends to the server."""
        text = self.call("hook", host=session.name, **session.payload(moment, **fields))
        return json.loads(text or "{}")

    def refusal(self, tool, /, **arguments):
        return self._text(tool, arguments, is_error=True)

    def _text(self, tool, arguments, is_error):
        result = self._portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == is_error, content.text
        return content.text


@contextmanager
def connect(folder, client="mcp", roots=None, mode="auto", **variables):
    server = StdioServerParameters(
        command=REMEMO[0], args=[*REMEMO[1:], "mcp"], cwd=folder, env=os.environ | variables
    )
    named = Implementation(name=client, version="1")

    async def list_roots(_):
        return ListRootsResult(roots=[Root(uri=root.as_uri()) for root in roots])

    offered = {"list_roots_callback": list_roots} if roots is not None else {}
    connecting = Client(server, cache=None, client_info=named, mode=mode, **offered)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(connecting) as session,
    ):
        yield Connection(portal, session)
