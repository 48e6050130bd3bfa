"""Slots: small notes with a size limit, which may be pinned into every brief."""

import re

from rememo.core.format.keys import DEFAULT_SLOTS, SLOTS, DefaultSlot, Key
from rememo.core.format.note import Note
from rememo.errors import BadInput, BadKey, ReadOnly, TooLarge
from rememo.store.files import authorship

DEFAULT_LIMIT = 2000
MAX_LIMIT = 20_000


def key_of(label: str, scope: str = "") -> Key:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,99}", label):
        raise BadKey(f"Bad slot label {label!r}: use a-z, then a-z, digits and underscores.")
    return Key(scope, SLOTS + label)


def default_of(key: Key) -> DefaultSlot | None:
    return DEFAULT_SLOTS.get(key.name) if key.is_slot else None


def blank(key: Key) -> Note:
    """A slot as it is before its first write."""
    default = default_of(key_of(key.name)) or DefaultSlot(key.scope, DEFAULT_LIMIT, True, "")
    fields = {"description": default.description, "limit": default.limit, "pinned": default.pinned}
    return Note().with_fields({"type": "slot", **fields})


def limit_of(key: Key, note: Note) -> int:
    written, default = note.text("limit"), default_of(key)
    if written.isdecimal():
        return min(int(written[:9]), MAX_LIMIT)
    return default.limit if default else DEFAULT_LIMIT


def is_pinned(key: Key, note: Note) -> bool:
    default = default_of(key)
    return note.flag("pinned", default.pinned if default else key.is_slot)


def check_limit(limit: int) -> None:
    if not 1 <= limit <= MAX_LIMIT:
        raise BadInput(f"A slot's limit runs from 1 to {MAX_LIMIT:,} characters, not {limit:,}.")


def check_writable(key: Key, note: Note) -> None:
    if key.is_slot and note.flag("read_only"):
        raise ReadOnly(f"{key} is read-only. `rememo slot set {key.name} --writable` opens it.")


def check_change(key: Key, old: Note | None, new: Note) -> None:
    """Raise if a slot would be retired or over its limit. An overfilled one may still shrink."""
    before = old or Note()
    is_retired = new.status == "retired" and before.status != "retired"
    if is_retired or new.expires not in ("", before.expires):
        raise BadInput(
            f"{key} is a slot, which is never retired and does not expire. Replace its text, or "
            f"`rememo slot set {key.name} --no-pin`."
        )
    size, limit = len(new.body), limit_of(key, new)
    held = len(before.body)
    if size > limit and (size > held or (old and limit < limit_of(key, old))):
        raise TooLarge(
            f"{key} holds {held:,} of {limit:,} characters, and this would make it {size:,}. "
            f"Nothing was changed. Shorten it, or `rememo slot set {key.name} --limit N`."
        )


def shadows(key: Key, note: Note) -> bool:
    """Whether a slot hides its namesakes in wider scopes. Only the user's own words can."""
    if not key.is_slot or key.scope != "project":
        return False
    return bool(authorship.split(note)[0]) if note.body else note.text("origin") == "user"
