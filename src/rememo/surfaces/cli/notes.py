"""Commands that change notes."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from rememo.core.format.note import CHOSEN_TYPES, STATUSES
from rememo.errors import Unavailable
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import (
    TEXT,
    Command,
    QuoteCommand,
    if_version_option,
    memory,
    options,
    repeatable,
    scope_option,
)


def _none_if_absent(_: click.Context, __: click.Parameter, values: tuple[str, ...]) -> object:
    return values or None  # An empty list would remove the field.


_note_fields = options(
    click.option("--name", help="A title."),
    click.option("--description", help="One line on what the note is good for."),
    click.option("--type", metavar="TYPE", help=f"One of {', '.join(CHOSEN_TYPES)}."),
    click.option("--status", metavar="STATUS", help=f"One of {', '.join(STATUSES)}."),
    click.option("--topic", metavar="FOLDER", help="A folder for the note."),
    scope_option("`personal` is for all your projects. The default is `project`."),
    repeatable("--supersedes", metavar="KEY", help="A note that this one replaces."),
    repeatable("--cite", metavar="PATH[::SYMBOL]", help="Code that the note is about."),
    repeatable(
        "--when",
        callback=_none_if_absent,
        help="A request, symptom or error message that should bring the note back.",
    ),
    repeatable(
        "--path",
        metavar="GLOB",
        callback=_none_if_absent,
        help="Files that the note applies to, from the project's root.",
    ),
    click.option("--expires", metavar="DATE", help="The last day on which the note holds."),
)


@click.command(cls=Command)
@click.argument("text", type=TEXT)
@_note_fields
@click.option(
    "--if-version", metavar="V", help="Fail unless the superseded note is at this version."
)
def remember(text: str, **fields: Any) -> None:
    """Save a fact as a new note.

    If a note already says it, no new one is made. A TEXT of `-` reads stdin. `--supersedes`,
    `--cite`, `--when` and `--path` can be repeated.
    """
    output.emit(memory().remember(text, **fields), output.saved)


@click.command(cls=Command)
@click.argument("key")
@click.argument("text", type=TEXT, required=False)
@if_version_option
@click.option("--force", is_flag=True, help="Overwrite whatever is there.")
@_note_fields
def write(key: str, text: str | None, **fields: Any) -> None:
    """Create a note under a key of your choice, or overwrite one.

    Overwriting needs `--if-version` or `--force`. A TEXT of `-` reads stdin. With no TEXT, only the
    given fields change, as in `rememo write KEY --status done`.
    """
    if fields["force"] and fields["if_version"] is not None:
        raise click.UsageError("Give --if-version or --force, not both.")
    output.emit(memory().write(key, text, **fields), output.saved)


@click.command(cls=Command)
@click.argument("key")
@click.argument("text", type=TEXT)
@if_version_option
def append(key: str, text: str, if_version: str | None) -> None:
    """Add a line to a note, creating it if need be."""
    output.emit(memory().append(key, text, if_version=if_version), output.saved)


@click.command(cls=QuoteCommand)
@click.argument("parts", metavar="[KEY] OLD NEW", nargs=-1, type=TEXT)
@click.option("--match", metavar="TEXT", help="In place of KEY: the one note that has this text.")
@if_version_option
def replace(parts: tuple[str, ...], match: str | None, if_version: str | None) -> None:
    """Replace text that occurs exactly once in a note."""
    if len(parts) != (2 if match else 3):
        raise click.UsageError("Give KEY OLD NEW, or --match TEXT OLD NEW.")
    key, (old, new) = None if match else parts[0], parts[-2:]
    output.emit(memory().replace(key, old, new, match=match, if_version=if_version), output.saved)


@click.command(cls=Command)
@click.argument("key")
@click.option("--off", is_flag=True, help="Unpin it.")
@click.option("--accept", is_flag=True, help="Adopt the lines that agents wrote as your own.")
@if_version_option
def pin(key: str, off: bool, **how: Any) -> None:
    """Put a note in every session's brief."""
    output.emit(memory().pin(key, pinned=not off, **how), output.saved)


@click.command(cls=Command)
@click.argument("key")
def edit(key: str) -> None:
    """Open a note in $VISUAL or $EDITOR.

    If your text cannot be saved, it is kept in a draft file.
    """
    result = memory().edit(key, _run_editor)
    unchanged = f"{output.key(result.key)} is unchanged."
    output.emit(result, lambda r: output.saved(r) if r.changed else unchanged)


def _run_editor(path: Path) -> None:
    if not (os.environ.get("VISUAL") or os.environ.get("EDITOR") or sys.stdin.isatty()):
        raise Unavailable("There is no terminal for an editor. Set EDITOR, or use `rememo write`.")
    try:
        click.edit(filename=str(path))
    except click.ClickException as error:
        raise Unavailable(f"{error.message}, so nothing was saved. Check EDITOR.") from error
