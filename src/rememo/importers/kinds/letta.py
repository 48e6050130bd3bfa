"""Letta's blocks, from an agent file, and its MemFS folders.

What Letta always kept in the prompt becomes a pinned slot if it fits. The label has a prefix, so
that it shadows none of the user's own slots.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from rememo.core.format.json_values import Json, objects_in
from rememo.core.format.keys import SLOTS
from rememo.core.format.links import SUFFIXES
from rememo.core.text import encodable, one_line
from rememo.importers import dates, folders, json_files
from rememo.importers.base import Destination, Importer, Problems, SourceNote, note_of
from rememo.importers.json_files import as_texts, text_of
from rememo.importers.links import retarget
from rememo.store.files import slots

_TOPIC = "letta"
_SYSTEM = "system/"
_INDEX = "MEMORY.md"
_GIT_BACKED = "git-memory-enabled"  # a tag of an agent


def read(source: Path, into: Destination, problems: Problems) -> Iterator[SourceNote]:
    is_memfs = source.is_dir() or source.suffix.lower() in SUFFIXES
    return (_memfs if is_memfs else _agent_file)(source, problems)


def _agent_file(source: Path, problems: Problems) -> Iterator[SourceNote]:
    for line, file in json_files.objects(source, problems):
        blocks = file.get("blocks", file)  # A file without that list should be one block.
        for where, block in json_files.items(blocks, line, problems, "block"):
            if "value" not in block:
                problems.fail(where, "neither a block with a `value` nor a file with `blocks`")
            elif text_of(block, "value"):
                yield _block(source, block, objects_in(file.get("agents")))


def _block(source: Path, block: Json, agents: list[Json]) -> SourceNote:
    label = one_line(text_of(block, "label"))
    note = note_of(
        text_of(block, "value"),
        name=label,
        description=one_line(text_of(block, "description")),
        created=dates.parse(text_of(block, "created_at")),
        updated=dates.parse(text_of(block, "updated_at")),
    )
    record = SourceNote(source, note, label, (_TOPIC,))
    is_shown = not agents or any(_is_in_prompt(block, agent) for agent in agents)
    return _pinned_if_it_fits(record, label) if is_shown else record


def _is_in_prompt(block: Json, agent: Json) -> bool:
    """Whether the block is attached to the agent, and with git-backed memory, in `system/`."""
    if "block_ids" in agent and text_of(block, "id") not in as_texts(agent["block_ids"]):
        return False
    return _GIT_BACKED not in as_texts(agent.get("tags")) or _is_system(text_of(block, "label"))


def _is_system(path: str) -> bool:
    return path.lower().startswith(_SYSTEM)


def _memfs(source: Path, problems: Problems) -> Iterator[SourceNote]:
    """The folder's notes. Letta's prompt holds `system/`, or in memfs-v2 the files at the top."""
    while (source / "memory").is_dir() and not _is_memfs_root(source):
        source = source / "memory"  # from the agent's folder, and in older repositories
    is_v2 = (source / _INDEX).is_file()
    found = (folders.records_with_index if is_v2 else folders.records)(source, _TOPIC, problems)
    paths = {record: _path(record) for record in found}
    # A slot leaves its folder, so links find it by its name.
    names = {f"{path}{suffix}".lower(): path for path in paths.values() for suffix in ("", ".md")}
    for record, path in paths.items():
        if "/" not in path if is_v2 else _is_system(path):
            named = record._replace(note=record.note.with_fields({"name": path}))
            yield _pinned_if_it_fits(retarget(named, names), path.split("/", 1)[-1])
        else:
            yield retarget(record, names)


def _is_memfs_root(folder: Path) -> bool:
    return (folder / _SYSTEM).is_dir() or (folder / _INDEX).is_file()


def _path(record: SourceNote) -> str:
    return encodable("/".join([*record.folders[1:], record.file_name]))


def _pinned_if_it_fits(record: SourceNote, label: str) -> SourceNote:
    # Only plain words go into a label: anything else might be a secret.
    is_plain = re.fullmatch(r"[A-Za-z_/ -]{1,30}", label)
    if not is_plain or len(record.note.body) > slots.DEFAULT_LIMIT:
        return record
    return record._replace(
        note=record.note.with_fields({"type": "slot", "pinned": True}),
        folders=(SLOTS.rstrip("/"),),
        file_name=f"{_TOPIC}_{re.sub(r'[/ -]', '_', label.lower())}",
    )


def find(into: Destination) -> Iterator[Path]:
    for pattern in ("agents/*/memory", "lc-local-backend/memfs/*/memory"):
        yield from sorted((Path.home() / ".letta").glob(pattern))


IMPORTER = Importer(read, "an exported agent file or a MemFS folder", find)
