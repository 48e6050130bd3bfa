"""Flags: notes that report a merge clash. As notes they can be searched, synced and forgotten.

A flag's name comes from its content, so a merge that is repeated after a kill writes the same note.
"""

from rememo.core import clock
from rememo.core.format.keys import CLASHES, Key
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.text import digest, is_unicode, slug
from rememo.errors import TooLarge

# With these fields, the copy would be pinned or recalled, or retire notes, as its original does.
_NOT_COPIED = (
    *("id", "type", "status", "pinned", "read_only"),
    *("supersedes", "supersedes_ids", "when", "paths"),
)

Flag = tuple[Key, bytes]  # the key and the file of a note that reports a clash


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


def flag_joined(key: Key, content: bytes) -> Flag:
    return _flag_saying(key, content, "was written on two machines, and now holds both texts.")


def flag_revived(key: Key, content: bytes) -> Flag:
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
