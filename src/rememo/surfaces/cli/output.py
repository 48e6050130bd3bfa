"""Prints a result as JSON or for a person. Colour only on a terminal, and not with NO_COLOR."""

import dataclasses
import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import click

from rememo.records import RuleAdded, Saved

_Record = TypeVar("_Record")
# Every control character but tab, newline and the escapes that `styled` writes.
_CONTROLS = re.compile(r"\x1b(?!\[\d+m)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]")
_COMMAND = re.compile(r"`[^`]+`")
_LEAD = re.compile(r" *(?:[->] )?")  # a line's indentation, and its bullet or quotation mark
_LEAST_ROOM = 20  # characters; a narrower column is not worth wrapping into


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def on_screen() -> bool:
    """Whether a person reads the output. A pipe or `--json` is never given a shortened list."""
    return sys.stdout.isatty() and not wants_json()


def can_ask() -> bool:
    """Whether a person is there to answer a question."""
    return sys.stdin.isatty() and on_screen()


def emit(record: _Record, render: Callable[[_Record], str], *, with_warnings: bool = True) -> None:
    """Print the record as JSON, or as `render` words it, with its warnings on stderr."""
    if wants_json():
        fields: Any = record
        click.echo(json.dumps(fields if isinstance(fields, dict) else dataclasses.asdict(fields)))
        return
    show(render(record))
    if with_warnings:
        warn(getattr(record, "warnings", ()))


def show(text: str) -> None:
    if text:
        print(harmless(text) if sys.stdout.isatty() else text, flush=True)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        remark(f"warning: {warning}")


def remark(text: str) -> None:
    """Print on stderr what is no part of the result. With `--json`, print nothing."""
    if not wants_json():
        click.echo(wrapped(harmless(text)), err=True)


def confirm(question: str, *, default: bool = False) -> bool:
    return click.confirm(wrapped(harmless(question)), default, err=True)


def choose(choices: list[str], default: str) -> str:
    """Ask for one of the choices by its first letter, and return that choice."""
    by_letter = {choice[0]: choice for choice in choices}
    question = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
    letters = click.Choice(list(by_letter), case_sensitive=False)
    return by_letter[click.prompt(question, default[0], type=letters, show_choices=False)]


def harmless(text: str) -> str:
    """The text without control characters, by which stored text could drive the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def styled(text: str, **style: Any) -> str:
    in_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return click.style(text, **style) if in_colour and text else text


def key(text: str) -> str:
    return styled(text, fg="cyan")


def bold(text: str) -> str:
    return styled(text, bold=True)


def dim(text: str) -> str:
    return styled(text, dim=True)


def screen_width() -> int:
    return shutil.get_terminal_size().columns


def wrapped(text: str, margin: int = 0) -> str:
    """In a terminal, the text with long lines broken between words, and never inside a command.

    `margin` is the column at which the text will start.
    """
    room = screen_width() - margin
    if not sys.stdout.isatty() or room < _LEAST_ROOM:
        return text

    def fold(line: str) -> str:
        if len(click.unstyle(line)) <= room:
            return line
        lead = _LEAD.findall(line)[0].replace("-", " ")
        glued = _COMMAND.sub(lambda command: command[0].replace(" ", "\0"), line)
        return textwrap.fill(
            glued, room, subsequent_indent=lead, break_long_words=False, break_on_hyphens=False
        ).replace("\0", " ")

    return "\n".join(map(fold, text.split("\n")))


def indented(text: str) -> str:
    return "  " + wrapped(text, margin=2).replace("\n", "\n  ")


def table(rows: Iterable[Sequence[str]]) -> str:
    """The rows, with their cells padded into columns. The last one wraps."""
    rows = list(rows)
    widths = [max(map(len, map(click.unstyle, column))) for column in zip(*rows, strict=True)]
    lines = []
    for *cells, last in rows:
        padded = zip(cells, widths, strict=False)
        start = "".join(c + " " * (width + 2 - len(click.unstyle(c))) for c, width in padded)
        margin = len(click.unstyle(start))
        lines.append((start + wrapped(last, margin).replace("\n", "\n" + " " * margin)).rstrip())
    return "\n".join(lines)


def redactions(result: Saved | RuleAdded) -> list[str]:
    return [f"Redacted before saving: {', '.join(result.redacted)}"] if result.redacted else []


def saved(result: Saved) -> str:
    known = "Already known; added a source to" if result.changed else "Already known as"
    verb = known if result.repeat else "Saved"
    lines = [f"{verb} {key(result.key)} {dim(f'(version {result.version})')}"]
    lines += redactions(result)
    if result.may_replace:
        lines.append("If this replaces one of these, say it again with --supersedes KEY:")
        lines += [f"  {key(other)}" for other in result.may_replace]
    return "\n".join(lines)


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a (done, total) callback. In a terminal it keeps one line, and erases it when done."""
    shown = ""

    def update(done: int, total: int) -> None:
        nonlocal shown
        line = f"{label}… {100 * done // total}%" if done < total else ""
        if line != shown and sys.stderr.isatty():
            click.echo(f"\r{' ' * len(shown)}\r{line}", nl=False, err=True)
            shown = line

    try:
        yield update
    finally:
        update(0, 0)
