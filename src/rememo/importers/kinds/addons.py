"""Importers that add-ons give: a function from a path to a mapping for each note."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rememo.core.text import digest, one_line
from rememo.importers import dates, headers, note_intake
from rememo.importers.base import Destination, Importer, Item, Problems, SourceNote, note_of
from rememo.importers.json_files import text_of
from rememo.store.workspace import Workspace

_HOOK = "importers"


def importers(workspace: Workspace) -> dict[str, Importer]:
    kinds = workspace.addons.owners(_HOOK)
    return {kind: Importer(partial(_read, workspace, kind)) for kind in kinds}


def _read(
    workspace: Workspace, kind: str, source: Path, into: Destination, problems: Problems
) -> Iterator[Item]:
    for number, given in enumerate(workspace.addons.function(_HOOK, kind)(source), 1):
        where, time = f"{source}, record {number}", str(given.get("time") or "")
        if not (text := text_of(given, "text")):
            problems.fail(where, "it has no `text`")
            continue
        created = dates.parse_or_warn(time, where, problems)
        fields = {name: one_line(text_of(given, name)) for name in ("name", "description", "type")}
        note = headers.without_control_fields(note_of(text, **fields, created=created))
        yield SourceNote(
            source, note, text_of(given, "id") or digest(text), (note_intake.topic_for(kind),)
        )
