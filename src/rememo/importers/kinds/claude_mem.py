"""claude-mem's database: its observations and session summaries, but not raw prompts."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path

from rememo.core.format.json_values import Json, text_in
from rememo.core.format.note import Note
from rememo.core.text import one_line
from rememo.errors import BadInput
from rememo.importers import dates, json_files
from rememo.importers.base import (
    Destination,
    Importer,
    Problems,
    SourceNote,
    bullets,
    note_of,
    of_this_project,
)
from rememo.importers.json_files import as_texts, lowered, text_of

_FILE = "claude-mem.db"
_DATA_FOLDER = "CLAUDE_MEM_DATA_DIR"
_TYPES = {"decision": "decision", "bugfix": "lesson", "discovery": "reference"}
_SUMMARY = ("request", "investigated", "learned", "completed", "next_steps", "notes")


def read(source: Path, into: Destination, problems: Problems) -> Iterator[SourceNote]:
    source = source / _FILE if source.is_dir() else source
    names = [into.name, *(folder.name for folder in (into.repository, into.worktree))]
    ours = {name.casefold() for name in ([into.from_project] if into.from_project else names)}

    def is_ours(project: str) -> bool:  # A worktree is `parent/worktree`.
        return not ours.isdisjoint({project.casefold(), project.casefold().partition("/")[0]})

    found, sensitive = [], 0
    for table, row in _rows(source):
        own, merged = text_of(row, "project"), text_of(row, "merged_into_project")
        project, part = own if is_ours(own) else merged or own, f"{table} {text_of(row, 'id')}"
        if text_of(row, "type").lower() == "sensitive":
            sensitive += is_ours(project)
        elif (note := _observation(row) if table == "observations" else _summary(row)).body:
            identity = f"claude-mem {own} {part} {_created(row)}"
            found.append(
                (project, SourceNote(source, note, part, ("claude-mem",), identity=identity))
            )
        elif is_ours(project):
            problems.fail(f"{source}, {part}", "it has no text")
    yield from of_this_project(found, is_ours, source, into, problems)
    if sensitive:
        problems.warn(source, f"{sensitive} marked `sensitive` left out")


def _rows(source: Path) -> Iterator[tuple[str, Json]]:
    try:
        with closing(_open_untouched(source)) as database:
            database.row_factory = sqlite3.Row
            database.text_factory = lambda data: data.decode(errors="replace")
            tables = {row[0].lower() for row in database.execute("SELECT name FROM sqlite_master")}
            if not (known := sorted(tables & {"observations", "session_summaries"})):
                raise BadInput(f"{source} has no `observations` table, so it is not {_FILE}.")
            for table in known:  # Columns vary by version.
                rows = database.execute(f"SELECT * FROM {table}")
                yield from ((table, lowered(dict(row))) for row in rows)
    except sqlite3.Error as error:
        raise BadInput(f"Cannot read {source} as claude-mem's database: {error}.") from None


def _open_untouched(source: Path) -> sqlite3.Connection:
    """Open the database without writing. Even read-only, SQLite would make a `-shm` file."""
    if not os.path.exists(f"{source}-wal") and not os.path.exists(f"{source}-journal"):
        return sqlite3.connect(f"{source.as_uri()}?immutable=1", uri=True)
    if os.path.exists(f"{source}-shm"):
        return sqlite3.connect(f"{source.as_uri()}?mode=ro&readonly_shm=1", uri=True)
    # With no `-shm` file, nobody has it open. Without locks, SQLite makes none either.
    unlocked = "win32-none" if os.name == "nt" else "unix-none"
    database = sqlite3.connect(f"{source.as_uri()}?mode=ro&vfs={unlocked}", uri=True)
    database.execute("PRAGMA locking_mode = EXCLUSIVE")
    return database


def _observation(row: Json) -> Note:
    title, kind = one_line(text_of(row, "title")), text_of(row, "type").lower()
    parts = [text_of(row, "narrative", "text"), bullets(_list(row, "facts"))]
    return note_of(
        "\n\n".join(filter(None, parts)) or text_of(row, "subtitle") or title,
        name=title,
        description=one_line(text_of(row, "subtitle")),
        type=_TYPES.get(kind, "project"),
        created=_created(row),
        tags=list(dict.fromkeys(filter(None, [kind, *_list(row, "concepts")]))),
        files=_list(row, "files_modified"),
        files_read=_list(row, "files_read"),
    )


def _summary(row: Json) -> Note:
    sections = ((name.replace("_", " ").capitalize(), text_of(row, name)) for name in _SUMMARY)
    return note_of(
        "\n\n".join(f"{heading}: {text}" for heading, text in sections if text),
        type="project",
        status="done",
        created=_created(row),
        files=_list(row, "files_edited"),
    )


def _created(row: Json) -> str | None:
    return dates.parse(text_of(row, "created_at")) or dates.parse(text_of(row, "created_at_epoch"))


def _list(row: Json, column: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        return as_texts(json.loads(text_of(row, column)))
    return as_texts(text_of(row, column))


def find(into: Destination) -> list[Path]:
    usual = Path.home() / ".claude-mem"
    chosen = os.environ.get(_DATA_FOLDER) or _data_folder_in(usual / "settings.json")
    return [Path(os.path.expanduser(chosen or usual), _FILE)]


def _data_folder_in(settings: Path) -> str:
    """The data folder that the settings name. Older files nest their values under `env`."""
    for _, values in json_files.objects(settings, Problems()) if settings.is_file() else ():
        return text_in(values, "env", _DATA_FOLDER) or text_of(values, _DATA_FOLDER.lower())
    return ""


IMPORTER = Importer(read, _FILE, find)
