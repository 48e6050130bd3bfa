"""Finds note files that were added, edited, renamed or deleted behind rememo's back."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rememo.core import disk
from rememo.core.format.keys import INDEX_NAME, MOUNTED, Key, Root, is_key, is_nameable
from rememo.core.text import digest
from rememo.store.index.catalog import file_of, stamp
from rememo.store.index.documents import Index
from rememo.store.index.watcher import Watcher, watcher_of

if TYPE_CHECKING:  # A prompt with nothing changed opens no note.
    from rememo.store.index.notes import IndexedFile

Progress = Callable[[int, int], None]  # (done, total)
Batch = dict[Key, "IndexedFile | None"]  # None for a file that is gone
_BATCH = 200  # files for each transaction, so that other writers get their turn


class _Folder(NamedTuple):
    prefix: str  # of its notes' keys
    path: str
    stamp: str = ""
    listing: str = ""  # a digest of its files' stamps


class Sweep:
    """`scan` for what differs, then `apply` it."""

    def __init__(self, index: Index, roots: list[Root]) -> None:
        self._index = index
        self._roots = {root.prefix: str(root.folder) for root in roots}
        self._known = {row[0]: _Folder(*row) for row in index.db.rows("SELECT * FROM folders")}
        self._vanished: set[str] = set()
        self._scanned: list[_Folder] = []
        self._gone: list[Key] = []
        self._changed: list[tuple[int, Key, str]] = []

    def scan(self, *, every_file: bool) -> "Sweep":
        """Find the files that differ from the index.

        Without `every_file`, it looks only in folders whose own stamp moved and at what a watcher
        reports, so it may miss an edit in place.
        """
        with watcher_of(self._index.db.path, wait=every_file) as watcher:
            self._scan(every_file, watcher)
        return self

    def check(self, keys: Iterable[Key], *, trusts_watcher: bool = False) -> "Sweep":
        """Look at just these indexed notes; with `trusts_watcher`, at those it saw change."""
        with watcher_of(self._index.db.path, wait=False) as watcher:
            trusted = watcher if trusts_watcher else None
            for prefix, name in map(file_of, keys):
                folder = self._known.get(prefix)
                if folder and not (trusted and trusted.saw_no_change(folder.path, name)):
                    self._check(folder, name)
        return self

    def _scan(self, every_file: bool, watcher: Watcher | None) -> None:
        self._vanished = set(self._known)
        pending = [_Folder(*root) for root in self._roots.items()]
        children: dict[str, list[_Folder]] = {}
        for prefix, known in self._known.items():
            if prefix not in self._roots and prefix.endswith("/"):
                cut = max(prefix.rfind("/", 0, -1), prefix.find(":"))
                children.setdefault(prefix[: cut + 1], []).append(known)
        while pending:
            prefix, path, _, _ = pending.pop()
            self._vanished.discard(prefix)
            folder = _Folder(prefix, path, disk.stamp(path))
            needs_a_look = every_file and not (watcher and watcher.vouches_for(path))
            if needs_a_look or self._known.get(prefix, ())[:3] != folder[:3]:
                pending += self._compare(folder, watcher)
                continue
            if watcher:
                watcher.sift(path, partial(self._check, folder))
            pending += [c for c in children.get(prefix, []) if c.path.startswith(path)]
        for prefix in self._vanished:
            self._gone += [_key(prefix, name) for name in self._indexed(prefix)]

    def apply(
        self,
        redact: Callable[[str], str],
        at_most: int | None = None,
        progress: Progress | None = None,
        on_indexed: Callable[[Batch], None] = lambda _: None,
    ) -> bool:
        """Index the newest changes first. True if none is left."""
        work = [(key, "") for key in self._gone]
        work += [(key, path) for _, key, path in sorted(self._changed, reverse=True)]
        for start in range(0, len(work[:at_most]), _BATCH):
            on_indexed(self._apply_batch(work[:at_most][start : start + _BATCH], redact))
            if progress:
                progress(min(start + _BATCH, len(work)), len(work))
        is_complete = at_most is None or len(work) <= at_most
        # Unfinished folders are recorded with no stamp, so the next scan looks at them again.
        scanned = [f if is_complete else _Folder(f.prefix, f.path) for f in self._scanned]
        if scanned or (is_complete and self._vanished):
            with self._index.db.transaction():
                self._index.db.run_each("REPLACE INTO folders VALUES (?, ?, ?, ?)", scanned)
                vanished = [[prefix] for prefix in self._vanished if is_complete]
                self._index.db.run_each("DELETE FROM folders WHERE prefix = ?", vanished)
        return is_complete

    @property
    def found_changes(self) -> bool:
        return bool(self._gone or self._changed)

    def _apply_batch(self, work: list[tuple[Key, str]], redact: Callable[[str], str]) -> Batch:
        from rememo.store.index import notes

        batch: Batch = dict.fromkeys(key for key, _ in work)
        with self._index.db.transaction():
            for key, path in work:
                if path:
                    batch[key] = notes.reindex(self._index, key, Path(path), redact)
                else:
                    notes.remove(self._index, key)
        return batch

    def _compare(self, folder: _Folder, watcher: Watcher | None) -> list[_Folder]:
        """Note the differences in one folder, and return its subfolders."""
        if watcher:
            watcher.begin(folder.path)
        files, subfolders = _list(folder)
        folder = folder._replace(listing=f"{digest(''.join(files))} {hash(tuple(files.values()))}")
        known = self._known.get(folder.prefix)
        if not known or known.listing != folder.listing:
            indexed = self._indexed(folder.prefix)
            if gone := indexed.keys() - files.keys():
                gone -= _list(folder)[0].keys()  # A writer may just have added these.
            self._gone += [_key(folder.prefix, name) for name in gone]
            changed = [
                name
                for name, parts in files.items()
                if indexed.get(name) != disk.stamp_from(parts) and _is_note(folder.prefix, name)
            ]
            self._changed += [
                (files[name][0], _key(folder.prefix, name), os.path.join(folder.path, name))
                for name in changed
            ]
            if watcher:
                watcher.add(folder.path, changed)
        if known != folder:
            self._scanned.append(folder)
        return subfolders

    def _check(self, folder: _Folder, name: str) -> bool:
        """Note whether one file differs from the index, and return that."""
        key, path, status = _key(folder.prefix, name), os.path.join(folder.path, name), None
        with suppress(FileNotFoundError, NotADirectoryError, PermissionError):
            status = os.lstat(path)
        indexed = stamp(self._index, key)
        is_file = status is not None and stat.S_ISREG(status.st_mode)
        if not (status and is_file and (indexed or _is_note(folder.prefix, name))):
            self._gone += [key] if indexed else []
            return bool(indexed)
        if differs := indexed != disk.stamp_of(status):
            self._changed.append((status.st_mtime_ns, key, path))
        return differs

    def _indexed(self, prefix: str) -> dict[str, str]:
        return dict(self._index.db.rows("SELECT name, stamp FROM files WHERE prefix = ?", [prefix]))


def holds_more_than(index: Index, files: int) -> bool:
    return bool(index.db.value("SELECT 1 FROM files LIMIT 1 OFFSET ?", [files]))


@contextmanager
def own_change(index: Index, folder: Path) -> Iterator[None]:
    """Spare the next prompt a scan of a folder whose only change is already indexed."""
    before = disk.stamp(folder)
    yield
    query = "UPDATE folders SET stamp = ? WHERE path = ? AND stamp = ? AND stamp != ''"
    index.db.run(query, [disk.stamp(folder), str(folder), before])


def _list(folder: _Folder) -> tuple[dict[str, disk.StampParts], list[_Folder]]:
    files, subfolders = {}, []
    is_scope = folder.prefix.endswith(":")
    hidden = (".", MOUNTED) if is_scope else (".",)
    with (
        suppress(FileNotFoundError, NotADirectoryError, PermissionError),
        _entries(folder.path) as entries,
    ):
        for entry in entries:
            name = entry.name
            if name.startswith(hidden):
                continue
            if name.endswith(".md") and entry.is_file(follow_symlinks=False):
                try:
                    files[name] = disk.stamp_parts(entry.stat())
                except FileNotFoundError:
                    continue
            elif entry.is_dir(follow_symlinks=False) and is_nameable(name):
                subfolders.append(
                    _Folder(f"{folder.prefix}{name}/", os.path.join(folder.path, name))
                )
    if is_scope:
        files.pop(f"{INDEX_NAME}.md", None)
    return files, subfolders


@contextmanager
def _entries(path: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor where possible, which spares each `stat` the walk down the path."""
    with ExitStack() as stack:
        source: int | str = path
        if os.scandir in os.supports_fd:
            source = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, source)
        yield stack.enter_context(os.scandir(source))


def _is_note(prefix: str, name: str) -> bool:
    is_special = prefix.endswith(":") and (name == f"{INDEX_NAME}.md" or name.startswith(MOUNTED))
    return not is_special and not name.startswith(".") and is_key(_key(prefix, name))


def _key(prefix: str, name: str) -> Key:
    scope, _, folder = prefix.partition(":")
    return Key(scope, folder + name.removesuffix(".md"))
