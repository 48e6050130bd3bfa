"""Merges two machines' versions of one note: the body by line, the frontmatter by field."""

from typing import NamedTuple

from rememo.core.format.note import MAX_BYTES, MAX_SOURCES, Note
from rememo.core.merge import merge_field, merge_lines
from rememo.errors import TooLarge

# These fields hold nobody's words, so the later version's value is taken without a clash.
_BOOKKEEPING = (
    *("id", "origin", "created", "updated", "branch", "commit", "seals", "supersedes_ids"),
    *("machine", "worktree", "started", "continues"),
)


class MergedNote(NamedTuple):
    content: bytes
    set_aside: bytes | None = None  # the version whose edits clash with the result
    joined: bool = False  # both machines created the note, and it now holds both texts


def merge(base: bytes | None, ours: bytes, theirs: bytes) -> MergedNote:
    """Both sides' changes in one file. Where they clash, the later version's stay."""
    if ours == base or theirs in (base, ours):
        return MergedNote(theirs if ours == base else ours)
    versions = [(Note.parse(content), content) for content in (ours, theirs)]
    (kept, kept_bytes), (other, other_bytes) = sorted(
        versions, key=lambda version: version[0].date or "", reverse=True
    )
    common = Note.parse(base or b"")
    if kept.problem or other.problem or common.problem:
        return MergedNote(kept_bytes, other_bytes)
    body, body_clashes = merge_lines(common.body, kept.body, other.body)
    try:
        note, fields_clash = _with_merged_fields(common, kept.with_body(body), other)
    except TooLarge:
        return MergedNote(kept_bytes, other_bytes)
    if len(content := note.to_bytes()) > MAX_BYTES:
        return MergedNote(kept_bytes, other_bytes)
    joined = base is None and note.body not in (kept.body, other.body)
    return MergedNote(content, other_bytes if body_clashes or fields_clash else None, joined)


def says_more(base: bytes, edited: bytes) -> bool:
    """Whether the edited version has words that the base lacks, and not only new bookkeeping."""
    return not _words(Note.parse(edited)) <= _words(Note.parse(base))


def _words(note: Note) -> set[str]:
    return {"", note.name, note.text("description"), *note.body.split("\n")}


def _with_merged_fields(base: Note, kept: Note, other: Note) -> tuple[Note, bool]:
    changes, clash = {}, False
    for name in {**base.fields, **other.fields}:
        value, clashes = merge_field(*(note.fields.get(name) for note in (base, kept, other)))
        if name == "sources" and isinstance(value, list):
            value = value[:1] + value[1:][1 - MAX_SOURCES :]
        if name == "created" and clashes:
            value = min(kept.text(name), other.text(name))
        if value != kept.fields.get(name):
            changes[name] = value
        clash |= clashes and name not in _BOOKKEEPING
    note = kept.with_fields(changes)
    known = {*base.header.split("\n"), *note.header.split("\n")}
    comments = [line for line in other.header.split("\n") if line[:1] == "#" and line not in known]
    header = "".join([note.header, *(f"{line}\n" for line in comments)])
    return Note(note.body, header, crlf=note.crlf), clash
