"""Keeps the index in step with the history that leads to HEAD."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from rememo.core import disk
from rememo.core.format.keys import COMMITS
from rememo.core.git import Checkout, git, refusal
from rememo.store.index.documents import Doc, Index
from rememo.store.index.sweep import Progress

if TYPE_CHECKING:
    from rememo.core.file_history import GitCommit

PREFIX = f"project:{COMMITS}"
_SOURCE = "git "
_BATCH = 1000
_MOST_PATHS = 30  # a commit that touches more is not about any one of them


def key_of(commit: str) -> str:
    return PREFIX + commit[:12]


def doc_of(change: "GitCommit", redact: Callable[[str], str]) -> Doc:
    paths = "\n".join(change.paths) if len(change.paths) <= _MOST_PATHS else ""
    key, message = key_of(change.hash), redact(change.message)
    return Doc("commit", key, change.hash, change.time, message, extra=paths, role=change.author)


class CommitIndexer:
    """Indexes one worktree's commits. Worktrees share documents, and each lists its own."""

    def __init__(self, index: Index, worktree: Path, checkout: Checkout | None) -> None:
        """With no `checkout`, the history is empty."""
        self._index, self._checkout, self._worktree = index, checkout, str(worktree)

    def is_current(self) -> bool:
        return self._index.position(_SOURCE + self._worktree) == self._position()

    def obstacle(self) -> str:
        """After `catch_up`: why commits are missing from the index. Empty if none are."""
        if self.is_current():
            return ""
        cause = refusal(Path(self._worktree)) or "git could not read the history."
        return f"Commits are not indexed: {cause}"

    def reaches(self, key: str) -> bool:
        query = "SELECT 1 FROM reach WHERE key = ? AND worktree = ?"
        return bool(self._index.db.value(query, [key, self._worktree]))

    def catch_up(self, redact: Callable[[str], str], progress: Progress | None = None) -> None:
        """Index the commits that HEAD reaches, and drop those that it no longer does.

        Whole sets of hashes are compared, so a rebase or a deepened clone needs no special case. If
        git fails, what is indexed stays, and the next call tries again.
        """
        if self.is_current():
            return
        index, position, folder = self._index, self._position(), Path(self._worktree)
        listed = git(folder, "rev-list", "HEAD", "--") if position else ""
        if listed is None:
            return
        history = {key_of(commit): commit for commit in listed.split()}
        self._reach_only(set(history))
        held = set(index.db.column("SELECT key FROM docs WHERE kind = 'commit'"))
        missing = [commit for key, commit in history.items() if key not in held]
        for start in range(0, len(missing), _BATCH):
            if not (docs := _read(folder, missing[start : start + _BATCH], redact)):
                return
            with index.db.transaction():
                for doc in docs:
                    index.remove(doc.key)  # Another process may be doing the same.
                    index.add(doc)
            if progress:
                progress(min(start + _BATCH, len(missing)), len(missing))
        index.set_position(_SOURCE + self._worktree, position)

    def _reach_only(self, keys: set[str]) -> None:
        """Record this worktree's commits, and drop those that no existing worktree reaches."""
        db, own = self._index.db, self._worktree
        with db.transaction():
            rows = db.rows("SELECT key, worktree FROM reach")
            removed = {place for place in {place for _, place in rows} if not os.path.isdir(place)}
            stale = [r for r in rows if r[1] in removed or (r[1] == own and r[0] not in keys)]
            new = keys - {key for key, place in rows if place == own}
            db.run_each("DELETE FROM reach WHERE key = ? AND worktree = ?", stale)
            db.run_each("DELETE FROM progress WHERE source = ?", [[_SOURCE + p] for p in removed])
            db.run_each("INSERT INTO reach VALUES (?, ?)", [(key, own) for key in sorted(new)])
            for key, _ in stale:
                if not db.value("SELECT 1 FROM reach WHERE key = ?", [key]):
                    self._index.remove(key)

    def _position(self) -> str:
        if not self._checkout or not (commit := self._checkout.head().commit):
            return ""
        return f"{commit} {disk.stamp(self._checkout.common_dir / 'shallow')}"


def has_any_since(index: Index, time: str) -> bool:
    query = "SELECT 1 FROM docs WHERE kind = 'commit' AND time >= ? LIMIT 1"
    return bool(index.db.value(query, [time]))


def files_of(worktree: Path, commit: Doc) -> list[str]:
    """The paths that a commit touched. Git is asked if they were too many to be indexed."""
    if commit.extra:
        return commit.extra.split("\n")
    return [path for change in _changes(worktree, [commit.ref]) for path in change.paths]


def _read(folder: Path, commits: list[str], redact: Callable[[str], str]) -> list[Doc]:
    return [doc_of(change, redact) for change in _changes(folder, commits)]


def _changes(folder: Path, commits: list[str]) -> list["GitCommit"]:
    from rememo.core.file_history import LOG_OPTIONS, parse_log  # The prompt hook needs neither.

    log, wanted = ["log", "--no-walk=unsorted", "--stdin", *LOG_OPTIONS], "\n".join(commits)
    with_files = git(folder, *log, "--name-only", "--no-renames", stdin=wanted)
    # A treeless clone has the messages, but not the names of the files.
    return parse_log(with_files or git(folder, *log, stdin=wanted) or "")
