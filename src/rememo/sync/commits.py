"""Turns a scope's changes into commits, each in the name of the agent that the audit gives."""

import json
import os
import re
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rememo.core import disk
from rememo.core.format.keys import INDEX_NAME, Key
from rememo.core.format.note import MAX_BYTES
from rememo.store.files import tombstones
from rememo.store.state import audit, marks
from rememo.store.state.audit import NoteChange
from rememo.sync import allowed
from rememo.sync.repository import MAIN, THEIRS, Repository, open_repository
from rememo.sync.scope import COMMITTED, Scope

_MOST_REPLAYED = 100  # An import is one commit, not one for each note.
_UNATTRIBUTED = "rememo"  # hand edits, tombstones and routine checkpoints
_SETTLED_SECONDS = 2  # Within one tick of a coarse clock, a second edit would keep the stamp.


class _Commit(NamedTuple):
    agent: str
    subject: str
    files: dict[str, bytes | None]
    merges: str = ""


class Snapshot(NamedTuple):
    head: str  # empty while there is nothing to commit
    warnings: list[str]


def commit_changes(scope: Scope) -> None:
    """Commit a versioned scope. Routine checkpoints wait for a sync."""
    with open_repository(scope) as repository:
        before = repository.refs().get(MAIN, "")
        head = commit_folder(scope, repository, before, routine=False).head
        if head != before:
            repository.run("gc", "--auto", "--quiet")


def set_aside_after_purge(scope: Scope, repository: Repository) -> None:
    """Take the commits that the remote lacks off the branch, as they may hold the purged text.

    They stay here under `refs/unsent/`. The folder has their changes, for the next commit.
    """
    state, mark = scope.workspace.state, scope.mark("purge seen")
    if (purge := audit.last_purge(state)) in ("", marks.get(state, mark)):
        return
    refs = repository.refs()
    head = refs.get(MAIN, "")
    if (sent := repository.merge_base(head, refs.get(THEIRS, ""))) != head:
        repository.run("update-ref", f"refs/unsent/{head}", head)
        repository.run("update-ref", *((MAIN, sent) if sent else ("-d", MAIN)))
    marks.put(state, mark, purge)


def commit_folder(
    scope: Scope, repository: Repository, head: str, *, merging: str = "", routine: bool = True
) -> Snapshot:
    """Commit what the folder holds on top of `head`, with `merging` as a second parent."""
    done = marks.get(scope.workspace.state, scope.mark(COMMITTED))
    # The audit is read before the scan, so that every entry's change is in the scan.
    audited = [entry for entry in scope.changes_after(done or 0) if entry.action != "sync"]
    committed = repository.files(head)
    scan = FolderComparison(scope, repository, committed)
    latest = {entry.path: entry for entry in audited}
    changed = {
        path: content
        for path, content in scan.changed.items()
        if routine or path in latest or not Key("", path).is_checkpoint
    }
    if merging:
        commits = [_Commit(_UNATTRIBUTED, "Merge another machine's notes", changed, merging)]
    elif scope.is_versioned and done is not None and len(audited) <= _MOST_REPLAYED:
        commits = list(_commits_by_change(scope, repository, audited, committed, changed))
    else:
        commits = list(_commits_by_agent(latest, changed))
    if commits:
        head = _write(repository, head, commits)
    if audited:
        marks.put(scope.workspace.state, scope.mark(COMMITTED), audited[-1].id)
    return Snapshot(head, scan.warnings)


def _commits_by_change(
    scope: Scope,
    repository: Repository,
    audited: list[NoteChange],
    committed: dict[str, str],
    changed: dict[str, bytes | None],
) -> Iterator[_Commit]:
    """A commit for each audited change. Text that was replaced since comes from old versions."""
    held, wanted = dict(committed), dict(changed)
    last = {entry.path: entry for entry in audited}
    for entry in (entry for entry in audited if entry.path in changed):
        old = scope.workspace.journal.old_versions(scope.key(entry.path))
        content = next((v.content for v in old if v.version == entry.version), None)
        if entry is last[entry.path]:
            content = wanted.pop(entry.path)
        elif content is None or allowed.why_refused(scope, entry.path, len(content)):
            continue
        blob = "" if content is None else repository.object_id(content)
        if held.get(entry.path) != blob:
            held[entry.path] = blob
            yield _Commit(entry.agent, f"{entry.action} {entry.key}", {entry.path: content})
    yield from _commits_by_agent({}, wanted)


