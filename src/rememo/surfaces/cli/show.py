"""Commands that show notes, their old versions, and where they came from."""

from typing import Any

import click

from rememo import records
from rememo.core.format import blocks
from rememo.core.period import local_day, local_time
from rememo.core.text import headline, some_of
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, Number, if_version_option, memory, scope_option
from rememo.surfaces.cli.output import dim, indented, table
from rememo.surfaces.tools.items import joined

_TITLE_ROOM = 70  # characters
_MOST_FILES = 3  # named for a session
_NO_NOTES = "No notes. Save one with `rememo remember TEXT`."


@click.command(cls=Command)
@click.argument("key")
@click.option("--around", metavar="REF", help="Only the messages near this ref of a search hit.")
@click.option(
    "--context", cls=Number, type=click.IntRange(min=0), default=3, help="Messages on each side."
)
@click.option("--project", metavar="NAME", help="The project that KEY is in, if not this one.")
def show(key: str, **part: Any) -> None:
    """Print a note, a conversation or a commit.

    A KEY that ends in `/` prints every note in that folder. `[[Title]]` prints the note that this
    link leads to.
    """
    output.emit(memory().show(key, **part), lambda r: _conversation(r) if r.messages else _note(r))


@click.command("list", cls=Command)
@click.option("--type", metavar="TYPE", help="Only notes of this type.")
@click.option("--topic", metavar="FOLDER", help="Only notes in this folder.")
@scope_option("Only notes in this scope.")
@click.option(
    "--status",
    metavar="STATUS",
    help="Only this status, or `pinned`. `retired` and `forgotten` are otherwise hidden.",
)
@click.option("--session", metavar="ID", help="Only notes that this session wrote.")
@click.option("--since", metavar="WHEN", help="From a date, yesterday, or an age like 7d.")
def list_(**wanted: Any) -> None:
    """List notes, newest first.

    Checkpoints are listed only with `--type checkpoint`, `--topic` or `--session`.
    """
    if_empty = "No notes match." if any(wanted.values()) else _NO_NOTES
    output.emit(memory().list(**wanted), lambda found: _notes(found.notes) or if_empty)


@click.command(cls=Command)
@click.argument("key")
def history(key: str) -> None:
    """Show a note's versions, newest first."""
    output.emit(memory().history(key), _history)


@click.command(cls=Command)
@click.argument("key")
@click.argument("version")
@if_version_option
def restore(key: str, version: str, if_version: str | None) -> None:
    """Bring back an old version of a note."""
    output.emit(memory().restore(key, version, if_version=if_version), output.saved)


def _note(note: records.Shown) -> str:
    version = f"version {note.version}" if note.path else ""
    facts = [note.type, note.status, note.origin or note.author, local_day(note.updated), version]
    head = [f"{output.key(note.key)}  {dim(joined(*facts))}"]
    head += filter(None, [output.bold(note.name), note.description])
    foot = [f"cites {citation}" for citation in note.cites]
    foot += [f"when {line}" for line in note.when] + [f"path {glob}" for glob in note.paths]
    foot += [f"expires {note.expires}"] if note.expires else []
    foot += [f"changes {path}" for path in note.files]
    foot += [
        f"{link.relation} {link.key}{'' if link.exists else ' (missing)'}" for link in note.links
    ]
    foot += [f"{link.key} {link.relation} this" for link in note.backlinks]
    parts = ["\n".join(head), blocks.without_markers(note.body), dim("\n".join(foot))]
    return "\n\n".join(filter(None, parts))


def _conversation(found: records.Shown) -> str:
    parts = [output.key(found.key)]
    parts += [dim(f"({found.earlier} earlier)")] if found.earlier else []
    for message in found.messages:
        speaker = output.bold(joined(message.name, message.role.replace("_", " ")))
        facts = joined(local_time(message.time), f"ref {message.ref}")
        parts.append(f"{speaker}  {dim(facts)}\n{indented(message.text)}")
    parts += [dim(f"({found.later} later)")] if found.later else []
    return "\n\n".join(parts)


def _notes(notes: tuple[records.NoteSummary, ...]) -> str:
    rows = (
        [
            output.key(n.key),
            dim(local_day(n.updated)),
            dim(n.type),
            headline(n.name or n.summary, _TITLE_ROOM),
        ]
        for n in notes
    )
    return table(rows)


def _history(found: records.History) -> str:
    return "\n".join(
        f"{output.key(v.version)}  "
        + dim(joined(local_time(v.written), v.author, "current" * (v.action == "current")))
        + f"\n{indented(v.body)}"
        for v in found.versions
    )


@click.command(cls=Command)
@click.option("--session", metavar="ID", help="What one session added. The id's start is enough.")
@click.option("--scope", metavar="SCOPE", help="Everything in project, team or personal.")
def overview(session: str | None, scope: str | None) -> None:
    """Show what memory holds, and where it came from."""
    output.emit(memory().overview(session=session, scope=scope), _overview)


def _overview(found: records.Overview) -> str:
    latest = f", the latest {len(found.notes)}" if len(found.notes) < found.total else ""
    sections = {
        f"Notes ({found.total}{latest})": "\n".join(map(_provenance, found.notes)) or "none",
        "Sessions": "\n".join(map(_session, found.sessions)),
        "Changes to memory": output.table(
            [local_time(e.time), e.action, e.key] for e in found.edits
        ),
        "Jobs": output.table([job.id, job.status, job.error] for job in found.jobs),
        "To review": f"{found.waiting} (rememo review)" if found.waiting else "",
    }
    return "\n\n".join(
        f"{output.bold(heading)}\n{output.indented(text)}"
        for heading, text in sections.items()
        if text
    )


def _provenance(note: records.Provenance) -> str:
    about = joined(note.type, local_day(note.updated), note.origin, some_of(note.sources, 1))
    return f"{output.key(note.key)}  {note.summary}\n  {output.dim(about)}"


def _session(session: records.SessionSummary) -> str:
    edited = f"edited {some_of(session.files, _MOST_FILES)}" if session.files else ""
    about = joined(session.host, local_time(session.seen), session.checkpoint, edited)
    return f"{output.key(session.id)}  {session.objective}\n  {output.dim(about)}"
