"""What a purge changed, or would change, and what it saw and left."""

from collections import Counter
from collections.abc import Iterable

from rememo.core.text import one_line
from rememo.notes.purge.sentences import clues_in, lower
from rememo.records import Masked

_MOST_EXAMPLES = 3
_CONTEXT = 40  # characters on either side of a change
_COMMON = 1000  # uses of a word, from which it is not rare
_MOST_NAMED = 12


class Tally:
    def __init__(self, rare_words: Iterable[str]) -> None:
        self.counts: Counter[str] = Counter()
        self.elsewhere = 0  # rows of other projects that hold a trace
        self.holders: set[str] = set()  # the notes, commits and files that were left as they are
        self.left: list[str] = []  # texts in the state that still hold a trace
        self._examples: dict[str, dict[str, None]] = {}
        self._uses = dict.fromkeys(rare_words, 0)
        self._spellings: dict[str, dict[str, None]] = {}

    def add(self, place: str, example: str = "") -> None:
        """Count one change in a place, such as `notes`."""
        self.counts[place] += 1
        examples = self._examples.setdefault(place, {})
        if example and len(examples) < _MOST_EXAMPLES:
            examples[example] = None

    def see(self, text: str) -> None:
        """Count the rare words in a text that remains after the purge."""
        if not self._uses:
            return
        for word in clues_in(self._uses, lowered := lower(text)):
            start = lowered.index(word)
            self._spellings.setdefault(word, {})[text[start : start + len(word)]] = None
            self._uses[word] += lowered.count(word)
            if self._uses[word] >= _COMMON:
                del self._uses[word]

    def masked(self) -> tuple[Masked, ...]:
        return tuple(Masked(at, n, tuple(self._examples[at])) for at, n in self.counts.items())

    def remaining(self) -> tuple[str, ...]:
        """The rare words that remain, rarest first, as they are spelled there."""
        used = [word for word, count in self._uses.items() if count]
        rarest = sorted(used, key=self._uses.__getitem__)[:_MOST_NAMED]
        return tuple(spelling for word in rarest for spelling in self._spellings[word])


def example(old: str, new: str) -> str:
    """The new text around its first change. It never shows what was masked."""
    at = next((i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), 0)
    start = new.rfind("\n", 0, at) + 1
    if start < at - _CONTEXT:  # Begin at a word, in scripts that have spaces.
        start = new.find(" ", at - _CONTEXT, at) + 1 or at - _CONTEXT
    return one_line(new[start : at + 2 * _CONTEXT].partition("\n")[0])
