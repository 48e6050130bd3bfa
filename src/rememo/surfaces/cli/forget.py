"""Commands that remove things from memory."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import click

from rememo.errors import RememoError
from rememo.records import Forgotten, Masked, Purged
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Command, if_version_option, memory

_all_projects = click.option("--all-projects", is_flag=True, help="Purge in other projects too.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show what it would change.")


@click.command(cls=Command)
@click.argument("key", required=False)
@click.option("--match", metavar="TEXT", help="In place of KEY: the one note that has this text.")
@if_version_option
@click.option("--keep-retired", is_flag=True, help="Do not bring back what it superseded.")
@click.option("--purge", is_flag=True, help="Also erase it from history, log and conversations.")
@_all_projects
@_dry_run
def forget(key: str | None, match: str | None, **how: Any) -> None:
    """Remove a note, a conversation or a commit from memory.

    `rememo restore` can bring a note back, unless it was purged. CONVERSATION#REF stops one
    message, and keeps the rest.
    """
    if bool(key) == bool(match):
        raise click.UsageError("Give KEY or --match TEXT.")
    if output.can_ask() and not (how["purge"] or how["dry_run"] or how["keep_retired"]):
        how["keep_retired"] = _ask_to_keep_retired(key, match)
    output.emit(memory().forget(key, match=match, **how), _forgotten)


@click.command(cls=Command)
@click.argument("text", type=TEXT, required=False)
@click.option("--secrets", is_flag=True, help="In place of TEXT: every secret that is stored.")
@_all_projects
@_dry_run
@click.option("--yes", is_flag=True, help="Do not ask first.")
def purge(text: str | None, secrets: bool, all_projects: bool, dry_run: bool, yes: bool) -> None:
    """Erase a text wherever rememo has it, for good.

    A TEXT of `-` reads stdin, which keeps it out of your shell's history.
    """
    if (text is not None) == secrets:
        raise click.UsageError("Give TEXT or --secrets.")

    def run(*, dry_run: bool) -> Purged:
        how = {"secrets": secrets, "all_projects": all_projects, "dry_run": dry_run}
        with output.progress("Reading messages") as progress:
            return memory().purge(text, progress=progress, **how)

    if dry_run or yes or _is_confirmed(run):
        output.emit(run(dry_run=dry_run), _purged)


def _is_confirmed(run: Callable[..., Purged]) -> bool:
    """Show what the purge would change, and ask."""
    if not output.can_ask():
        raise click.UsageError("A purge cannot be undone. Look with --dry-run, then add --yes.")
    output.emit(preview := run(dry_run=True), _purged)
    return bool(preview.masked) and click.confirm("It cannot be undone. Purge?")


def _ask_to_keep_retired(key: str | None, match: str | None) -> bool:
    older = ""
    with suppress(RememoError):  # It is no note, or `forget` will say what is wrong.
        older = ", ".join(memory().forget(key, match=match, dry_run=True).brings_back)
    return bool(older) and click.confirm(f"That would bring back {older}. Keep it retired?", True)


def _forgotten(result: Forgotten) -> str:
    if result.dry_run and not result.purged:
        older = (f"{output.key(key)} would be current again." for key in result.brings_back)
        return "\n".join([f"Would forget {output.key(result.key)}", *older])
    verb = "Would purge" if result.dry_run else "Purged" if result.purged else "Forgot"
    lines = [f"{verb} {output.key(result.key)}", *_places(result.masked, result.dry_run)]
    if result.remaining:
        lines.append(f"Some of its words remain in other text: {', '.join(result.remaining)}")
        lines.append(output.dim("`rememo purge TEXT` masks one of them."))
    return "\n".join(lines)


def _purged(result: Purged) -> str:
    return "\n".join(_places(result.masked, result.dry_run)) or "Found nothing to mask."


def _places(masked: Sequence[Masked], dry_run: bool) -> list[str]:
    lines = ["Would mask in:" if dry_run else "Masked in:"] if masked else []
    for place in masked:
        lines.append(f"  {place.place} ({place.count:,})")
        lines += [output.dim(f"    {example}") for example in place.examples if dry_run]
    return lines
