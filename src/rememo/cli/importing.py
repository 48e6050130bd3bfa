"""Commands that move memory in and out."""

import click

from rememo.cli import output
from rememo.cli.base import Command, memory


@click.command("import", cls=Command)
@click.argument("kind")
@click.argument("path")
def import_(kind: str, path: str) -> None:
    """Bring in past conversations."""
    output.emit(
        memory().import_(kind, path), lambda r: f"Imported {r.imported}; {r.skipped} unchanged."
    )
