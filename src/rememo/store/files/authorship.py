"""Which lines of a pinned note are the user's, and which someone else added.

The note's `unreviewed` field holds a mark for each line that the user neither wrote nor accepted.
A mark names the line by its letters and digits alone, so it outlasts a formatter, and says which
change added it. Any line without a mark is the user's, so their edits in an editor count as theirs.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from rememo.core.format import blocks
from rememo.core.format.note import Note
from rememo.core.text import digest

FIELD = "unreviewed"
_REFLECTED = "000000"  # the change id of the unmarked lines that `reflect` wrote
_MARK = re.compile(r"([0-9a-f]{6})\.([0-9a-f]{10})\.(\d{1,7})\.(\d{1,7})")
_LIST_MARKER = re.compile(r"^[\s>]*(?:[-*+]|\d+[.)])\s+")
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_REFLOWED = 20  # letters; a shorter line could be part of the user's own by chance
_LONGEST_SEARCHED = 20_000  # characters of a note, beyond which reflowed lines are not looked for


class AuthoredLine(NamedTuple):
    text: str
    change: str = ""  # the id of the change that added it; empty if the line is the user's
    is_reflected: bool = False  # Reflection's lines come and go, so they are never reviewed.


class _Mark(NamedTuple):
    change: str
    digest: str  # of the line's letters
    length: int  # in letters
    nth: int  # among the note's lines with those letters


def lines_of(note: Note) -> list[AuthoredLine]:
    texts = note.body.split("\n")
    changes = _changes_of(note, texts) if note.items(FIELD) else [""] * len(texts)
    written = set(blocks.replace(note.body, blocks.DERIVED, "").split("\n"))
    lines = [
        AuthoredLine(text, change)
        if text in written
        else AuthoredLine(text, change or _REFLECTED, True)
        for text, change in zip(texts, changes, strict=True)
    ]
    return _with_blank_lines_assigned(lines)


def split(note: Note) -> tuple[str, str]:
    """The note's body in two parts: the user's lines, and everyone else's."""
    lines = lines_of(note)
    users = "\n".join(line.text for line in lines if not line.change)
    return users.strip(), "\n".join(line.text for line in lines if line.change)


def additions(note: Note) -> dict[str, str]:
    """The text that waits for review, by the change that added it."""
    found: dict[str, list[str]] = {}
    for text, change, is_reflected in lines_of(note):
        if change and not is_reflected:
            found.setdefault(change, []).append(text)
    return {change: "\n".join(texts) for change, texts in found.items()}


def with_lines(note: Note, lines: Sequence[AuthoredLine]) -> Note:
    """The note with these lines as its body, marked as they say."""
    marks, seen = set(), Counter[str]()
    for text, change, _ in lines:
        letters = _letters(text)
        seen[letters] += 1
        if letters and change:
            marks.add(f"{change}.{digest(letters, 10)}.{len(letters)}.{seen[letters]}")
    note = note.with_body("\n".join(line.text for line in lines))
    return note if marks == set(note.items(FIELD)) else note.with_fields({FIELD: sorted(marks)})


def carry_authors(old: Note | None, new: Note, change: str) -> Note:
    """`new`, in which lines of `old` keep their author and the rest belong to `change`.

    An empty `change` is the user. Someone who rewords an unreviewed line continues its change.
    """
    from difflib import SequenceMatcher

    before = lines_of(old) if old else []
    texts = new.body.split("\n")
    matcher = SequenceMatcher(None, [line.text for line in before], texts, autojunk=False)
    steps = matcher.get_opcodes()
    gone = [line for tag, i, j, _, _ in steps if tag != "equal" for line in before[i:j]]
    moved = {_letters(line.text): line.change for line in gone}
    lines: list[AuthoredLine] = []
    for tag, i, j, k, m in steps:
        if tag == "equal":
            lines += before[i:j]
        else:
            waiting = (x.change for x in before[i:j] if x.change and not x.is_reflected)
            author = next(waiting, change) if change else ""
            lines += [AuthoredLine(text, moved.pop(_letters(text), author)) for text in texts[k:m]]
    return with_lines(new, lines)


