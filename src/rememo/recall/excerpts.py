"""Takes whole sentences from a text that does not fit."""

import re
from collections.abc import Sequence

from rememo.core.language import stems
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.text import one_line, sentences, unwrapped

GAP = " […] "
_MOST_WORDS = 60  # of `about`
_NEXT_TO_A_MATCH = 0.5  # of its worth, for the sentence after it: what a heading announces


def excerpt(text: str, room: int, about: str) -> str:
    """The sentence that best matches `about`, with others that do, or else the first ones.

    Only a matching sentence that is longer than the room is cut. Otherwise, empty if none fits.
    """
    parts = list(map(one_line, sentences(unwrapped(text))))
    matched = _matched(parts, about)
    worth = [
        own + _NEXT_TO_A_MATCH * before for own, before in zip(matched, [0, *matched], strict=False)
    ]
    if any(matched):
        best = matched.index(max(matched))
        if len(parts[best]) + len(GAP) > room:
            return _around_the_match(parts[best], room, about)
        worth[best] = max(worth) + 1
    return _joined(parts, _choose(parts, worth, room))


def _choose(parts: Sequence[str], worth: Sequence[float], room: int) -> list[int]:
    """Positions of the worthiest parts that fit, in order."""
    chosen = []
    for position in sorted(range(len(parts)), key=lambda i: -worth[i]):
        if (cost := len(parts[position]) + len(GAP)) <= room:
            room -= cost
            chosen.append(position)
    return sorted(chosen)


def _joined(parts: Sequence[str], chosen: Sequence[int]) -> str:
    text = ""
    for previous, position in zip([None, *chosen], chosen, strict=False):
        text += "" if previous is None else " " if position == previous + 1 else GAP
        text += parts[position]
    return text


def _matched(parts: Sequence[str], about: str) -> list[float]:
    """How well each part matches `about`. A word counts for less the more parts hold it."""
    worth = [0.0] * len(parts)
    wanted = content_words(about)[:_MOST_WORDS]
    for word, holders in stems.holders(parts, wanted).items() if wanted else ():
        for position in holders:
            worth[position] += prior(word) / len(holders)
    return worth


def _around_the_match(sentence: str, room: int, about: str) -> str:
    """The words either side of the best one, with a mark where the rest is missing."""
    pieces = re.findall(r"\S{1,40}\s*", sentence)
    matched = _matched(pieces, about)
    best = matched.index(max(matched))
    start = stop = best
    room -= 2 * len(GAP)
    for position in sorted(range(len(pieces)), key=lambda i: abs(i - best)):
        if (room := room - len(pieces[position])) < 0:
            break
        start, stop = min(start, position), max(stop, position + 1)
    kept = "".join(pieces[start:stop]).strip()
    return kept and f"{GAP * bool(start)}{kept}{GAP * (stop < len(pieces))}".strip()
