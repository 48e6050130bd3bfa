"""A bare MCP client. The SDK's own work would be a large part of the fastest server's time."""

import contextlib
import itertools
import json
import subprocess
import time

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


@contextlib.contextmanager
def connected(sandbox, command):
    with (sandbox.home / "mcp.log").open("w") as log:
        server = sandbox.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log)
        try:
            yield Client(server, log.name)
        finally:
            try:
                server.communicate(timeout=10)  # It stops when its input closes.
            except subprocess.TimeoutExpired:
                server.kill()
                server.wait()


class Client:
    def __init__(self, server, log):
        self._server, self._log = server, log
        self._ids = itertools.count(1)
        self._request("initialize", _HELLO)
        self._send(method="notifications/initialized")

    def call(self, tool, arguments):
        """(seconds, the result's text)."""
        start = time.perf_counter()
        result = self._request("tools/call", {"name": tool, "arguments": arguments})
        seconds = time.perf_counter() - start
        text = "\n".join(block.get("text", "") for block in result["content"])
        if result.get("isError"):
            raise SystemExit(f"{tool} failed: {text}")
        return seconds, text

    def _request(self, method, params):
        self._send(id=(number := next(self._ids)), method=method, params=params)
        for reply in map(json.loads, self._server.stdout):
            if reply.get("id") == number and "method" not in reply:
                if "error" in reply:
                    raise SystemExit(f"{method} failed: {reply['error']}")
                return reply["result"]
        raise SystemExit(f"The server stopped. See {self._log}")

    def _send(self, **message):
        self._server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}) + "\n")
        self._server.stdin.flush()
