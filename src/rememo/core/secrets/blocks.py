"""Secrets that are marked at their ends: `<private>` blocks and PEM keys."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

Span = tuple[int, int]
_OPENER = len("<private>")
_CONTEXT = 12  # characters on either side, by which an opener is known again after an edit
_KEY_MARKER = r"-----(BEGIN|END) [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
_KEY_START = r"MII[A-Za-z0-9+/]{4}|(?<![A-Za-z0-9+/])(?![0-9a-f]{40})[A-Za-z0-9+/]{40}"
_KEY_LINES = r"[A-Za-z0-9+/=]++(?:[^A-Za-z]{1,12}?[A-Za-z0-9+/=]{16,}+)*+"
_KEY_HEADERS = 300  # characters that may come before the key itself


def private_texts(text: str, keep: str) -> Iterator[Span]:
    """The `<private>` blocks. One that is never closed hides the rest, except what `keep` has."""
    closed, unclosed = _tags(text)
    known = {side for start in _tags(keep)[1] for side in _sides(keep, start)}
    yield from (span for span in closed if known.isdisjoint(_sides(text, span[0])))
    for start in unclosed:
        if known.isdisjoint(_sides(text, start)):
            yield from _new_text(text, start, keep)
            return


def private_keys(text: str) -> Iterator[Span]:
    """The PEM keys. A marker with no key after it is only a mention."""
    for marker, following in pairwise([*re.finditer(_KEY_MARKER, text), None]):
        if not marker or marker[1] == "END":
            continue
        inside = text[marker.end() : following.start() if following else None]
        key = re.search(_KEY_START, inside[:_KEY_HEADERS])
        if following and following[1] == "END" and (key or re.match(r"\s*\n\S+\n", inside)):
            yield marker.start(), following.end()
        elif key and (lines := re.match(_KEY_LINES, inside[key.start() :])):
            start = marker.end() + key.start()
            yield start if inside[: key.start()].strip() else marker.start(), start + lines.end()


def _tags(text: str) -> tuple[list[Span], list[int]]:
    """The outermost closed blocks, and the openers that are left.

    One that is joined to a word, as in `Channel<Private>`, counts only if it is closed.
    """
    closed: list[Span] = []
    opened: list[tuple[int, bool]] = []
    for tag in re.finditer(r"(?i)(?<!`)<private>|`<private>(?!`)|</private>", text):
        if tag[0][1] != "/":
            start = tag.end() - _OPENER
            opened.append((start, bool(re.match(r"(?a)\w", text[max(start - 1, 0) : start]))))
        elif opened:
            start = opened.pop()[0]
            while closed and closed[-1][0] > start:
                closed.pop()
            closed.append((start, tag.end()))
    return closed, [start for start, is_joined in opened if not is_joined]


def _sides(text: str, start: int) -> set[str]:
    """The opener at `start` with the text before it, and with the text after it."""
    end = start + _OPENER
    return {text[max(start - _CONTEXT, 0) : end], text[start : end + _CONTEXT]} - {text[start:end]}


def _new_text(text: str, start: int, keep: str) -> Iterator[Span]:
    """From `start` on, without the lines of `keep` or the whole words that it ends with."""
    backwards = zip(reversed(text[start + _OPENER :]), reversed(keep), strict=False)
    same_end = "".join(char for char, _ in takewhile(lambda two: two[0] == two[1], backwards))[::-1]
    word_end = re.search(r"\s", same_end)
    end = len(text) - (len(same_end) - word_end.start() if word_end else 0)
    old_lines, run = set(keep.split("\n")), None
    for line in re.compile(r"[^\n]+").finditer(text, start, end):
        if line.start() == start or line[0] not in old_lines:
            run = (run[0] if run else line.start(), line.end())
        elif run:
            yield run
            run = None
    if run:
        yield run
