"""`rememo serve` answers as the released manual shows."""

import json
import subprocess
from contextlib import contextmanager

import httpx2

from support.user import REMEMO


@contextmanager
def started(folder, *args):
    """What the server prints at its start, and a client."""
    command = [*REMEMO, *args, "--port", "0", "--json"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            with httpx2.Client(trust_env=False, timeout=60) as client:
                yield json.loads(server.stdout.readline()), client
        finally:
            server.kill()


def test_the_http_server(user, memory):
    memory.write("lint", "Lint with ruff.")
    token = user.json("serve", "grant", "ci")["token"]
    accept = {"Accept": "application/json, text/event-stream"}
    headers = {**accept, "Authorization": f"Bearer {token}"}
    call = {"name": "search", "arguments": {"query": "ruff"}}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    with started(user.folder, "serve") as (server, client):
        url = server["url"]
        assert url.endswith("/mcp") and server["tokens"] == 1
        for address in (url, f"{url}/"):
            result = client.post(address, json=request, headers=headers).json()["result"]
            assert "Lint with ruff." in result["content"][0]["text"]
        for method in ("GET", "POST", "DELETE"):
            reply = client.request(method, url, headers=accept)
            assert (reply.status_code, reply.json()["error"]["code"]) == (401, "unauthorized")
            assert reply.headers["WWW-Authenticate"] == "Bearer"
        reply = client.post(f"{url}-absent", json=request, headers=headers)
        assert (reply.status_code, reply.json()["error"]["code"]) == (404, "not_found")
