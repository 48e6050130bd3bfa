"""Three-way merges of a text and of a header's value, which keep what either side added.

Git's own merge calls two appends a conflict, and its union mode hides real ones.
"""

from difflib import SequenceMatcher
from typing import Any, NamedTuple


class _Edit(NamedTuple):
    """One run of changed lines, by their numbers in the base."""

    replaced: dict[int, str | None]  # None: deleted
    position: int  # of the base line that the added lines stand before
    added: list[str]


def merge_lines(base: str, kept: str, other: str, *, keep_both: bool = False) -> tuple[str, bool]:
    """The merged text, and whether the two sides reworded one line differently.

    There the lines of `other` are left out or, with `keep_both`, follow those of `kept`.
    """
    lines = _split(base)
    first, second = _edits(lines, _split(kept)), _edits(lines, _split(other))
    replaced = {number: line for edit in first for number, line in edit.replaced.items()}
    added = {edit.position: edit.added for edit in first}
    clashing = [edit for edit in second if _clashes(edit, replaced)]
    for edit in (edit for edit in second if edit not in clashing):
        for number, line in edit.replaced.items():
            if replaced.get(number) is None:  # A rewording wins over a deletion.
                replaced[number] = line
        added[edit.position] = _join_additions(added.get(edit.position, []), edit.added)
    for edit in clashing if keep_both else ():
        differing = (new for number, new in edit.replaced.items() if new != replaced.get(number))
        reworded = [new for new in differing if new is not None]
        added[edit.position] = _join_additions(added.get(edit.position, []), reworded + edit.added)
    merged: list[str | None] = []
    for number, line in enumerate([*lines, None]):
        merged += [*added.get(number, ()), replaced.get(number, line)]
    return "\n".join(line for line in merged if line is not None), bool(clashing)


def _clashes(edit: _Edit, replaced: dict[int, str | None]) -> bool:
    return any(
        line is not None and replaced.get(number) not in (None, line)
        for number, line in edit.replaced.items()
    )


def _edits(base: list[str], side: list[str]) -> list[_Edit]:
    edits = []
    for tag, start, end, first, last in SequenceMatcher(None, base, side).get_opcodes():
        if tag != "equal":
            new: list[str | None] = [*side[first:last], *[None] * (end - start)]
            replaced = dict(zip(range(start, end), new, strict=False))
            edits.append(_Edit(replaced, end, side[first:last][end - start :]))
    return edits


def _join_additions(first: list[str], second: list[str]) -> list[str]:
    """Two additions at one place, one after the other. Lines that start both are kept once."""
    if _contains_in_order(first, second):
        return first
    if _contains_in_order(second, first):
        return second
    shared = next(i for i, pair in enumerate(zip(first, second, strict=False)) if len({*pair}) > 1)
    while shared and not _is_prose(first[shared - 1]):  # Two code blocks need two fences.
        shared -= 1
    return first + second[shared:]


def _contains_in_order(whole: list[str], part: list[str]) -> bool:
    rest = iter(whole)
    return all(line in rest for line in part)


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(("```", "~~~"))


def _split(text: str) -> list[str]:
    return text.split("\n") if text else []


def merge_field(base: Any, kept: Any, other: Any) -> tuple[Any, bool]:
    """The merged value, and whether the other side's could not be taken. None is no value."""
    if other in (base, kept):
        return kept, False
    if kept == base:
        return other, False
    if all(isinstance(value, list | None) for value in (base, kept, other)):
        base, kept, other = (value or [] for value in (base, kept, other))
        stayed = [item for item in kept if item in other or item not in base]
        return stayed + [item for item in other if item not in kept and item not in base], False
    if all(isinstance(value, dict | None) for value in (base, kept, other)):
        base, kept, other = (value or {} for value in (base, kept, other))
        merged = {k: merge_field(base.get(k), kept.get(k), other.get(k)) for k in {**kept, **other}}
        values = {name: value for name, (value, _) in merged.items() if value is not None}
        return values, any(clashes for _, clashes in merged.values())
    return (other, False) if kept is None else (kept, other is not None)
