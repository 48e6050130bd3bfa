"""Commands that take notes to other machines and to the team."""

from typing import Any

import click

from rememo import records
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, memory


@click.command(cls=Command)
@click.option("--remote", metavar="URL", help='A private git repository. Give it once; "" stops.')
@click.option("--personal", is_flag=True, help="Sync your personal notes, not this project's.")
@click.option("--branch", metavar="NAME", help="This project's branch, if it is not found.")
def sync(**options: Any) -> None:
    """Exchange notes with your other machines, through a git remote."""
    output.emit(memory().sync(**options), _synced)


@click.command(cls=Command)
@click.argument("key")
def share(key: str) -> None:
    """Move a note into the repository's .team-memory/ folder."""
    output.emit(
        memory().share(key), lambda r: f"Shared {output.key(r.key)}. Review and commit {r.path}"
    )


@click.command(cls=Command)
@click.option("--revoke", is_flag=True, help="Stop using the team's notes.")
def trust(revoke: bool) -> None:
    """Let this repository's team notes reach your agents."""
    output.emit(
        memory().trust(revoke=revoke),
        lambda r: f"The notes in {r.folder} are {'now' if r.trusted else 'no longer'} in use.",
    )


def _synced(result: records.Synced) -> str:
    if not result.remote:
        return f"The {result.scope} notes no longer sync. The remote keeps what it has."
    where = output.dim(f"({result.remote}, branch {result.branch})")
    lines = [f"Sent {result.sent:,} and received {result.received:,} {result.scope} notes {where}"]
    if result.removed:
        lines.append("Removed on another machine (`rememo history KEY` still has the text):")
    return "\n".join([*lines, *(f"  {output.key(key)}" for key in result.removed)])
