"""Commands that move memory in and out."""

import shlex
from typing import Any

import click

from rememo.core.text import counted
from rememo.records import Imported, ImportSources
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, memory


@click.command("import", cls=Command)
@click.argument("kind", required=False)
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option("--dry-run", is_flag=True, help="Show what would be imported, and change nothing.")
@click.option(
    "--from-project", metavar="NAME", help="The project to take from claude-mem or codex."
)
@click.option("--all-projects", is_flag=True, help="Every session here, each into its own project.")
def import_(kind: str | None, path: str | None, **how: Any) -> None:
    """Bring in past sessions, or another tool's memory.

    With no arguments, it lists what it finds on this machine. PATH is needed only if it finds none
    of that KIND, or several.

    \b
    KIND: transcripts, chat, markdown, rules, claude-code, basic-memory,
    mcp-memory, claude-mem, mem0, codex, letta, cline.
    """
    if not (kind or how["all_projects"]):
        output.emit(memory().import_sources(), _sources)
        return
    with output.progress("Importing") as progress:
        result = memory().import_(kind or "transcripts", path, progress=progress, **how)
    output.emit(result, _imported)


@click.command(cls=Command)
@click.argument("folder", metavar="DIR", type=click.Path(readable=False))
def export(folder: str) -> None:
    """Copy the project's notes and your personal ones to a folder.

    `rememo import markdown DIR` brings them back, with their keys and fields.
    """
    with output.progress("Exporting") as progress:
        result = memory().export(folder, progress=progress)
    output.emit(result, lambda r: f"Exported {counted(r.exported, 'note')} to {r.path}")


def _sources(found: ImportSources) -> str:
    if not found.sources:
        return "Found nothing to import. `rememo import --help` lists the kinds that take a path."
    rows = [
        (f"rememo import {s.kind} {shlex.quote(s.path)}", output.dim(f"# {s.records:,} found"))
        for s in found.sources
    ]
    return output.table(rows)


def _imported(result: Imported) -> str:
    counts = [f"{'Would import' if result.dry_run else 'Imported'} {result.imported:,}"]
    counts[0] += f" ({result.updated:,} updated)" if result.updated else ""
    counts.append(f"{result.skipped - result.forgotten:,} unchanged")
    counts += [f"{result.forgotten:,} left out as forgotten"] if result.forgotten else []
    counts += [f"{result.failed:,} could not be read"] if result.failed else []
    counts += [f"{result.left_out:,} left out"] if result.left_out else []
    projects = "".join(f"\n{count:7,}  {name}" for name, count in result.projects.items())
    secrets = f"\nRedacted: {', '.join(result.redacted)}" if result.redacted else ""
    return f"{'; '.join(counts)}.{projects}{secrets}"
