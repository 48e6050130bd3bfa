"""Basic Memory. Its observations and relations are Markdown that rememo reads as it stands."""

import os
from collections.abc import Iterator
from pathlib import Path

from rememo.importers import folders, json_files
from rememo.importers.base import Importer, Item, Place, Problem, SourceNote
from rememo.importers.links import retargeted


def read(source: Path, place: Place) -> Iterator[Item]:
    found = folders.records(source, "basic-memory")
    titles = {
        permalink.lower(): item.note.name
        for item in found
        if isinstance(item, SourceNote)
        for permalink in _short_forms(item.note.text("permalink"))
    }
    for item in found:
        yield retargeted(item, titles) if isinstance(item, SourceNote) else item


def _short_forms(permalink: str) -> Iterator[str]:
    """The permalink with and without its first part, a project's name that links may leave out."""
    return filter(None, (permalink, permalink.partition("/")[2]))


def find(place: Place) -> Iterator[Path]:
    xdg = os.environ.get("XDG_CONFIG_HOME")
    chosen = os.environ.get("BASIC_MEMORY_CONFIG_DIR")
    for folder in filter(None, [chosen, xdg and f"{xdg}/basic-memory", "~/.basic-memory"]):
        if (config := Path(folder, "config.json").expanduser()).is_file():
            yield from _projects(config)
    yield Path.home() / "basic-memory"


def _projects(config: Path) -> Iterator[Path]:
    for found in json_files.objects(config):
        projects = None if isinstance(found, Problem) else found[1].get("projects")
        for entry in projects.values() if isinstance(projects, dict) else ():
            path = json_files.as_text(entry.get("path") if isinstance(entry, dict) else entry)
            if os.path.isabs(path := os.path.expanduser(path)):
                yield Path(path)


IMPORTER = Importer(read, "a Basic Memory project's folder", find)
