"""What every new version of a note goes through before it may touch the disk."""

import os
from collections.abc import Callable
from typing import Any

from rememo.core import clock
from rememo.core.events import Actor
from rememo.core.format.keys import Key, is_conflicted_copy
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.secrets.redaction import Redacted
from rememo.core.text import encodable
from rememo.errors import BadInput, BadKey, TooLarge
from rememo.store.files import authorship, slots

Redactor = Callable[[str, str], Redacted]  # (text, the text being edited)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"The note would be {size:,} bytes; the limit is {MAX_BYTES:,}. Split it.")


def check_key(key: Key, redact: Redactor) -> None:
    key.check_portable()
    if key.is_slot:
        slots.key_of(key.name)
    if is_conflicted_copy(key.path):
        raise BadKey(f"{key.path!r} is how file-sync tools name a copy. Choose another key.")
    if kinds := redact(key.path, "").kinds:
        raise BadInput(f"The key holds a secret ({kinds[0]}). Choose another key.")


def redact_note(new: Note, old: Note | None, redact: Redactor) -> tuple[Note, list[str]]:
    """The note without secrets, and their kinds."""
    check_size(len(new.body))
    before = f"{old.header}\n{old.body}" if old else ""
    kinds: list[str] = []

    def clean(value: Any) -> Any:
        if isinstance(value, list):
            return [clean(item) for item in value]
        if isinstance(value, dict):
            return {clean(name): clean(item) for name, item in value.items()}
        if not isinstance(value, str):
            return value
        result = redact(encodable(value), before)
        kinds.extend(kind for kind in result.kinds if kind not in kinds)
        return result.text

    kept = old.fields if old else {}
    changed = {name: value for name, value in new.fields.items() if kept.get(name) != value}
    fields = {name: safe for name, value in changed.items() if (safe := clean(value)) != value}
    note = new.with_fields(fields).with_body(clean(new.body))
    if redact(note.header, before).kinds:  # in a comment, or made by a field's name and value
        note = Note.parse(f"---\n{clean(note.header)}---\n{note.body}".encode())
    return note, kinds


def add_id_and_dates(new: Note, old: Note | None, actor: Actor, *, keeps_date: bool) -> Note:
    """The note with its id, origin and dates. Dates that the writer set, as imports do, stay."""
    now = clock.now()
    if old is None:
        defaults = {"id": os.urandom(6).hex(), "origin": actor.origin}
        defaults |= {"created": new.date or now, "updated": new.date or now}
        new = new.with_fields({k: v for k, v in defaults.items() if not new.fields.get(k)})
    elif not keeps_date and new.body != old.body and new.text("updated") == old.text("updated"):
        new = new.with_fields({"updated": now})
    return new


def mark_unreviewed(key: Key, new: Note, old: Note | None, actor: Actor, change: str) -> Note:
    """The note with a mark on each pinned line that is not the user's. Only they can lift one."""
    if key.scope == "team" or not (key.is_slot or new.flag("pinned")):
        return new
    shown = old if old and (key.is_slot or old.flag("pinned")) else None
    if actor.origin == "user":
        keeps_marks = shown and shown.items(authorship.FIELD) == new.items(authorship.FIELD)
        return authorship.carry_authors(shown, new, "") if keeps_marks else new
    if key.is_slot and new.text("origin") == "user" and not (old and old.text("origin") == "user"):
        new = new.with_fields({"origin": actor.origin})  # An empty slot of the user's hides others.
    return authorship.carry_authors(shown, new, change)
