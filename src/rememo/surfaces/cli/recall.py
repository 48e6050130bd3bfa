"""Commands that show what agents are given, and the one that hands work on."""

from typing import Any

import click

from rememo import records
from rememo.core.period import local_time
from rememo.core.text import some_of
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Command, Number, QueryCommand, memory

_budget = click.option(
    "--budget", cls=Number, type=click.IntRange(min=0), help="At most this many characters."
)


@click.command(cls=QueryCommand)
@click.argument("topic", required=False, type=TEXT)
@_budget
def brief(topic: str | None, budget: int | None) -> None:
    """Print your rules and the latest work, or the work on a TOPIC."""
    output.emit(memory().brief(topic, budget=budget), _context)


@click.command(cls=QueryCommand)
@click.argument("prompt", type=TEXT)
@_budget
@click.option("--explain", is_flag=True, help="Say why each candidate was sent or left out.")
def recall(prompt: str, budget: int | None, explain: bool) -> None:
    """Print what an agent would be given along with a prompt.

    It prints nothing if nothing is relevant.
    """
    output.emit(memory().recall(prompt, budget=budget, explain=explain), _context)


@click.command(cls=Command)
@click.option("--host", metavar="HOST", help="The agent that wrote the transcript.")
@click.option("--transcript", metavar="FILE", help="The session's transcript.")
@click.option("--session", metavar="ID", help="The session to hand over.")
@click.option("--focus", type=TEXT, help="What the next session most needs to know.")
def checkpoint(**request: Any) -> None:
    """Save a handoff for the next session now."""
    output.emit(memory().checkpoint(**request), output.saved)


@click.command(cls=Command)
@click.option("--limit", cls=Number, default=50, help="How many entries.")
@click.option("--session", metavar="ID", help="Only this session's entries.")
@click.option("--full", is_flag=True, help="In a terminal too, print the text that was given.")
def log(limit: int, session: str | None, full: bool) -> None:
    """Show what agents were given, and each change or refusal."""
    found = memory().log(limit=limit, session=session)
    with_text = full or not output.on_screen()
    output.emit(found, lambda r: _log(r, with_text))
    if not with_text and any(entry.text for entry in found.entries):
        output.remark("`rememo log --full` prints the text that agents were given.")


def _context(context: records.Context) -> str:
    verdicts = output.table(
        ["sent" if c.sent else "left out", f"{c.score:.2f}", output.key(c.key), c.reason]
        for c in context.candidates
    )
    return "\n\n".join(filter(None, [context.text, verdicts]))


def _log(found: records.Log, with_text: bool) -> str:
    lines = []
    for entry in reversed(found.entries):
        who = f"{entry.agent} {entry.session[:8]}".strip()
        what = output.key(entry.key) or entry.detail
        if entry.text:
            keys = output.key(some_of(list(dict.fromkeys(item.key for item in entry.given)), 1))
            what = f"{len(entry.text):,} characters  {keys}"
        lines.append(f"{output.dim(local_time(entry.time))}  {who}  {entry.action}  {what}".strip())
        if entry.text and with_text:
            lines.append(output.dim(output.indented(entry.text)))
    return "\n".join(lines) or "No entries."
