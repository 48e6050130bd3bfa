"""Basic Memory. Its observations and relations are Markdown that rememo reads as it stands."""

import os
from collections.abc import Iterator
from pathlib import Path

from rememo.importers import folders, json_files
from rememo.importers.base import Destination, Importer, Problems, SourceNote
from rememo.importers.links import retarget


def read(source: Path, into: Destination, problems: Problems) -> list[SourceNote]:
    records, titles = folders.records(source, "basic-memory", problems), {}
    for record in records:
        permalink = record.note.text("permalink").lower()
        # A link may leave out the permalink's first part, which is the project's name.
        for target in filter(None, (permalink, permalink.partition("/")[2])):
            titles[target] = record.note.name
    return [retarget(record, titles) for record in records]


def find(into: Destination) -> Iterator[Path]:
    xdg = os.environ.get("XDG_CONFIG_HOME")
    chosen = os.environ.get("BASIC_MEMORY_CONFIG_DIR")
    for folder in filter(None, [chosen, xdg and f"{xdg}/basic-memory", "~/.basic-memory"]):
        if (config := Path(folder, "config.json").expanduser()).is_file():
            yield from _projects(config)
    yield Path.home() / "basic-memory"


def _projects(config: Path) -> Iterator[Path]:
    for _, settings in json_files.objects(config, Problems()):
        projects = settings.get("projects")
        for entry in projects.values() if isinstance(projects, dict) else ():
            path = json_files.as_text(entry.get("path") if isinstance(entry, dict) else entry)
            if os.path.isabs(path := os.path.expanduser(path)):
                yield Path(path)


IMPORTER = Importer(read, "a Basic Memory project's folder", find)
