"""Finds given sentences in other text by their words, whatever the case, spacing or emphasis."""

import re
from collections.abc import Collection, Iterable, Iterator

from rememo.notes.purge.traces import WORD
from rememo.store.files.tombstones import MASK

_FEW_CLUES = 40  # Up to here, looking for each is quicker than splitting the text into words.
_SHORTEST_CUT = 12  # characters of a sentence's start that tell it from other sentences
_LONGEST_GAP = 12  # characters between two words
_ELLIPSIS = re.compile(r"[^\w\n]{0,4}…")
# What stands before and after a sentence that is not part of a longer one.
_OPENS = r"(?:^|[\n.!?:;。！？：\"“'(\]]|^\s*[-*])[\s*`]*$"
_CLOSES = r"[*`]*(?:$|[\n.!?;。！？\"”')…])"


def clues_in(clues: Collection[str], lowered: str) -> list[str]:
    """Those of the clues that the lower-case text has."""
    if len(clues) <= _FEW_CLUES:
        return [clue for clue in clues if clue in lowered]
    return [word for word in set(WORD.findall(lowered)) if word in clues]


def clue_of(text: str) -> str:
    """The text's longest word in lower case. Another text that lacks it cannot hold the text."""
    return max(WORD.findall(text.lower()), key=len, default=text.lower())


class Sentences:
    def __init__(self, anywhere: Iterable[str], whole: Iterable[str] = ()) -> None:
        """Those in `whole` count only where they are not part of a longer sentence."""
        self._by_clue: dict[str, list[tuple[list[str], bool]]] = {}
        self._by_start: dict[str, list[tuple[list[str], bool]]] = {}
        for sentence, is_whole in [*((s, False) for s in anywhere), *((s, True) for s in whole)]:
            if words := WORD.findall(lower(sentence)):
                self._by_clue.setdefault(clue_of(" ".join(words)), []).append((words, is_whole))
                self._by_start.setdefault(words[0], []).append((words, is_whole))

    @property
    def clues(self) -> Collection[str]:
        return self._by_clue.keys()

    def spans(self, lowered: str) -> Iterator[tuple[int, int]]:
        """Where the sentences stand in the text, also cut short by an ellipsis."""
        may_be_cut = "…" in lowered
        known = self._by_start if may_be_cut else self._by_clue
        for clue in clues_in(known, lowered):
            for words, is_whole in known[clue]:
                if all(word in lowered for word in (words[:2] if may_be_cut else words)):
                    yield from _occurrences(words, is_whole, lowered)


def lower(text: str) -> str:
    """The text in lower case and of the same length, so that positions carry over."""
    return text.replace("İ", "I").lower()


def _occurrences(words: list[str], is_whole: bool, lowered: str) -> Iterator[tuple[int, int]]:
    start = lowered.find(words[0])
    while start >= 0:
        matched, end = _matched(words, lowered, start)
        before = lowered[max(start - 2 * len(MASK), 0) : start]
        if matched == len(words):
            stands_alone = re.search(_OPENS, before) and re.match(_CLOSES, lowered[end : end + 4])
            if stands_alone or not is_whole:
                yield start, end
        elif matched and _ELLIPSIS.match(lowered, end) and end - start >= _SHORTEST_CUT:
            yield start, end
        start = lowered.find(words[0], start + len(words[0]))


def _matched(words: list[str], lowered: str, start: int) -> tuple[int, int]:
    """How many of the words follow each other from there, and where the last of them ends."""
    if start and (joined := WORD.match(lowered, start - 1)) and joined.end() > start:
        return 0, start
    end = start
    for count, wanted in enumerate(words):
        found = WORD.search(lowered, end, end + _LONGEST_GAP + len(wanted) + 1)
        if not found or found[0] != wanted:
            return count, end
        end = found.end()
    return len(words), end
