"""Prints a result as JSON or for a person. Colour only on a terminal, and not with NO_COLOR."""

import dataclasses
import json
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import click

from rememo.records import Saved

_Record = TypeVar("_Record")
# Every control character but tab, newline and the escapes that `styled` writes.
_CONTROLS = re.compile(r"\x1b(?!\[\d+m)|[\x00-\x08\x0b-\x1a\x1c-\x1f\x7f-\x9f]")


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def on_screen() -> bool:
    """Whether a person reads the output. A pipe or `--json` is never given a shortened list."""
    return sys.stdout.isatty() and not wants_json()


def can_ask() -> bool:
    """Whether a person is there to answer a question."""
    return sys.stdin.isatty() and on_screen()


def emit(record: _Record, render: Callable[[_Record], str]) -> None:
    """Print the record as JSON, or as `render` words it, with its warnings on stderr."""
    if wants_json():
        fields: Any = record
        click.echo(json.dumps(fields if isinstance(fields, dict) else dataclasses.asdict(fields)))
        return
    if text := render(record):
        print(harmless(text) if sys.stdout.isatty() else text, flush=True)
    warn(getattr(record, "warnings", ()))


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        remark(f"warning: {warning}")


def remark(text: str) -> None:
    """Print on stderr what is no part of the result. With `--json`, print nothing."""
    if not wants_json():
        click.echo(harmless(text), err=True)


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


def indented(text: str) -> str:
    return "\n".join(f"  {line}" for line in text.split("\n"))


def table(rows: Iterable[Sequence[str]]) -> str:
    """The rows, with their cells padded into columns."""
    rows = list(rows)
    widths = [
        max(len(click.unstyle(cell)) for cell in column) for column in zip(*rows, strict=True)
    ]
    return "\n".join(
        "  ".join(
            cell + " " * (width - len(click.unstyle(cell)))
            for cell, width in zip(row, widths, strict=True)
        ).rstrip()
        for row in rows
    )


def saved(result: Saved) -> str:
    known = "Already known; added a source to" if result.changed else "Already known as"
    verb = known if result.repeat else "Saved"
    lines = [f"{verb} {key(result.key)} {dim(f'(version {result.version})')}"]
    if result.redacted:
        lines.append(f"Redacted before saving: {', '.join(result.redacted)}")
    if result.may_replace:
        lines.append("If this replaces one of these, say it again with --supersedes KEY:")
        lines += [f"  {key(other)}" for other in result.may_replace]
    return "\n".join(lines)


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a (done, total) callback. The bar is drawn on stderr, if that is a terminal."""
    with ExitStack() as stack:
        bar: Any = None

        def update(done: int, total: int) -> None:
            nonlocal bar
            if sys.stderr.isatty():
                if bar is None or bar.length != total:
                    stack.close()
                    bar = stack.enter_context(
                        click.progressbar(length=total, label=label, file=sys.stderr)
                    )
                bar.update(done - bar.pos)
                if done >= total:  # The line is ended now, as the caller may print next.
                    stack.close()
                    bar = None

        yield update
