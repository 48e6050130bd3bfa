"""A text being searched for secrets, and the marks that take their place."""

import re
from collections.abc import Callable, Iterable, Iterator

Found = tuple[int, int, str]  # start, end, and the secret's kind or its mark
Look = Callable[["Scan", int, int], list[Found]]  # takes the start and end of a word
MARK = "[redacted "
_LONGEST_KIND = 40
_LONGEST_WORD = 20
_REACH = 600  # characters on either side of a word, beyond which no judgement looks
_LINE = 200  # characters of a line that count as context


def lower(text: str) -> str:
    """The text in lower case and of the same length, so that positions carry over."""
    return text.replace("İ", "I").lower()


def replaced(text: str, spans: Iterable[Found]) -> str:
    """The text with its mark in place of each of the sorted spans, which may overlap."""
    parts, position = [], 0
    for start, end, mark in spans:
        if start >= position:
            parts += [text[position:start], mark]
        position = max(position, end)
    return "".join([*parts, text[position:]])


class Scan:
    def __init__(self, text: str) -> None:
        self.text = text
        self.lowered = lower(text)

    def has(self, clues: Iterable[str]) -> bool:
        for clue in clues:  # noqa: SIM110 (a generator made all of redaction a fifth slower)
            if clue in self.lowered:
                return True
        return False

    def near(self, words: Iterable[str], look: Look) -> Iterator[Found]:
        """What `look` finds at each place of each lower-case word, outside earlier marks.

        Pasted logs repeat themselves, so surroundings that held nothing are not looked at again.
        """
        text, lowered, has_marks = self.text, self.lowered, MARK in self.lowered
        for word in [word for word in words if word in lowered]:
            harmless: set[int] = set()
            start = lowered.find(word)
            while start >= 0:
                end = start + len(word)
                around = hash(text[start - _REACH : end + _REACH]) if start >= _REACH else start
                if around not in harmless and not (has_marks and self._is_in_mark(start)):
                    if found := look(self, start, end):
                        yield from found
                        end = max(end, *(stop for _, stop, _ in found))
                    else:
                        harmless.add(around)
                start = lowered.find(word, end)

    def _is_in_mark(self, position: int) -> bool:
        mark = self.lowered.rfind(MARK, max(position - _LONGEST_KIND, 0), position)
        return mark >= 0 and "]" not in self.lowered[mark:position]

    def line_before(self, position: int) -> str:
        return self.text[max(position - _LINE, 0) : position].rpartition("\n")[2]

    def word_before(self, position: int) -> str:
        """The word before that position. Empty unless a single space stands between."""
        words = self.text[max(position - _LONGEST_WORD, 0) : position].split(" ")
        return words[-2].rpartition("\n")[2] if len(words) > 1 and not words[-1] else ""

    def line_after(self, position: int) -> str:
        return self.text[position : position + _LINE].partition("\n")[0]

    def end_of_run(self, position: int) -> int:
        """Where a value ends that was too long to be looked at whole."""
        run = re.compile(r"[^\s\"'`<]*").match(self.text, position)
        return run.end() if run else position
