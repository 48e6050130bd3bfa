"""Commands that connect agent hosts."""

from pathlib import Path

import click

from rememo import hosts, records
from rememo.cli import output
from rememo.cli.base import Command, memory

_host = click.argument("host", type=click.Choice(hosts.NAMES))
_project = click.option("--project", is_flag=True, help="For this worktree only, not for the user.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


@click.command(cls=Command)
@_host
@_project
@_dry_run
def install(host: str, project: bool, dry_run: bool) -> None:
    """Connect an agent, by adding rememo to its settings."""
    output.emit(memory().install(host, project=project, dry_run=dry_run), _changes)


@click.command(cls=Command)
@_host
@_project
@_dry_run
def uninstall(host: str, project: bool, dry_run: bool) -> None:
    """Take rememo out of an agent's settings. The memory stays."""
    output.emit(memory().uninstall(host, project=project, dry_run=dry_run), _changes)


@click.command(cls=Command)
@click.argument("host")
def hook(host: str) -> None:
    """Answer one of a host's events, read from stdin. Hosts call this."""
    from rememo.hooks.guard import Guard

    Guard([host]).run()


@click.command(cls=Command)
def mcp() -> None:
    """Serve the memory tools over MCP on stdin and stdout."""
    from rememo.mcp.stdio import serve

    serve(Path.cwd())


def _changes(result: records.Installed) -> str:
    verb = "Would change" if result.dry_run else "Changed"
    parts = [f"{verb} {change.path}\n{output.dim(change.diff)}" for change in result.changes]
    return "\n".join(parts) or f"Nothing to change for {result.host}."
