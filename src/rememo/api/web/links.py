"""The links between notes: all of them, and the dead ones."""

from typing import NamedTuple

from rememo.api.web import items
from rememo.api.web.items import Item
from rememo.notes import check
from rememo.store.index import catalog, links
from rememo.store.workspace import Workspace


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
    dead = check.dead_links(workspace.index, workspace.worktree, notes)
    return Network(
        [Edge(link.source, link.relation, link.key) for link in resolved if link.key],
        {note.key: items.of_note(note) for note in notes},
        [(items.of_note(note), target) for note, target in dead],
    )
