"""A picture of how notes link, and the links that lead nowhere."""

from itertools import islice
from typing import NamedTuple

from starlette.responses import Response

from rememo.notes import check
from rememo.store.index import catalog, links
from rememo.store.workspace import Workspace
from rememo.surfaces.web import graph, items
from rememo.surfaces.web.graph import Edge
from rememo.surfaces.web.items import ListedItem
from rememo.surfaces.web.site import Visit

_PAGE = 8  # pictures


class Network(NamedTuple):
    edges: list[Edge]
    notes: dict[str, ListedItem]  # by key, each that has a link in either direction
    dead: list[tuple[ListedItem, str]]  # a current note, and a target in it that names nothing


def picture(visit: Visit) -> Response:
    network, focus, limit = visit.query(_load_network), visit["key"], visit.limit(_PAGE)
    clusters = list(islice(graph.clusters(network.edges, focus), limit + 1))
    drawn = {box.key for cluster in clusters[:limit] for box in cluster.boxes}
    return visit.render(
        "links",
        clusters=clusters[:limit],
        more=limit * 2 if len(clusters) > limit else 0,
        notes={key: note for key, note in network.notes.items() if key in drawn},
        dead=[(note, target) for note, target in network.dead if focus in ("", note.key)],
        width=graph.BOX_WIDTH,
        height=graph.BOX_HEIGHT,
    )


def _load_network(workspace: Workspace) -> Network:
    resolved = links.resolved(workspace.index)
    keys = {end for link in resolved for end in (link.source, link.key)}
    notes = catalog.find_all(workspace.index, keys)
    dead = check.dead_links(workspace.index, workspace.worktree, notes)
    return Network(
        [Edge(link.source, link.relation, link.key) for link in resolved if link.key],
        {note.key: items.of_note(note) for note in notes},
        [(items.of_note(note), target) for note, target in dead],
    )
