"""Finds every host's past sessions, and the repository or folder that each belongs to."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from rememo import hosts
from rememo.core.git import Checkout, find_checkout, git
from rememo.core.home import Home
from rememo.errors import RememoError
from rememo.importers.base import Problems, TranscriptFile
from rememo.sessions.outcome import printed_commits
from rememo.store.project import resolver

_MOST_READ = 10  # sessions of a folder that is gone, read in search of their commits


class Launch(NamedTuple):
    """The sessions that one host ran in one folder, oldest first."""

    folder: Path
    successor: Path | None  # the folder itself or, if it is gone, a checkout of its repository
    transcripts: list[TranscriptFile]

    @property
    def repository(self) -> Path | None:
        """The main worktree, or outside git the folder."""
        checkout = self.successor and _checkout_at(self.successor)
        return checkout.main_worktree if checkout else self.successor


def find(known: Sequence[Path], problems: Problems) -> list[Launch]:
    """The sessions of every host that can be read. `known` are projects' folders."""
    found: list[tuple[Path, list[TranscriptFile]]] = []
    for name in hosts.NAMES:
        try:
            found += _by_folder(name, known)
        except (RememoError, OSError) as error:
            problems.fail(name, str(error))
    repositories = _Repositories([*known, *(folder for folder, _ in found)])
    return [launch for group in found for launch in repositories.assign(*group)]


def worktrees(directory: Path) -> list[Path]:
    """The repository's worktrees, also those that were deleted without telling git."""
    lines = (git(directory, "worktree", "list", "--porcelain") or "").split("\n")
    return [Path(line.partition(" ")[2]) for line in lines if line.startswith("worktree ")]


def oldest_first(transcripts: Iterable[TranscriptFile]) -> list[TranscriptFile]:
    """Sorted by time, so that a session comes before the forks that repeat it."""
    return sorted(transcripts, key=lambda t: t.file.stat().st_mtime if t.file.is_file() else 0)


def _by_folder(host: str, known: Sequence[Path]) -> Iterator[tuple[Path, list[TranscriptFile]]]:
    """A host's sessions by folder, without those that are rememo's own calls of a model."""
    reader, own, seen = hosts.reader(host), Home().state, set[str]()
    for folder in dict.fromkeys([*known, *sorted(reader.launch_folders())]):
        files = {name: f for name, f in reader.transcripts(folder).items() if name not in seen}
        seen.update(files)
        if files and folder.is_absolute() and not folder.is_relative_to(own):
            yield folder, oldest_first(TranscriptFile(host, *pair) for pair in files.items())


class _Repositories:
    """The repositories that hold some folders. Sessions of a deleted folder may belong to one."""

    def __init__(self, folders: Iterable[Path]) -> None:
        self._checkouts: dict[Path, Checkout] = {}
        for checkout in filter(None, map(_checkout_at, folders)):
            self._checkouts.setdefault(checkout.common_dir, checkout)

    def assign(self, folder: Path, transcripts: list[TranscriptFile]) -> Iterator[Launch]:
        if os.path.isdir(folder):
            yield Launch(folder, folder, transcripts)
            return
        by_origin = defaultdict(list)  # Several repositories may have had the path in turn.
        for transcript in transcripts:
            url = hosts.reader(transcript.host).origin_of(transcript.file)
            by_origin[resolver.normalise_origin(url)].append(transcript)
        for origin, group in by_origin.items():
            yield Launch(folder, self._successor(folder, origin, group), group)

    def _successor(self, gone: Path, origin: str, transcripts: list[TranscriptFile]) -> Path | None:
        """The repository of a deleted folder: by its origin, else its path, else its commits."""
        possible = [c for c, own in self._origins.items() if not origin or own in ("", origin)]
        if named := [checkout for checkout in possible if origin and self._origins[checkout]]:
            return named[0].worktree
        around = _checkout_at(gone)
        for checkout in possible:
            # A home folder that is under git is around every project.
            is_around = around and around.common_dir == checkout.common_dir
            if gone in self._worktrees[checkout] or (
                is_around and checkout.worktree != Path.home()
            ):
                return checkout.worktree
        for commits in map(_commits_of, reversed(transcripts[-_MOST_READ:] if possible else [])):
            holders = [c for c in possible if commits and _holds_any(c, commits)]
            if len({self._origins[c] or c for c in holders}) == 1:
                return holders[0].worktree
        return None

    @cached_property
    def _origins(self) -> dict[Checkout, str]:
        return {checkout: resolver.origin_of(checkout) for checkout in self._checkouts.values()}

    @cached_property
    def _worktrees(self) -> dict[Checkout, list[Path]]:
        return {checkout: worktrees(checkout.worktree) for checkout in self._checkouts.values()}


def _checkout_at(folder: Path) -> Checkout | None:
    with suppress(OSError):  # A transcript may name a folder that the user can no longer enter.
        return find_checkout(folder)
    return None


def _commits_of(transcript: TranscriptFile) -> list[str]:
    """The commit that the session began on, if its host says, and those that it made."""
    reader = hosts.reader(transcript.host)
    if first := reader.first_commit_of(transcript.file):
        return [first]
    return [made for e in reader.entries_in(transcript.file, {}) for made in printed_commits(e)]


def _holds_any(checkout: Checkout, commits: list[str]) -> bool:
    asked = "".join(f"{commit}\n" for commit in commits)
    answers = git(checkout.worktree, "cat-file", "--batch-check=%(objecttype)", stdin=asked)
    return "commit" in (answers or "").split("\n")
