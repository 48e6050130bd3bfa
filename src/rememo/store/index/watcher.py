"""Tells a long-lived process which note files were touched, so that it need not stat them all.

Only Linux's inotify is used. It queues an event before the write returns, so the very next call
sees an edit. Other systems report changes after a delay, and there a sweep looks at the files.
"""

import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_TRUSTED_SECONDS = 60  # Then a full sweep is due: a network drive reports no remote edits.
_watchers: "dict[Path, Watcher | None] | None" = None  # by index; None until `enable`


def enable() -> None:
    """Use watchers for the rest of this process."""
    global _watchers
    if _watchers is None and sys.platform == "linux":
        _watchers = {}


@contextmanager
def watcher_of(index: Path, *, wait: bool) -> Iterator["Watcher | None"]:
    """The index's watcher, for this thread alone. None if there is none or it is taken.

    With `wait`, a watcher that is taken is waited for.
    """
    if _watchers is not None and index not in _watchers:
        try:
            _watchers.setdefault(index, Watcher())
        except (OSError, ImportError):  # The user's limit on watchers has been reached.
            _watchers[index] = None
    watcher = _watchers[index] if _watchers else None
    if not watcher or not watcher.lock.acquire(wait):
        yield None
        return
    try:
        watcher.read_events()
        yield watcher
    finally:
        watcher.lock.release()


class Watcher:
    def __init__(self) -> None:
        from inotify_simple import INotify, flags

        self.lock = threading.Lock()
        self._inotify = INotify(nonblocking=True)
        self._changes = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE
        self._changes |= flags.MOVED_FROM | flags.MOVED_TO
        self._folders: dict[int, str] = {}  # by watch
        self._touched: dict[str, set[str]] = {}  # file names, by folder
        self._since: dict[str, float] = {}

    def begin(self, folder: str) -> None:
        """Start to watch a folder, just before every file in it is looked at."""
        self._touched.pop(folder, None)
        with suppress(OSError):
            self._folders[self._inotify.add_watch(folder, self._changes)] = folder
            self._touched[folder], self._since[folder] = set(), time.monotonic()

    def vouches_for(self, folder: str) -> bool:
        """Whether the watcher is sure to have seen every change in the folder."""
        return folder in self._touched and time.monotonic() < self._since[folder] + _TRUSTED_SECONDS

    def saw_no_change(self, folder: str, name: str) -> bool:
        return self.vouches_for(folder) and name not in self._touched[folder]

    def add(self, folder: str, names: Iterable[str]) -> None:
        if folder in self._touched:
            self._touched[folder].update(names)

    def sift(self, folder: str, is_stale: Callable[[str], bool]) -> None:
        """Test each touched name, and keep those that are stale, as indexing them may fail."""
        if self._touched.get(folder):
            self._touched[folder] = set(filter(is_stale, self._touched[folder]))

    def read_events(self) -> None:
        for event in self._inotify.read(timeout=0):
            if event.wd < 0:  # The queue overflowed, and events were lost.
                self._touched.clear()
            elif event.name.endswith(".md"):
                self.add(self._folders.get(event.wd, ""), [event.name])
