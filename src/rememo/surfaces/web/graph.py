"""Lays linked notes out as trees that grow to the right, so that no label covers another."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

BOX_WIDTH, BOX_HEIGHT = 204, 32
_COLUMN, _ROW, _MARGIN = 264, 44, 4  # pixels
_BULGE = 36  # pixels that an arrow between two boxes of one column stands out to the right
_DEPTH = 3  # links from the centre
_MOST_NOTES = 40  # in one picture


class Edge(NamedTuple):
    source: str
    relation: str
    key: str


class Box(NamedTuple):
    key: str
    x: int
    y: int
    hidden: int  # linked notes that did not fit


class Arrow(NamedTuple):
    link: Edge
    path: str  # SVG


class Cluster(NamedTuple):
    boxes: list[Box]  # the centre first
    arrows: list[Arrow]
    width: int
    height: int


def clusters(links: Sequence[Edge], focus: str = "") -> Iterator[Cluster]:
    """The picture around `focus`; without one, pictures of all notes, the most linked first."""
    touching: dict[str, list[Edge]] = {}
    for link in links:
        if link.key != link.source:
            touching.setdefault(link.source, []).append(link)
            touching.setdefault(link.key, []).append(link)
    neighbours = {
        key: sorted({end for link in own for end in (link.source, link.key)} - {key})
        for key, own in touching.items()
    }
    shown: set[str] = set()
    for centre in [focus] if focus else sorted(neighbours, key=lambda k: (-len(neighbours[k]), k)):
        if centre in neighbours and centre not in shown:
            boxes = _boxes(centre, neighbours)
            shown |= boxes.keys()
            leaving = (link for key in boxes for link in touching[key] if link.source == key)
            yield Cluster(
                list(boxes.values()),
                [_arrow(link, boxes) for link in leaving if link.key in boxes],
                max(box.x for box in boxes.values()) + BOX_WIDTH + _BULGE,
                max(box.y for box in boxes.values()) + BOX_HEIGHT + _MARGIN,
            )


def _boxes(centre: str, neighbours: dict[str, list[str]]) -> dict[str, Box]:
    """A column for each distance from the centre. A box is level with the middle of its branch."""
    depths, children, queue = {centre: 0}, dict[str, list[str]](), [centre]
    for key in queue:
        room = _MOST_NOTES - len(depths) if depths[key] < _DEPTH else 0
        children[key] = [other for other in neighbours[key] if other not in depths][:room]
        depths |= dict.fromkeys(children[key], depths[key] + 1)
        queue += children[key]
    rows: dict[str, float] = {}
    free_rows = iter(range(len(depths)))

    def place(key: str) -> float:
        below = [place(child) for child in children[key]]
        rows[key] = (below[0] + below[-1]) / 2 if below else next(free_rows)
        return rows[key]

    place(centre)
    return {
        key: Box(
            key,
            _MARGIN + depth * _COLUMN,
            _MARGIN + int(rows[key] * _ROW),
            sum(other not in depths for other in neighbours[key]),
        )
        for key, depth in depths.items()
    }


def _arrow(link: Edge, boxes: dict[str, Box]) -> Arrow:
    """A curve between the boxes' facing sides; within one column, out to the right and back."""
    start, end = boxes[link.source], boxes[link.key]
    x1 = start.x + BOX_WIDTH * (start.x <= end.x)
    x2 = end.x + BOX_WIDTH * (end.x <= start.x)
    y1, y2 = start.y + BOX_HEIGHT // 2, end.y + BOX_HEIGHT // 2
    bend = x1 + _BULGE if start.x == end.x else (x1 + x2) // 2
    return Arrow(link, f"M{x1} {y1}C{bend} {y1} {bend} {y2} {x2} {y2}")
