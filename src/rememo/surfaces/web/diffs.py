"""The difference between two texts, by line and, within a changed line, by word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher, unified_diff
from itertools import groupby
from typing import NamedTuple

from rememo.store.files.rules import NO_NOTE

_CONTEXT = 2  # unchanged lines around a change
_MOST_WORDS = 1000  # in a changed stretch; comparing more takes too long
_ALIKE = 0.5  # below this, marking the words that differ is only noise
_FILE_HEADER = re.compile(r"^--- (.*)\n\+\+\+ (.*)\n(?=@@ )", re.M)
_HUNK_HEADER = re.compile(r"^@@ .*\n", re.M)


class DiffLine(NamedTuple):
    kind: str  # same, removed, added or gap; or note, where the changes to one note begin
    parts: list[tuple[str, bool]]  # (text, whether it is what changed)


def between(old: str, new: str) -> list[DiffLine]:
    rows = unified_diff(old.splitlines(), new.splitlines(), n=_CONTEXT, lineterm="")
    return _hunks("".join(f"{row}\n" for row in rows))


def from_unified(diff: str) -> list[DiffLine]:
    """The lines of a unified diff, which may cover several notes."""
    lines: list[DiffLine] = []
    parts = _FILE_HEADER.split(f"{diff}\n")
    for old, new, hunks in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        lines.append(DiffLine("note", [(old if new == NO_NOTE else new, False)]))
        lines += _hunks(hunks)
    return lines


def _hunks(diff: str) -> list[DiffLine]:
    lines: list[DiffLine] = []
    for hunk in _HUNK_HEADER.split(diff)[1:]:
        lines += [DiffLine("gap", [])] if lines else []
        lines += _hunk(hunk.split("\n")[:-1])
    return lines


def _hunk(rows: list[str]) -> Iterator[DiffLine]:
    for is_changed, group in groupby(rows, key=lambda row: row.startswith(("-", "+"))):
        run = list(group)
        if is_changed:
            old, new = ("\n".join(row[1:] for row in run if row[0] == sign) for sign in "-+")
            yield from _changed(old, new)
        else:
            yield from (DiffLine("same", [(row[1:], False)]) for row in run)


def _changed(old: str, new: str) -> list[DiffLine]:
    """A removed and an added stretch, with the words that differ marked if they are few."""
    before, after = (re.findall(r"\w+ ?|\W ?", text) for text in (old, new))
    removed, added = [(old, False)], [(new, False)]
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    if len(before) + len(after) <= _MOST_WORDS and matcher.ratio() >= _ALIKE:
        changes = matcher.get_opcodes()
        removed = [("".join(before[i:j]), kind != "equal") for kind, i, j, _, _ in changes if j > i]
        added = [("".join(after[k:m]), kind != "equal") for kind, _, _, k, m in changes if m > k]
    return [DiffLine("removed", removed)] * bool(old) + [DiffLine("added", added)] * bool(new)
