"""The links between notes: all of them, the dead ones, and those that a change breaks."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from rememo.api.web import items
from rememo.api.web.items import Item
from rememo.core.text import some_of
from rememo.notes import check
from rememo.records import Forgotten, Saved
from rememo.store.index import catalog, links
from rememo.store.workspace import Workspace

_Result = TypeVar("_Result", Saved, Forgotten)
_MOST_NAMED = 5  # notes, in one warning


class Edge(NamedTuple):
    source: str
    relation: str
    key: str


class Network(NamedTuple):
    edges: list[Edge]
    notes: dict[str, Item]  # by key, each that has a link in either direction
    dead: list[tuple[Item, str]]  # a current note, and a target in it that names nothing


def network(workspace: Workspace) -> Network:
    resolved = links.resolved(workspace.index)
    keys = {end for link in resolved for end in (link.source, link.key)}
    notes = catalog.find_all(workspace.index, keys)
    dead = check.dead_links(workspace.index, notes)
    return Network(
        [Edge(link.source, link.relation, link.key) for link in resolved if link.key],
        {note.key: items.of_note(note) for note in notes},
        [(items.of_note(note), target) for note, target in dead],
    )


def warn_of_broken_links(workspace: Workspace, key: str, change: Callable[[], _Result]) -> _Result:
    """Make a change to a note, and warn of each link that no longer leads to it."""
    before = set(links.reaching(workspace.index, key))
    result: _Result = change()
    broken: list[str] = _warnings(before - set(links.reaching(workspace.index, key)))
    return replace(result, warnings=(*result.warnings, *broken))


def _warnings(broken: set[links.Resolved]) -> list[str]:
    sources: dict[str, list[str]] = {}
    for link in sorted(broken):
        if link.relation != "supersedes":
            sources.setdefault(link.target, []).append(link.source)
    return [
        f"`[[{target}]]` no longer leads to this note, in {some_of(keys, _MOST_NAMED)}."
        for target, keys in sources.items()
    ]
