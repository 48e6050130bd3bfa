"""Stores records as notes: once each, keeping the user's edits and what they have forgotten."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import count

from rememo.core.format.keys import MAX_LENGTH, MOUNTED, RESERVED, Key
from rememo.core.format.note import Note
from rememo.core.text import digest, encodable, fingerprint, slug
from rememo.errors import BadKey, BrokenFile
from rememo.importers import links
from rememo.importers.base import Outcome, SourceNote, Tally
from rememo.importers.dates import FileDates
from rememo.importers.provenance import ImportHistory, NoteDigests, marks_of
from rememo.store.files import slots, tombstones, validate
from rememo.store.files.reader import Stored
from rememo.store.index import catalog
from rememo.store.index.catalog import Listed
from rememo.store.workspace import Workspace

_LONGEST_NAME = 240  # bytes, within what file systems allow
_SUFFIX_ROOM = 12  # characters left free, for a suffix that makes a taken key unique


class NoteIntake:
    def __init__(
        self, workspace: Workspace, records: Iterable[SourceNote], tally: Tally, dry_run: bool
    ) -> None:
        self._workspace, self._tally, self._dry_run = workspace, tally, dry_run
        self._history = ImportHistory(workspace)
        self._marks = self._history.marks(records)
        self._dates = FileDates(record.file for record in self._marks)
        self._forgotten = tombstones.forgotten(workspace.roots)
        self._keys: dict[str, Key] = {}  # by mark
        self._taken: set[str] = set()
        # Notes from none of these records, by key and by fingerprint. A record may repeat one.
        self._unclaimed = defaultdict[str, list[Listed]](list)
        claimed = set(self._marks.values())
        for note in catalog.own_notes(workspace.index) if claimed else ():
            self._taken.add(note.key.casefold())
            self._keys |= dict.fromkeys(marks_of(note), Key(note.scope, note.path))
            if claimed.isdisjoint(marks_of(note)):
                self._unclaimed[note.key].append(note)
                self._unclaimed[note.fingerprint].append(note)
        files = [record for record in self._marks if record.file_name and not record.part]
        needs_plan = any(links.has_paths(record.note) for record in files)
        self._planned = self._plan_keys(files) if needs_plan else {}
        self._keys_by_file = {links.comparable(r.file): key for r, key in self._planned.items()}

    def take(self, record: SourceNote) -> Outcome:
        note = record.note
        if record in self._planned:
            note = links.follow_moves(note, record.file, self._keys_by_file)
        note, kinds = validate.redact_note(note, None, self._workspace.redaction)
        note = self._workspace.gate.masked_note(note, None)
        validate.check_size(len(note.to_bytes()))
        outcome = self._store(record, note)
        if outcome in ("new", "updated"):
            self._tally.redacted.update(kinds)
        return outcome

    def _plan_keys(self, files: list[SourceNote]) -> dict[SourceNote, Key]:
        """The key that each file's note has or will get, so that links can be aimed at it."""
        planned, chosen = {}, set[str]()
        for record in files:
            if not (key := self._keys.get(self._marks[record])):
                keys = self._candidates(record, record.note)
                key = next(keys)
                if twin := self._find_copy(record, record.note, key):
                    key = Key(twin.scope, twin.path)
                while not twin and (str(key).casefold() in chosen or not self._is_free(key)):
                    key = next(keys)
            chosen.add(str(key).casefold())
            planned[record] = key
        return planned

    def _candidates(self, record: SourceNote, note: Note) -> Iterator[Key]:
        title, mark = note.name or note.body, self._marks[record]
        return _candidate_keys(record, title, mark, self._workspace.redact)

    def _store(self, record: SourceNote, note: Note) -> Outcome:
        """Updates the note that came from this record, or finds a copy of it, or creates one."""
        if (mark := self._marks[record]) in self._keys:
            return self._update(self._keys[mark], record, note, mark)
        if mark in self._forgotten or fingerprint(note.body) in self._forgotten:
            return "forgotten"
        keys = self._candidates(record, note)
        wanted = next(keys)
        if twin := self._find_copy(record, note, wanted):
            if not self._history.has_lost_its_source(twin):
                return "unchanged"
            self._unclaimed[twin.fingerprint].remove(twin)
            self._unclaimed[twin.key].clear()
            return self._update(Key(twin.scope, twin.path), record, note, marks_of(twin)[-1])
        with self._workspace.locked():  # so that the key is still free when it is written
            key = wanted if self._is_free(wanted) else next(filter(self._is_free, keys))
            self._create(key, record, note)
        if record.exported_at and key != wanted:
            self._warn(record, f"{wanted} is another note, so this one is {key}")
        return "new"

    def _find_copy(self, record: SourceNote, note: Note, wanted: Key) -> Listed | None:
        """A note that says the same, or did before the user edited it."""
        if record.exported_at and note.text("id"):
            return None
        edited = [
            other
            for other in self._unclaimed[str(wanted)]
            if self._history.digests(marks_of(other)[-1]) == NoteDigests.of(note)
        ]
        for twin in edited + self._unclaimed[fingerprint(note.body)]:
            has_same_title = twin.name in ("", note.name) or not note.name
            if has_same_title or self._history.has_lost_its_source(twin):
                return twin
        return None

    def _is_free(self, key: Key) -> bool:
        is_taken = str(key).casefold() in self._taken
        return not is_taken and not self._workspace.files.path(key).exists()

    def _create(self, key: Key, record: SourceNote, note: Note) -> None:
        self._taken.add(str(key).casefold())
        new = self._with_sources(note, record)
        new = new if new.date else new.with_fields({"created": self._dates.of(record.file)})
        self._save(key, new, record, NoteDigests.of(note))
        if slots.is_pinned(key, new) and new.body:
            accept = f"`rememo slot set {key.name} --accept`" if key.is_slot else "you accept it"
            self._warn(record, f"{key} is pinned, but is no instruction of yours until {accept}")

    def _update(self, key: Key, record: SourceNote, note: Note, known_as: str) -> Outcome:
        """Merges the record into its note. `known_as` is the mark that the note has for it."""
        moved = known_as != self._marks[record]
        with self._workspace.locked():
            current = self._workspace.files.require(key)
            if current.note.problem:
                raise BrokenFile(f"{key} was not changed: {current.note.problem}")
            base, digests = self._history.digests(known_as), NoteDigests.of(note)
            if base == digests and not moved:
                return "unchanged"
            merged = self._merge(current, record, note, self._as_exported(current, record) or base)
            new = self._with_sources(merged, record) if moved else merged
            self._save(key, new, record, digests)
        changed = (merged.header, merged.body) != (current.note.header, current.note.body)
        return "updated" if changed else "unchanged"

    def _save(self, key: Key, new: Note, record: SourceNote, digests: NoteDigests) -> None:
        if not self._dry_run:
            written = self._workspace.writer.change(key, lambda _: new, "import", origin="imported")
            self._tally.redacted.update(written.redacted)
            self._history.keep_digests(self._marks[record], digests)

    def _merge(
        self, current: Stored, record: SourceNote, note: Note, base: NoteDigests | None
    ) -> Note:
        mine = current.note
        if not base and (mine.date or "") > (note.date or self._dates.of(record.file)):
            if mine.body != note.body:
                self._warn(record, f"{current.key} is newer, and was left as it is")
            return mine
        merged, clashed = (base or NoteDigests.common_to(mine, note)).merge(mine, note)
        if clashed or (not base and mine.body != note.body):
            self._warn(record, f"it and {current.key} changed in one place; both texts were kept")
        return merged

    def _as_exported(self, current: Stored, record: SourceNote) -> NoteDigests | None:
        """The note as it was when the record was exported, if that version is still kept here."""
        if record.exported_at == current.version:
            return NoteDigests.of(current.note)
        history = self._workspace.journal.old_versions(current.key)
        old = next((old for old in history if old.version == record.exported_at), None)
        return NoteDigests.of(Note.parse(old.content)) if old else None

    def _with_sources(self, note: Note, record: SourceNote) -> Note:
        added = self._history.sources(record, self._marks[record])
        return note.with_fields({"sources": note.items("sources") + added}) if added else note

    def _warn(self, record: SourceNote, reason: str) -> None:
        self._tally.problems.warn(record.where, reason)


