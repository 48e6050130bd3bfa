"""Commands that ask about past work."""

import os
import pickle
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import click

from rememo import records
from rememo.core import relay
from rememo.core.entries import SAID_BY
from rememo.core.format.keys import SEARCHED_KINDS
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Command, Number, QueryCommand, memory
from rememo.surfaces.tools import items

_HIT_ROOM = 300  # characters
_LATEST_SESSIONS, _MATCHING_SESSIONS = 10, 30
_since = click.option("--since", metavar="WHEN", help="From a date, yesterday, or an age like 7d.")
_until = click.option("--until", metavar="WHEN", help="Up to and including a date, or an age.")
_limit = partial(click.option, "--limit", cls=Number, type=click.IntRange(min=1))


@click.command(cls=QueryCommand)
@click.argument("query", type=TEXT)
@_limit(default=10, help="How many hits.")
@click.option(
    "--kind", type=click.Choice(SEARCHED_KINDS), help="Only this kind. Checkpoints need it."
)
@click.option("--speaker", type=click.Choice(SAID_BY), help="Only what you, or an agent, said.")
@_since
@_until
@click.option("--file", metavar="PATH", help="Only what cites or changed this file or folder.")
@click.option("--all-projects", is_flag=True, help="Search your other projects too.")
def search(query: str, **options: Any) -> None:
    """Search notes, conversations, past errors and commits.

    With a filter, a QUERY of "" lists the newest matches.
    """
    found = _from_a_server(query=query, **options) or memory().search(query, **options)
    output.emit(found, lambda r: _listed(items.hit(h, query, _HIT_ROOM) for h in r.hits))
    if "reindex" in found.method or not found.hits:
        output.remark(f"Searched by {found.method}.")


def _from_a_server(**request: Any) -> records.Hits | None:
    """A session's server has the model and the vectors loaded already."""
    with suppress(FileNotFoundError):  # The current folder is gone, which `memory` reports.
        if answer := relay.ask("search", dict(os.environ), os.getcwd(), request):
            found: records.Hits = pickle.loads(answer)
            return found
    return None


@click.command(cls=Command)
@_since
@_until
@click.option("--branch", help="Only sessions that worked on this branch.")
@click.option("--file", metavar="PATH", help="Only sessions that edited this file or folder.")
@_limit(help="How many sessions.")
def sessions(limit: int | None, **filters: Any) -> None:
    """List past sessions, with what each was about and concluded.

    Without `--limit` or `--json`, it lists the latest 10, or 30 with a filter.
    """
    is_filtered = any(filters.values())
    if not (limit or output.wants_json()):
        limit = _MATCHING_SESSIONS if is_filtered else _LATEST_SESSIONS
    none = "No sessions. Bring in past ones with `rememo import transcripts`."
    found = memory().sessions(limit=limit, **filters)
    output.emit(found, lambda r: _sessions(r) or ("No sessions match." if is_filtered else none))


@click.command(cls=Command)
@click.argument("place", metavar="PATH[:LINE]")
@_limit(default=10, help="How many commits, and how many sessions.")
def why(place: str, limit: int) -> None:
    """Show the notes, commits and sessions behind a file or a line."""
    output.emit(memory().why(place, limit=limit), _why)


def _listed(listed: Iterable[items.Item]) -> str:
    """A session's command is given once, with the first of its items."""
    texts, told = [], {""}
    for item in listed:
        lines = [f"{output.key(item.key)}  {output.dim(item.facts)}", output.indented(item.text)]
        if item.resume not in told:  # It is not wrapped, so that it can be copied.
            lines.append(output.dim(f"  Reopen: {item.resume}"))
        told.add(item.resume)
        texts.append("\n".join(lines))
    return "\n\n".join(texts) or "No matches."


def _sessions(found: records.SessionList) -> str:
    more = f"\n\n{found.omitted:,} earlier. Use --since or --limit." if found.omitted else ""
    return _listed(map(items.session, found.sessions)) + more if found.sessions else ""


def _why(found: records.Why) -> str:
    sections = [
        f"{output.bold(heading)}\n\n{_listed(listed)}"
        for heading, listed in items.why(found).items()
    ]
    return "\n\n".join(sections) or f"No note, commit or session is known for {found.path}."
