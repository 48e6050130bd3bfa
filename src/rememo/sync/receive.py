"""Brings another machine's changes into the folder, through the write path and its version guard.

Each file is merged with what the folder holds at that moment, not with a commit, so a write that
lands during a sync is merged like any other.
"""

from collections import defaultdict
from collections.abc import Iterator

from rememo.core import disk
from rememo.core.format.keys import Key
from rememo.core.format.note import Note, version_of
from rememo.core.text import digest, fingerprint
from rememo.errors import AlreadyExists, BadInput, BadKey, Conflict, TooLarge
from rememo.store.files import tombstones
from rememo.store.index import successions
from rememo.sync import allowed, note_merge
from rememo.sync.repository import FileChange, Repository
from rememo.sync.scope import Scope

MAX_FILES = 200_000
MAX_BYTES = 512 * 1024 * 1024
_MOST_WARNINGS = 10


class _InTheWay(Exception):
    """A folder where the note would go, or a file where its folder would."""


class Receiver:
    def __init__(self, scope: Scope, repository: Repository) -> None:
        self._scope, self._repository = scope, repository
        self._successors: dict[str, tuple[Note, Note]] = {}  # by key: before and after

    def receive(self, base: str, ours: str, theirs: str) -> tuple[int, list[str]]:
        """Take their changes. Returns how many notes they changed, and what was refused."""
        changes, warnings = self._allowed(base, theirs)
        if base:
            local = self._allowed(base, ours)[0] if ours != base else []
            changes = _follow_renames(self._scope, self._repository, local, changes)
        changes.sort(key=lambda change: bool(change.new))  # Removals first: they free names.
        for change, *versions in self._repository.contents(changes):
            old, new = (v and allowed.without_secrets(self._scope, v) for v in versions)
            if allowed.is_tombstone(change.path):
                self._take_tombstone(change.path, new)
            elif not (new and allowed.why_refused(self._scope, change.path, len(new))):
                self._take(change, old, new)  # Redaction can make a file too large.
        self._flag_rival_successors()
        return sum(not allowed.is_tombstone(c.path) for c in changes), warnings[:_MOST_WARNINGS]

    def _allowed(self, base: str, commit: str) -> tuple[list[FileChange], list[str]]:
        """The changes that may be synced, and a warning for each of the others."""
        scope, changes = self._scope, self._repository.changes(base, commit)
        sizes = self._repository.sizes(
            {blob for c in changes if c.is_plain for blob in (c.old, c.new) if blob}
        )
        accepted, warnings = [], []
        for change in changes:
            reason = allowed.why_refused(scope, change.path, sizes.get(change.new, 0))
            if not change.is_plain:
                reason = "it is a link or a submodule"
            if reason:
                if change.new:
                    label = allowed.label(scope, change.path)
                    warnings.append(f"{label} on the remote was ignored: {reason}.")
            elif change.old and allowed.why_refused(scope, change.path, sizes[change.old]):
                accepted.append(change._replace(old=""))  # The old version was refused here.
            else:
                accepted.append(change)
        _check_total_size(len(accepted), sum(sizes.get(change.new, 0) for change in accepted))
        return accepted, warnings

    def _take(self, change: FileChange, base: bytes | None, theirs: bytes | None) -> None:
        key = self._scope.key(change.path)
        while True:
            try:
                return self._merge(key, base, theirs, change.new)
            except Conflict:  # Written meanwhile: merge with that.
                continue
            except (AlreadyExists, BadKey, TooLarge, _InTheWay):
                # A link, an oversized file or a name that differs only in case is in the way.
                return self._flag(note_merge.flag_other_version(key, theirs)) if theirs else None

    def _merge(self, key: Key, base: bytes | None, theirs: bytes | None, blob: str) -> None:
        if ours := self._load(key):
            clean = allowed.without_secrets(self._scope, ours)
            base, theirs = (
                version and allowed.restore_masked_lines(version, clean)
                for version in (base, theirs)
            )
        result, flag = note_merge.merge_versions(key, base, ours, theirs)
        if flag:  # The flag is saved first, so that a crash cannot lose the text that it holds.
            self._flag(flag)
        if result != ours:
            routine = key.is_checkpoint and ours == base
            writer = self._scope.workspace.writer
            writer.receive(key, result, if_version=version_of(ours or b""), routine=routine)
        if result and result == theirs and (own := self._repository.object_id(result)) != blob:
            allowed.record_equal_blobs(self._scope, own, blob)
        if theirs and b"supersedes" in theirs:
            self._successors[str(key)] = Note.parse(base or b""), Note.parse(theirs)

    def _load(self, key: Key) -> bytes | None:
        if stored := self._scope.workspace.files.load(key):
            return stored.content
        path = self._scope.workspace.files.path(key)
        if path.exists() or any(p.is_file() for p in path.parents[: key.path.count("/")]):
            raise _InTheWay
        return None

    def _flag_rival_successors(self) -> None:
        """Flag notes with two successors, unless that flag was already settled and forgotten."""
        if flags := list(self._find_rival_successors()):
            settled = tombstones.forgotten(self._scope.workspace.roots)
            for key, content in flags:
                if fingerprint(Note.parse(content).body) not in settled:
                    self._flag((key, content))

    def _find_rival_successors(self) -> Iterator[note_merge.Flag]:
        """A flag for each note that the two machines superseded by different ones."""
        index, arrived = self._scope.workspace.index, self._successors
        for key, versions in arrived.items():
            before, after = (
                successions.predecessors(index, Key.parse(key), note) for note in versions
            )
            for old in sorted(after - before):
                for other in sorted(set(successions.successors(index, old)) - arrived.keys()):
                    ours, theirs = (successions.current(index, name) for name in (other, key))
                    if ours and theirs and ours.fingerprint != theirs.fingerprint:
                        yield note_merge.flag_two_successors(
                            self._scope.name, old, ours.key, theirs.key
                        )

    def _flag(self, flag: note_merge.Flag) -> None:
        key, content = flag[0], allowed.without_secrets(self._scope, flag[1])
        workspace = self._scope.workspace
        if not workspace.files.load(key):
            workspace.writer.receive(key, content, if_version=version_of(b""), routine=False)

    def _take_tombstone(self, path: str, theirs: bytes | None) -> None:
        file = self._scope.folder / path
        if file.parent.is_symlink():
            return
        if theirs is None and file.is_file():
            disk.delete(file)
        elif theirs is not None:
            disk.save(file, theirs)