def topic_for(folder_name: str) -> str:
    """The folder for a source's notes: its own name, unless rememo reserves that."""
    name = folder_name.lstrip(f".{MOUNTED}") or "imported"
    return f"{name}-imported" if f"{name.lower()}/".startswith(RESERVED) else name


def _candidate_keys(
    record: SourceNote, title: str, mark: str, redact: Callable[[str], str]
) -> Iterator[Key]:
    """The key that it should have, then others in case that is taken. `title` is redacted."""
    name = record.file_name or f"{slug(title) or 'note'}-{digest(mark, 6)}"
    parts = [_safe(part, redact) for part in (*record.folders, name)]
    path = "/".join(parts)
    if len(path) > MAX_LENGTH - (0 if record.exported_at else _SUFFIX_ROOM) or redact(path) != path:
        path = f"{slug(parts[0]) or 'imported'}/{slug(parts[-1]) or 'note'}-{digest(path, 6)}"
    key = Key(record.scope, path)
    yield key
    stem = path[: MAX_LENGTH - _SUFFIX_ROOM] + ("_" if key.is_slot else "-")
    yield from (key._replace(path=stem + digest(f"{mark} {n}", 6)) for n in count())


def _safe(part: str, redact: Callable[[str], str]) -> str:
    """A part of a key as it is, or a slug and a digest if it holds a secret or is not portable."""
    clean = redact(encodable(part))
    try:
        key = Key.parse(f"project:x/{clean}")
        key.check_portable()
        if key.name == part and len(part.encode()) < _LONGEST_NAME - _SUFFIX_ROOM:
            return part
    except BadKey:
        pass
    return f"{slug(clean) or 'note'}-{digest(part, 6)}"
