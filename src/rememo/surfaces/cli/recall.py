"""Commands that show what agents are given, and the one that hands work on."""

from typing import Any

import click

from rememo import records
from rememo.core.period import local_time
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Command, Number, QuoteCommand, memory

_budget = click.option(
    "--budget", cls=Number, type=click.IntRange(min=0), help="At most this many characters."
)


@click.command(cls=QuoteCommand)
@click.argument("topic", required=False, type=TEXT)
@_budget
def brief(topic: str | None, budget: int | None) -> None:
    """Print what an agent is given when a session starts."""
    output.emit(memory().brief(topic, budget=budget), _context)


@click.command(cls=QuoteCommand)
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
def log(limit: int, session: str | None) -> None:
    """Show what agents were given, and each change or refusal."""
    output.emit(memory().log(limit=limit, session=session), _log)


def _context(context: records.Context) -> str:
    verdicts = output.table(
        ["sent" if c.sent else "left out", f"{c.score:.2f}", output.key(c.key), c.reason]
        for c in context.candidates
    )
    return "\n\n".join(filter(None, [context.text, verdicts]))


def _log(found: records.Log) -> str:
    lines = []
    for entry in reversed(found.entries):
        who = f"{entry.agent} {entry.session[:8]}".strip()
        start = f"{output.dim(local_time(entry.time))}  {who}  {entry.action}"
        if entry.text:
            text = output.dim(output.indented(entry.text))
            lines.append(f"{start}  {len(entry.text):,} characters\n{text}")
        else:
            lines.append(f"{start}  {output.key(entry.key) or entry.detail}")
    return "\n".join(lines) or "No entries."
