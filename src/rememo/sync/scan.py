"""Compares a scope's files with a commit, reading only those whose stamps have moved."""

import json
import os
import time
from collections.abc import Iterator
from pathlib import Path

from rememo.core import disk
from rememo.core.format.keys import INDEX_NAME
from rememo.core.format.note import MAX_BYTES
from rememo.store.files import tombstones
from rememo.sync import allowed, masks
from rememo.sync.repository import Repository
from rememo.sync.scope import Scope

_SETTLED_SECONDS = 2  # Within one tick of a coarse clock, a second edit would keep the stamp.


class Scan:
    """`changed` maps a path to what should be committed there: None if the file is gone."""

    def __init__(self, scope: Scope, repository: Repository, committed: dict[str, str]) -> None:
        self.changed: dict[str, bytes | None] = {}
        self.warnings: list[str] = []
        self._scope, self._committed = scope, committed
        self._blob_id, self._equals = repository.object_id, masks.equals(scope)
        cache = repository.path / "rememo-stamps.json"
        known, seen = _load(cache), {}
        present = set()
        settled = time.time() - _SETTLED_SECONDS
        for path, entry in _walk(str(scope.folder), ""):
            try:
                status = entry.stat()
                present.add(path)
                stamp = disk.stamp_from(disk.marks_of(status))
                state = f"{stamp} {committed.get(path)}"
                if known.get(path) != state:
                    state = f"{stamp} {self._compare(path, Path(entry.path))}"
            except FileNotFoundError:  # Removed just now; the next scan sees that.
                continue
            if status.st_ctime < settled and status.st_mtime < settled:
                seen[path] = state
        self.changed |= {path: None for path in committed.keys() - present if self._is_gone(path)}
        if len(seen.items() - known.items()) > len(seen) // 100:  # A few are quicker to read again.
            disk.save(cache, json.dumps(seen).encode(), durable=False)

    def _compare(self, path: str, file: Path) -> str:
        """Returns the blob id that stands for the file in a commit; empty if it cannot travel."""
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
        blob = self._blob_id(content)
        if (committed := self._committed.get(path)) and committed in (blob, self._equals.get(blob)):
            return committed
        if len(content) <= MAX_BYTES:
            content = allowed.without_secrets(self._scope, content)
        if objection := allowed.objection(self._scope, path, len(content)):
            self.warnings.append(f"{allowed.label(self._scope, path)} stays here: {objection}.")
            return ""
        if committed != (blob := self._blob_id(content)):
            self.changed[path] = content
        return blob

    def _is_gone(self, path: str) -> bool:
        """Whether a committed file was removed here, rather than never let in or made a link."""
        file = self._scope.folder / path
        return not allowed.objection(self._scope, path) and not (
            file.is_symlink() or file.is_file()
        )


def _walk(folder: str, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    suffix = ".json" if prefix == f"{tombstones.FOLDER}/" else ".md"
    for entry in list(os.scandir(folder)):
        path = prefix + entry.name
        if (entry.name[0] == "." and path != tombstones.FOLDER) or path == f"{INDEX_NAME}.md":
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _walk(entry.path, f"{path}/")
        elif path.endswith(suffix) and entry.is_file(follow_symlinks=False):
            yield path, entry


def _load(cache: Path) -> dict[str, str]:
    try:
        return dict(json.loads(cache.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