def _check_total_size(files: int, size: int) -> None:
    if files > MAX_FILES or size > MAX_BYTES:
        raise TooLarge(
            f"The merge brings {files:,} files and {size:,} bytes; the limits are {MAX_FILES:,} "
            f"and {MAX_BYTES:,}. Nothing was changed. Check that it is the right remote."
        )


def _follow_renames(
    scope: Scope, repository: Repository, ours: list[FileChange], theirs: list[FileChange]
) -> list[FileChange]:
    """Repeat their renames here, and return their changes under each note's local path."""
    moved_here, moved_there = _find_renames(repository, ours), _find_renames(repository, theirs)
    changes = {change.path: change for change in theirs}
    for old in sorted(changes.keys() & {*moved_here, *moved_there}):
        here = moved_here.get(old, old)
        if there := moved_there.get(old):
            if here == there or _move(scope, here, there):
                changes[there] = changes[there]._replace(old=changes.pop(old).old)
        elif here not in changes:
            changes[here] = changes.pop(old)._replace(path=here)
    return list(changes.values())


def _find_renames(repository: Repository, changes: list[FileChange]) -> dict[str, str]:
    """Old path to new, where one note went and one came with the same id or else the same text."""
    notes = [
        c for c in changes if not (allowed.is_tombstone(c.path) or Key("", c.path).is_checkpoint)
    ]
    gone, come = [c for c in notes if not c.new], [c for c in notes if not c.old]
    if not (gone and come):
        return {}
    by_id, by_text = (defaultdict[str, list[FileChange]](list) for _ in range(2))
    for change, before, after in repository.contents(gone + come):
        note = Note.parse(before or after or b"")
        by_id[note.text("id")].append(change)
        by_text[note.body and digest(note.body)].append(change)
    found: dict[str, str] = {}
    for shared, alike in [*by_id.items(), *by_text.items()]:
        is_pair = shared and [bool(change.new) for change in alike] == [False, True]
        if is_pair and alike[1].path not in found.values():
            found.setdefault(alike[0].path, alike[1].path)
    return found


def _move(scope: Scope, old: str, new: str) -> bool:
    """Rename a note, unless it was removed here. False if the new name is taken."""
    try:
        if scope.workspace.files.load(scope.key(old)):
            scope.workspace.writer.move(scope.key(old), scope.key(new))
    except (AlreadyExists, BadInput, FileExistsError, NotADirectoryError):
        return False
    return True
