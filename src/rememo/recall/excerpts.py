"""Takes whole sentences from a text that does not fit."""

from collections.abc import Sequence

from rememo.index import fulltext
from rememo.index.vocabulary import content_words
from rememo.text import sentences

GAP = " […] "


def excerpt(text: str, room: int, about: str) -> str:
    """The sentences that best match `about`, else the first ones. Empty if none fits."""
    parts = sentences(text)
    worth = [0.0] * len(parts)
    for holders in fulltext.engine().holders(parts, content_words(about)[:60]).values():
        for position in holders:
            worth[position] += 1 / len(holders)
    return joined(parts, choose(parts, worth, room))


def choose(parts: Sequence[str], worth: Sequence[float], room: int) -> list[int]:
    """Positions of the worthiest parts that fit, in order."""
    chosen = []
    for position in sorted(range(len(parts)), key=lambda i: -worth[i]):
        if (cost := len(parts[position]) + len(GAP)) <= room:
            room -= cost
            chosen.append(position)
    return sorted(chosen)


def joined(parts: Sequence[str], chosen: Sequence[int]) -> str:
    text = ""
    for previous, position in zip([None, *chosen], chosen, strict=False):
        text += "" if previous is None else " " if position == previous + 1 else GAP
        text += parts[position]
    return text