def mark_after_masking(old: Note, new: Note) -> Note:
    """`new`, which is `old` with words masked: each line keeps its author."""
    before, texts = lines_of(old), new.body.split("\n")
    if not old.items(FIELD):
        return new
    if len(before) != len(texts):  # Lines were joined, and the user's may now hold another's.
        return carry_authors(old, new, digest(new.body, 6))
    return with_lines(
        new, [AuthoredLine(text, x.change) for text, x in zip(texts, before, strict=True)]
    )


def wording(line: str) -> str:
    """The line without its bullet or number."""
    return _LIST_MARKER.sub("", line).strip()


def _changes_of(note: Note, texts: list[str]) -> list[str]:
    """The change of each line, by the note's marks."""
    stored = set(note.items(FIELD))
    parsed = filter(None, map(_MARK.fullmatch, sorted(stored)))
    marks = [_Mark(found[1], found[2], int(found[3]), int(found[4])) for found in parsed]
    by_place = {(mark.digest, mark.nth): mark.change for mark in marks}
    changes, seen = [], Counter[str]()
    for text in texts:
        letters = digest(_letters(text), 10)
        seen[letters] += 1
        changes.append(by_place.get((letters, seen[letters]), ""))
    if len(marks) < len(stored):
        changes = _with_format_1_marks(stored, texts, changes)
    lost = [m for m in marks if m.digest not in seen and m.length >= _SHORTEST_REFLOWED]
    if lost and len(note.body) <= _LONGEST_SEARCHED:
        for number, change in _find_reflowed(texts, lost).items():
            changes[number] = changes[number] or change
    return changes


def _with_format_1_marks(stored: set[str], texts: list[str], changes: list[str]) -> list[str]:
    """`changes`, with the lines that format 1 marked by a digest of their exact text.

    The next write migrates them. They are read here since history and backups bring them back.
    """
    bullets = () if any(changes) else ("- ", "* ", "+ ", "")  # A formatter may have changed it.
    found, adjacent = [], ""  # Adjacent lines count as one change.
    for text, change in zip(texts, changes, strict=True):
        forms = [text, *(bullet + wording(text) for bullet in bullets)]
        if not change and any(digest(form.strip(), 12) in stored for form in forms):
            change = adjacent = adjacent or digest(text.strip(), 12)[:6]
        elif text.strip():
            adjacent = ""
        found.append(change)
    return found


def _find_reflowed(texts: list[str], marks: list[_Mark]) -> dict[int, str]:
    """The change of each line, by number, over which a formatter has spread a marked line."""
    words = [(n, word) for n, text in enumerate(texts) for word in _words(text)]
    stream = "".join(word for _, word in words)
    edges = {at: i for i, at in enumerate(accumulate((len(w) for _, w in words), initial=0))}
    changes = {mark.digest: mark.change for mark in marks}
    found: dict[int, str] = {}
    for length in {mark.length for mark in marks}:
        for start, first in edges.items():
            end = start + length
            if end in edges and (change := changes.get(digest(stream[start:end], 10))):
                found |= {number: change for number, _ in words[first : edges[end]]}
    return found


def _with_blank_lines_assigned(lines: list[AuthoredLine]) -> list[AuthoredLine]:
    """The lines, with each blank one given to the change around it, or else to the user."""
    assigned = [line if line.text.strip() else AuthoredLine(line.text) for line in lines]
    worded = [number for number, line in enumerate(lines) if line.text.strip()]
    for above, below in pairwise(worded):
        if lines[above][1:] == lines[below][1:]:
            for number in range(above + 1, below):
                assigned[number] = lines[above]._replace(text=lines[number].text)
    return assigned


def _letters(line: str) -> str:
    """The line's letters and digits, which no formatter changes; or the line, if it has none."""
    return "".join(_words(line)) or line.strip()


def _words(line: str) -> list[str]:
    return _WORD.findall(wording(line).casefold())
