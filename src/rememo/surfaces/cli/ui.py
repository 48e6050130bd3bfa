"""The command that starts the web page."""

import threading
from contextlib import suppress
from pathlib import Path

import click

from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, Number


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
        threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    with suppress(KeyboardInterrupt):
        server.run()
