"""`rememo project`: lists, renames, links and merges projects."""

from functools import partial
from pathlib import Path

import click

from rememo.core.text import counted
from rememo.errors import BadInput
from rememo.records import Merged, ProjectList
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Group, memory

_directory = click.argument("directory", required=False, type=click.Path(path_type=Path))


@click.group(cls=Group)
def project() -> None:
    """List, rename, link and merge projects."""
    output.emit(memory().project_list(), _projects)


@project.command("list")
def project_list() -> None:
    """List the projects on this machine."""
    output.emit(memory().project_list(), _projects)


@project.command("rename")
@click.argument("names", metavar="[PROJECT] NAME", nargs=-1)
def project_rename(names: tuple[str, ...]) -> None:
    """Rename this project, or another. No folder is moved."""
    if len(names) not in (1, 2):
        raise click.UsageError("Give NAME, or PROJECT NAME.")
    wanted = names[0] if len(names) == 2 else None
    result = memory().project_rename(names[-1], project=wanted)
    output.emit(result, lambda r: f"Project {r.id} is now called {output.key(r.name)}.")


@project.command("link")
@click.argument("wanted", metavar="PROJECT")
@_directory
def project_link(wanted: str, directory: Path | None) -> None:
    """Make this repository, or DIRECTORY, use PROJECT's memory."""
    result = memory().project_link(wanted, directory)
    output.emit(result, lambda r: f"Linked to {output.key(r.name)}.")


@project.command("unlink")
@_directory
def project_unlink(directory: Path | None) -> None:
    """Undo a link. The notes stay where they are."""
    result = memory().project_unlink(directory)
    output.emit(result, lambda r: f"No longer linked to {output.key(r.name)}.")


@project.command("merge")
@click.argument("source")
@click.argument("target", required=False)
@click.option("--dry-run", is_flag=True, help="Show what would move, and change nothing.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def project_merge(source: str, target: str | None, dry_run: bool, yes: bool) -> None:
    """Move all of SOURCE into TARGET, by default this project.

    Notes, history and conversations move. Where both use a key, both notes are kept.
    """
    merge = partial(memory().project_merge, source, target)
    if dry_run:
        output.emit(merge(dry_run=True), _plan)
    elif yes or _is_confirmed(merge(dry_run=True)):
        output.emit(merge(), lambda r: _merged(r, "Moved"))


def _is_confirmed(plan: Merged) -> bool:
    if not output.can_ask():
        raise BadInput(f"{_plan(plan)}\nIt cannot be undone. Add --yes.")
    output.emit(plan, _plan)
    return click.confirm("It cannot be undone. Merge them?")


def _projects(found: ProjectList) -> str:
    return output.table(
        [
            "*" if p.current else "",
            output.key(p.name),
            output.dim(p.id),
            counted(p.notes, "note"),
            ", ".join(p.directories) or output.dim("no folder on this machine"),
        ]
        for p in found.projects
    )


def _plan(plan: Merged) -> str:
    return _merged(plan, "Would move")


def _merged(result: Merged, verb: str) -> str:
    notes = counted(result.moved, "note")
    same = f" ({result.identical:,} more already there)" if result.identical else ""
    lines = [f"{verb} {notes} from {result.source} into {result.target}{same}."]
    lines += [f"  {old} is taken: kept as {output.key(new)}" for old, new in result.renamed.items()]
    return "\n".join(lines)
