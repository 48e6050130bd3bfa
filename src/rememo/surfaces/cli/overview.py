"""`rememo overview`: what memory holds, and where it came from."""

import click

from rememo import records
from rememo.core.period import local_day, local_time
from rememo.core.text import some_of
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, memory
from rememo.surfaces.tools.items import joined


@click.command(cls=Command)
@click.option("--session", metavar="ID", help="What one session added. The id's start is enough.")
@click.option("--scope", metavar="SCOPE", help="Everything in project, team or personal.")
def overview(session: str | None, scope: str | None) -> None:
    """Show what memory holds, and where it came from."""
    output.emit(memory().overview(session=session, scope=scope), _overview)


def _overview(found: records.Overview) -> str:
    latest = f", the latest {len(found.notes)}" if len(found.notes) < found.total else ""
    sections = {
        f"Notes ({found.total}{latest})": "\n".join(map(_note, found.notes)) or "none",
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


def _note(note: records.Provenance) -> str:
    about = joined(note.type, local_day(note.updated), note.origin, some_of(note.sources, 1))
    return f"{output.key(note.key)}  {note.summary}\n  {output.dim(about)}"


def _session(session: records.SessionSummary) -> str:
    edited = f"edited {', '.join(session.files)}" if session.files else ""
    about = joined(session.host, local_time(session.seen), session.checkpoint, edited)
    return f"{output.key(session.id)}  {session.objective}\n  {output.dim(about)}"
