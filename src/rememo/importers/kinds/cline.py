"""Cline's memory bank."""

from collections.abc import Iterator
from pathlib import Path

from rememo.importers import folders
from rememo.importers.base import Destination, Importer, Problems, SourceNote

_FOLDER = "memory-bank"
_OPEN = {"type": "task", "status": "open"}  # The brief lists these; a checkpoint would expire.
_FIELDS = {
    "projectbrief": {"description": "The project's goals"},
    "productcontext": {"description": "What the project is for"},
    "systempatterns": {"description": "The design and its patterns"},
    "techcontext": {"description": "The stack and its set-up"},
    "activecontext": {"description": "Current work and next steps", **_OPEN},
    "progress": {"description": "Status and known problems", **_OPEN},
}


def read(source: Path, into: Destination, problems: Problems) -> Iterator[SourceNote]:
    bank = source / _FOLDER if (source / _FOLDER).is_dir() else source
    for record in folders.records(bank, "cline", problems):
        known = _FIELDS.get(record.file_name.lower(), {})
        fields = {name: value for name, value in known.items() if not record.note.text(name)}
        yield record._replace(note=record.note.with_fields(fields))


IMPORTER = Importer(read, f"the {_FOLDER} folder", lambda into: [into.worktree / _FOLDER])
