"""Merges two machines' versions of one note: the body by line, the frontmatter by field.

What clashes is reported in a flag: a note, which can be searched, synced and forgotten. Its name
comes from its content, so a merge that is repeated after a kill writes the same note.
"""

from typing import NamedTuple

from rememo.core import clock
from rememo.core.format.keys import CLASHES, SLOTS, TODOS, Key
from rememo.core.format.note import MAX_BYTES, Note, capped_sources
from rememo.core.merge import merge_field, merge_lines
from rememo.core.text import digest, is_unicode, slug
from rememo.errors import TooLarge

# These fields hold nobody's words, so the later version's value is taken without a clash.
_BOOKKEEPING = (
    *("id", "origin", "created", "updated", "branch", "commit", "seals", "supersedes_ids"),
    *("machine", "worktree", "started", "continues"),
)

# With these fields, the copy would be pinned or recalled, or retire notes, as its original does.
_NOT_COPIED = (
    *("id", "type", "status", "pinned", "read_only"),
    *("supersedes", "supersedes_ids", "when", "paths"),
)

Flag = tuple[Key, bytes]  # the key and the file of a note that reports a clash


class MergedNote(NamedTuple):
    content: bytes
    set_aside: bytes | None = None  # the version whose edits clash with the result
    joined: bool = False  # both machines created the note, and it now holds both texts


def merge_versions(
    key: Key, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> tuple[bytes | None, Flag | None]:
    """What the file should hold, or None to remove it, and a flag if a person must look."""
    if ours is not None and theirs is not None:
        merged = merge(base, ours, theirs)
        if merged.set_aside is not None:
            return merged.content, flag_other_version(key, merged.set_aside)
        needs_flag = merged.joined and not key.path.startswith((SLOTS, TODOS))  # Those are lists.
        return merged.content, _flag_joined(key, theirs) if needs_flag else None
    survivor = theirs if ours is None else ours
    if survivor is None or base is None:
        return survivor, None
    if not says_more(base, survivor):
        return None, None
    return survivor, None if key.is_checkpoint else _flag_revived(key, survivor)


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
            value = capped_sources(value)
        if value != kept.fields.get(name):
            changes[name] = value
        clash |= clashes and name not in _BOOKKEEPING
    note = kept.with_fields(changes)
    known = {*base.header.split("\n"), *note.header.split("\n")}
    comments = [line for line in other.header.split("\n") if line[:1] == "#" and line not in known]
    header = "".join([note.header, *(f"{line}\n" for line in comments)])
    return Note(note.body, header, crlf=note.crlf), clash


def flag_other_version(key: Key, content: bytes) -> Flag:
    """A flag that holds the version of a note that a merge has set aside."""
    note = Note.parse(content)
    displaced = {name: note.fields.get(name) for name in (*_NOT_COPIED, "description")}
    fields = {
        **dict.fromkeys(displaced),
        "description": f"Two machines changed {key}, and one version was set aside.",
        "set_aside": {name: value for name, value in displaced.items() if value},
    }
    try:
        copy = note.with_fields(fields).to_bytes() if is_unicode(content) else content
    except TooLarge:
        copy = content
    return _key_of_flag(key, content), copy if len(copy) <= MAX_BYTES else content


def _flag_joined(key: Key, content: bytes) -> Flag:
    return _flag_saying(key, content, "was written on two machines, and now holds both texts.")


def _flag_revived(key: Key, content: bytes) -> Flag:
    return _flag_saying(
        key, content, "was forgotten on one machine but changed on another, so it stays."
    )


def flag_two_successors(scope: str, old: str, *successors: str) -> Flag:
    first, second = sorted(successors)
    what = f"was superseded on two machines, by {first} and by {second}. Retire one of them."
    return _flag_saying(Key(scope, old.rpartition(":")[2]), what.encode(), what)


def _flag_saying(key: Key, content: bytes, what: str) -> Flag:
    fields = {"description": f"{key} {what}", "origin": "extracted", "created": clock.now()}
    return _key_of_flag(key, content), Note(f"{key} {what}").with_fields(fields).to_bytes()


def _key_of_flag(key: Key, content: bytes) -> Key:
    return Key(key.scope, f"{CLASHES}{slug(key.name) or 'note'}-{digest(content, 8)}")
