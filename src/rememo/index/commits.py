"""Keeps the index in step with the history that leads to HEAD."""

from collections.abc import Callable

from rememo import clock, disk
from rememo.git import Checkout, git
from rememo.index.documents import Doc, Index
from rememo.index.sweep import Progress

PREFIX = "project:commits/"
_SOURCE = "git"
_BATCH = 1000
_MOST_PATHS = 30  # a commit that touches more is not about any one of them


def key_of(commit: str) -> str:
    return PREFIX + commit[:12]


def is_current(index: Index, checkout: Checkout | None) -> bool:
    return index.position(_SOURCE) == _position(checkout)


def catch_up(
    index: Index,
    checkout: Checkout | None,
    redact: Callable[[str], str],
    progress: Progress | None = None,
) -> None:
    """Compares whole sets of hashes, so a rebase or a deepened clone needs no special case."""
    position = _position(checkout)
    if index.position(_SOURCE) == position:
        return
    listed = git(checkout.worktree, "rev-list", "HEAD", "--") if checkout and position else ""
    history = {key_of(commit): commit for commit in (listed or "").split()}
    query = "SELECT key FROM docs WHERE key >= ?1 AND key < ?1 || 'g' AND kind = 'commit'"
    held = set(index.db.column(query, [PREFIX]))
    with index.db.transaction():
        for key in held - history.keys():
            index.remove(key)
    missing = [commit for key, commit in history.items() if key not in held]
    for start in range(0, len(missing), _BATCH):
        docs = _read(checkout, missing[start : start + _BATCH], redact) if checkout else []
        with index.db.transaction():
            for doc in docs:
                index.remove(doc.key)  # Another process may be doing the same.
                index.add(doc)
        if progress:
            progress(min(start + _BATCH, len(missing)), len(missing))
    index.set_position(_SOURCE, position)


def _position(checkout: Checkout | None) -> str:
    commit = checkout.head().commit if checkout else ""
    return f"{commit} {disk.stamp(checkout.common_dir / 'shallow')}" if checkout and commit else ""


def _read(checkout: Checkout, commits: list[str], redact: Callable[[str], str]) -> list[Doc]:
    options = ["--no-walk=unsorted", "--stdin", "--name-only", "--no-renames", "--encoding=UTF-8"]
    options += ["--no-show-signature", "--format=%x00%H %at%x00%B%x00"]
    fields = (git(checkout.worktree, "log", *options, stdin="\n".join(commits)) or "").split("\0")
    docs = []
    for head, message, files in zip(fields[1::3], fields[2::3], fields[3::3], strict=True):
        commit, _, seconds = head.partition(" ")
        paths = files.strip().split("\n")
        extra = "\n".join(paths) if len(paths) <= _MOST_PATHS else ""
        time = clock.from_epoch(int(seconds or 0))
        docs.append(Doc("commit", key_of(commit), commit, time, redact(message.strip()), "", extra))
    return docs
