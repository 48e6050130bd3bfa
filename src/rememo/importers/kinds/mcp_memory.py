"""The MCP reference memory server: a note for each entity, with its observations and relations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rememo.core.format.json_values import Json
from rememo.core.text import one_line
from rememo.importers import json_files
from rememo.importers.base import Destination, Importer, Problems, SourceNote, bullets, note_of
from rememo.importers.json_files import as_texts, text_of


@dataclass
class _Entity:
    type: str = ""
    observations: list[str] = field(default_factory=list)
    relations: list[str] = field(default_factory=list)


def read(source: Path, into: Destination, problems: Problems) -> Iterator[SourceNote]:
    if source.is_dir():
        source = next(iter(sorted(source.glob("memory.json*"), reverse=True)), source)
    entities: defaultdict[str, _Entity] = defaultdict(_Entity)
    for where, row in _rows(source, problems):
        kind = text_of(row, "type").lower() or ("relation" if "from" in row else "entity")
        name, start, end = (one_line(text_of(row, key)) for key in ("name", "from", "to"))
        if kind == "entity" and name:
            entities[name].type = one_line(text_of(row, "entitytype")) or entities[name].type
            entities[name].observations += as_texts(row.get("observations"))
        elif kind == "relation" and start and end:
            verb = one_line(text_of(row, "relationtype")) or "relates_to"
            entities[start].relations.append(f"{verb} [[{end}]]")
        else:
            reason = "neither an entity with a `name` nor a relation with `from` and `to`"
            problems.fail(where, reason)
    for name, entity in entities.items():
        title = f"{name} ({entity.type})" if entity.type else name
        facts = bullets(dict.fromkeys([*entity.observations, *entity.relations]))
        note = note_of(f"# {title}\n\n{facts}", name=name, type="reference")
        yield SourceNote(source, note, name, ("mcp-memory",))


def _rows(source: Path, problems: Problems) -> Iterator[tuple[str, Json]]:
    """The entities and relations of the server's file, or of a saved `read_graph` result."""
    for where, row in json_files.objects(source, problems):
        if "entities" in row:
            yield from json_files.items(row["entities"], where, problems, "entity")
            yield from json_files.items(row.get("relations", []), where, problems, "relation")
        else:
            yield where, row


IMPORTER = Importer(read, "the server's memory.jsonl (its MEMORY_FILE_PATH)")
