"""The write path: validate, redact, lock, check the version and the rules, save, record, index."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from rememo.core import disk
from rememo.core.database import is_damage
from rememo.core.events import Actor
from rememo.core.format.keys import Key
from rememo.core.format.note import Note, version_of
from rememo.core.text import digest, rewritten
from rememo.errors import AlreadyExists, BrokenFile, Conflict, ReadOnly, StorageError
from rememo.store.files import rules, slots, superseding, validate
from rememo.store.files.journal import Journal
from rememo.store.files.reader import Files, Stored
from rememo.store.gate import Gate
from rememo.store.index import catalog, notes, successions
from rememo.store.index.documents import Index
from rememo.store.index.sweep import own_change

Rewrite = Callable[[Note | None], Note]  # from the note as it is, if any, to what it is to be
# Actions in which someone says what a note is to be. Others carry a note over as it was.
_AUTHORED = ("remember", "write", "append", "replace", "edit", "learn", "review")


class Written(NamedTuple):
    key: Key
    note: Note
    version: str
    path: Path
    changed: bool = True
    redacted: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


class Writer:
    """Changes note files. Raises `Proposed` where anyone but the user would change a rule."""

    def __init__(
        self,
        files: Files,
        index: Index,
        journal: Journal,
        gate: Gate,
        *,
        actor: Actor,
        redact: validate.Redactor,
        lock: Callable[[], AbstractContextManager[None]],
        check_room: Callable[[Key, Note], None],
    ) -> None:
        self._files = files
        self._index = index
        self._journal = journal
        self._guard = rules.Guard(files, index, journal)
        self._gate = gate
        self._actor = actor
        self._redact = redact
        self._lock = lock
        self._check_room = check_room

    def change(
        self,
        key: Key,
        edit: Rewrite,
        action: str,
        *,
        if_version: str | None = None,
        origin: str | None = None,
        routine: bool = False,
        keeps_date: bool = False,
    ) -> Written:
        """Save what `edit` makes of the current note, or of None. It runs under the lock.

        `origin` overrides the actor's. A `routine` change leaves no old version or audit line.
        """
        actor = self._actor._replace(origin=origin or self._actor.origin)
        with self._lock():
            key = self._spelled(key)
            current = self._load_editable(key, if_version)
            old = current.note if current else None
            new, kinds = validate.redact_note(edit(old), old, self._redact)
            new, warnings = self._gated(key, new, old, actor, action)
            if action in _AUTHORED:
                new, inherited = superseding.inherit(self._files, self._index, key, old, new)
                warnings += inherited
            if current and (new.body, new.header) == (current.note.body, current.note.header):
                written = Written(key, new, current.version, current.path, changed=False)
            else:
                if old and (old.body != new.body or action != "slot"):
                    slots.check_writable(key, old)
                if key.is_slot:
                    slots.check_change(key, old, new)
                change = digest(f"{current.version if current else key} {new.body}", 6)
                new = validate.add_id_and_dates(new, old, actor, keeps_date=keeps_date)
                new = validate.mark_unreviewed(key, new, old, actor, change)
                content = new.to_bytes()
                validate.check_size(len(content))
                self._guard.check(rules.Edit(key, old, new), actor, action)
                if action in (*_AUTHORED, "slot", "restore") and slots.is_pinned(key, new):
                    self._check_room(key, new)
                detail = change_detail(change) if change in new.header else ""
                recorded = "" if routine else action
                key, troubles = self._save_and_record(key, current, content, recorded, detail)
                written = Written(key, new, version_of(content), self._files.path(key))
                warnings += troubles
        return written._replace(redacted=tuple(kinds), warnings=tuple(warnings))

    def retire(self, key: Key, action: str, *, if_version: str | None = None) -> Written:
        def edit(old: Note | None) -> Note:
            return (old or self._files.require(key).note).with_fields({"status": "retired"})

        return self.change(key, edit, action, if_version=if_version)

    def remove(
        self, key: Key, action: str, *, if_version: str | None = None, routine: bool = False
    ) -> Stored:
        with self._lock():
            key = self._spelled(key)
            if not (current := self._load(key, if_version)):
                raise self._files.not_found(key)
            slots.check_writable(key, current.note)
            if action == "forget":
                self._relink_successors(current)
            self._guard.check(rules.Edit(key, current.note, None), self._actor, action)
            self._save_and_record(key, current, None, "" if routine else action)
        return current

    def put_back(self, key: Key, content: bytes, *, if_version: str | None) -> Written:
        """Bring back a forgotten file that has a `problem` as it was saved, but for its secrets.

        It never takes the place of a note, which could then no longer be edited.
        """
        note = Note.parse(content := rewritten(content, lambda text: self._redact(text, "").text))
        with self._lock():
            key = self._spelled(key)
            if self._load_editable(key, if_version):
                raise BrokenFile(f"{key} was not changed. Of that version, {note.problem}.")
            if key.is_slot:
                slots.check_change(key, None, note)
            self._guard.check(rules.Edit(key, None, note), self._actor, "restore")
            key, troubles = self._save_and_record(key, None, content, "restore")
        path = self._files.path(key)
        warnings = (*troubles, f"{path}: {note.problem}.")
        return Written(key, note, version_of(content), path, warnings=warnings)

    def receive(self, key: Key, content: bytes | None, *, if_version: str, routine: bool) -> None:
        """Put a redacted merge in place byte for byte, so that machines agree. None removes.

        The rules were guarded where the text was written, and a merge must lose nothing.
        """
        with self._lock():
            if self._files.spelled(key) != key and self._files.path(key).exists():
                raise AlreadyExists(f"{key} has another note's name, on this disk.")
            if not (current := self._load(key, if_version)):
                self._check_new(key)
            validate.check_size(len(content or b""))
            self._save_and_record(key, current, content, "" if routine else "sync")

    def undo(self, key: Key, content: bytes | None) -> None:
        """Put back what a file held before an agent's own tool changed it. None removes it."""
        with self._lock():
            self._save_and_record(key, self._files.usable(str(key)), content, "undo")

    def move(self, key: Key, to: Key) -> None:
        """Rename a note's file in one step, as another machine did. The bytes stay."""
        with self._lock():
            key = self._files.spelled(key)
            if not (current := self._load(key, None)):
                raise self._files.not_found(key)
            target = self._files.path(to)
            if os.path.lexists(target) and self._files.spelled(to) != key:
                raise AlreadyExists(f"{to} exists.")
            self._check_new(to, but=key)
            disk.rename(current.path, target)
            to = self._files.spelled(to)
            with self._warning_of_database_errors([]):
                self._journal.record(self._actor, "sync", to)
                notes.remove(self._index, key)
                self._journal.keep_current({key: None, to: self._reindex(to)})

    def check_version(self, key: Key, version: str) -> None:
        """Raise if a note that another write rests on has changed. Hold the lock until then."""
        _check_version(key, self._files.load(key), version)

    def check_movable(self, key: Key) -> None:
        """Raise if the note's removal would be refused, before a copy of it is made."""
        stored = self._files.load(key)
        if self._actor.origin != "user" and stored and rules.is_rule(key, stored.note):
            raise ReadOnly(f"{key} holds the user's standing instructions. Only they can move it.")

    def check_erasable(self, stored: Stored) -> None:
        """Raise if an agent would purge a note of the user's: a proposal would keep its text."""
        if self._actor.origin == "agent" and rules.is_by_user(stored.key, stored.note):
            raise ReadOnly(f"{stored.key} is the user's note. Only they can purge it.")

    def _gated(
        self, key: Key, new: Note, old: Note | None, actor: Actor, action: str
    ) -> tuple[Note, list[str]]:
        """The note as it may be saved, and a warning if that is not as it was given."""
        if action not in (*_AUTHORED, "todo") or action == "review":
            return new, []
        if actor.origin == "user":
            self._gate.lift_purges(new, old)
            return new, []
        if not old and action in ("remember", "write", "append"):
            self._gate.check_key(key)
        masked = self._gate.masked_note(new, old)
        return masked, [] if masked == new else ["Secret, private or purged text was left out."]

    def _spelled(self, key: Key) -> Key:
        key = self._files.spelled(key)
        if catalog.stamp(self._index, key) is None:  # A person's own folder is as they named it.
            key.check_spelling()
        return key

    def _load(self, key: Key, if_version: str | None) -> Stored | None:
        if key.is_mounted:
            raise ReadOnly(
                f"{key} is a host's own memory. Rewrite {self._files.path(key)} instead."
            )
        current = self._files.load(key)
        if if_version is not None:
            _check_version(key, current, if_version)
        return current

    def _load_editable(self, key: Key, if_version: str | None) -> Stored | None:
        if not (current := self._load(key, if_version)):
            self._check_new(key)
        elif problem := current.note.problem:
            raise BrokenFile(f"{key} was not changed: {problem}. Fix {current.path}")
        return current

    def _check_new(self, key: Key, *, but: Key | None = None) -> None:
        validate.check_key(key, self._redact)
        for twin in catalog.namesakes(self._index, key):
            if twin != but and self._files.path(twin).exists():
                raise AlreadyExists(f"{twin} exists, and some systems ignore case. Use that key.")

    def _relink_successors(self, removed: Stored) -> None:
        """Have a removed note's successors supersede what it did, so that those stay retired.

        They stop naming it by its id if a copy has that too, which would else pass for it, renamed.
        """
        note_id = removed.note.text("id")
        has_copy = note_id and len(catalog.keys_with_id(self._index, note_id)) > 1
        if not has_copy and not removed.note.items("supersedes"):
            return

        def edit(successor: Note | None) -> Note:
            note = superseding.take_over(removed.note, successor or Note())
            return superseding.without_id(removed.note, note) if has_copy else note

        for key in map(Key.parse, successions.successors(self._index, str(removed.key))):
            if key.scope != "team" and self._files.usable(str(key)):
                with suppress(BrokenFile, ReadOnly):
                    self.change(key, edit, "relink")

    def _save_and_record(
        self, key: Key, current: Stored | None, content: bytes | None, action: str, detail: str = ""
    ) -> tuple[Key, list[str]]:
        """Save the file, or delete it, then audit and index. An empty `action` leaves no record.

        Returns the key as the disk now spells it, and warnings.
        """
        path = self._files.path(key)
        if current and action:  # First, so that no crash can lose the old text.
            self._journal.keep(current, self._actor, action)
        warnings: list[str] = []
        with self._warning_of_database_errors(warnings), own_change(self._index, path.parent):
            if content is None:
                disk.delete(path)
            else:
                disk.save(path, content, private=key.scope != "team")
                if not current and not key.path.isascii():  # HFS+ decomposes accents in a name.
                    key = self._files.spelled(key)
            if action:
                self._journal.record(self._actor, action, key, version_of(content or b""), detail)
            self._journal.keep_current({key: self._reindex(key)})
        return key, warnings

    def _reindex(self, key: Key) -> notes.IndexedFile | None:
        path = self._files.path(key)
        return notes.reindex(self._index, key, path, lambda text: self._redact(text, "").text)

    @contextmanager
    def _warning_of_database_errors(self, warnings: list[str]) -> Iterator[None]:
        """Turn a database's failure into a warning: the file is saved, and a sweep indexes it."""
        try:
            yield
        except sqlite3.Error as error:
            if is_damage(error):
                with suppress(StorageError):
                    self._index.db.discard()
            warnings.append(f"Saved, but the audit or the index was not updated: {error}.")


def change_detail(change: str) -> str:
    """The audit's detail for a write that added pinned lines, by which review finds its author."""
    return f"unreviewed change {change}"


def _check_version(key: Key, current: Stored | None, version: str) -> None:
    found = current.version if current else version_of(b"")
    if version != found:
        now = f"is now at version {found}" if current else "does not exist"
        raise Conflict(f"{key} {now}, not {version}. Nothing was changed. Read it again and retry.")