def _commits_by_agent(
    latest: dict[str, NoteChange], changed: dict[str, bytes | None]
) -> Iterator[_Commit]:
    """One commit for each agent, with the files that it was the last to change."""
    groups: dict[str, dict[str, bytes | None]] = {}
    for path, content in changed.items():
        agent = latest[path].agent if path in latest else _UNATTRIBUTED
        groups.setdefault(agent, {})[path] = content
    for agent, files in groups.items():
        entry = latest.get(path := min(files))
        one = f"{entry.action} {entry.key}" if entry else f"update {path}"
        yield _Commit(agent, one if len(files) == 1 else f"update {len(files):,} files", files)


def _write(repository: Repository, head: str, commits: list[_Commit]) -> str:
    """Add the commits to the branch, and return its new head.

    One `fast-import` needs no index, identity or work tree, and moves the branch last.
    """
    stream = [f"reset {MAIN}\nfrom {head}\n".encode()] if head else []
    for commit in commits:
        agent = re.sub(r"[^\w.-]+", "-", commit.agent).strip("-")[:60] or _UNATTRIBUTED
        who = f"{agent} <rememo@rememo.invalid> {int(time.time())} +0000"
        stream.append(f"commit {MAIN}\nmark :1\ncommitter {who}\n".encode())
        stream.append(_data(f"{agent}: {commit.subject}\n".encode()))
        stream += [f"merge {commit.merges}\n".encode()] if commit.merges else []
        # Removals come first, since a folder may have replaced a file of the same name.
        stream += [f"D {path}\n".encode() for path, new in commit.files.items() if new is None]
        stream += [
            f"M 100644 inline {path}\n".encode() + _data(new)
            for path, new in commit.files.items()
            if new is not None
        ]
    stream.append(b"\nget-mark :1\ndone\n")
    options = ("--quiet", "--done")
    return repository.run("fast-import", *options, stdin=b"".join(stream)).decode().strip()


def _data(content: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(content), content)


class FolderComparison:
    """Compares the folder with a commit. `changed` has each path's new bytes, or None if gone."""

    def __init__(self, scope: Scope, repository: Repository, committed: dict[str, str]) -> None:
        self.changed: dict[str, bytes | None] = {}
        self.warnings: list[str] = []
        self._scope, self._committed = scope, committed
        self._blob_id, self._equals = repository.object_id, allowed.equal_blobs(scope)
        cache = repository.path / "rememo-stamps.json"
        known, seen = _load_stamps(cache), {}
        present = set()
        settled = time.time() - _SETTLED_SECONDS
        for path, entry in _walk(str(scope.folder), ""):
            try:
                status = entry.stat()
                present.add(path)
                stamp = disk.stamp_of(status)
                state = f"{stamp} {committed.get(path)}"
                if known.get(path) != state:
                    state = f"{stamp} {self._compare(path, Path(entry.path))}"
            except FileNotFoundError:  # Removed just now; the next scan sees that.
                continue
            if status.st_ctime < settled and status.st_mtime < settled:
                seen[path] = state
        self.changed |= {path: None for path in committed.keys() - present if self._is_gone(path)}
        if seen != known:
            disk.save(cache, json.dumps(seen).encode(), durable=False)

    def _compare(self, path: str, file: Path) -> str:
        """Record the file if it has changed, and return its blob id; empty if it is not synced."""
        with file.open("rb") as opened:
            content = opened.read(MAX_BYTES + 1)
        blob = self._blob_id(content)
        if (committed := self._committed.get(path)) and committed in (blob, self._equals.get(blob)):
            return committed
        if len(content) <= MAX_BYTES:
            content = allowed.without_secrets(self._scope, content)
        if reason := allowed.why_refused(self._scope, path, len(content)):
            self.warnings.append(f"{allowed.label(self._scope, path)} stays here: {reason}.")
            return ""
        if committed != (blob := self._blob_id(content)):
            self.changed[path] = content
        return blob

    def _is_gone(self, path: str) -> bool:
        """Whether a committed file was removed here, rather than refused or replaced by a link."""
        file = self._scope.folder / path
        return not allowed.why_refused(self._scope, path) and not (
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


def _load_stamps(cache: Path) -> dict[str, str]:
    try:
        return dict(json.loads(cache.read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}
