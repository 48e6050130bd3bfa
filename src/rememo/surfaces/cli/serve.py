"""Commands that start a server: for agents over HTTP, with its tokens, and the web page."""

import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

from rememo import records
from rememo.core.period import local_day
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, Group, Number, memory


@click.group(cls=Group)
@click.option(
    "--host", metavar="ADDRESS", default="127.0.0.1", show_default=True, help="Listen here."
)
@click.option("--port", cls=Number, type=click.IntRange(0, 65535), default=7437, help="The port.")
@click.option(
    "--rate",
    cls=Number,
    type=click.IntRange(1),
    default=600,
    help="Requests a minute for each token.",
)
def serve(host: str, port: int, rate: int) -> None:
    """Serve the memory tools over HTTP, to holders of a token."""
    from rememo.surfaces.mcp import http

    http.serve(host, port, rate, lambda started: output.emit(started, _serving))


@serve.command()
@click.argument("name")
@click.option("--write", is_flag=True, help="Allow changes. By default it can only read.")
@click.option("--personal", is_flag=True, help="Include your personal notes.")
def grant(name: str, write: bool, personal: bool) -> None:
    """Make a token for this project. It is shown only once."""
    output.emit(memory().serve_grant(name, write=write, personal=personal), lambda r: r.token)


@serve.command("tokens")
def list_tokens() -> None:
    """List the tokens of all projects."""
    output.emit(memory().serve_tokens(), _tokens)


@serve.command()
@click.argument("name")
def revoke(name: str) -> None:
    """Withdraw a token, at once."""
    output.emit(memory().serve_revoke(name), lambda r: f"Revoked {r.name}")


def _serving(server: dict[str, Any]) -> str:
    lines = [f"Serving MCP at {server['url']}"]
    if not server["url"].startswith(("http://127.", "http://[::1]")):
        lines.append("Other machines can reach this, and it is not encrypted: put TLS in front.")
    if not server["tokens"]:
        lines.append("Nobody has a token yet. In a project, run `rememo serve grant NAME`.")
    return "\n".join(lines)


def _tokens(found: records.GrantList) -> str:
    rows = (
        [
            output.key(token.name),
            ("write" if token.write else "read") + (", personal" if token.personal else ""),
            token.directory,
            output.dim(local_day(token.created)),
        ]
        for token in found.tokens
    )
    return output.table(rows) or "No tokens. `rememo serve grant NAME` makes one."


@click.command(cls=Command)
@click.option(
    "--port", cls=Number, type=click.IntRange(0, 65535), default=0, help="0 is any free port."
)
@click.option("--no-open", is_flag=True, help="Only print the address.")
def ui(port: int, no_open: bool) -> None:
    """Browse and edit the memory in a web page.

    The address holds a secret token: anyone on this machine who has it can change the memory.
    """
    import webbrowser

    from rememo.surfaces.web.server import Server

    server = Server(Path(), port)
    output.emit({"url": server.url, "port": server.port}, lambda _: server.url)
    output.remark("Ctrl-C stops the page.")
    if not no_open:  # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[server.url_for_browser], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
