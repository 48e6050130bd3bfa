"""Finds the turns of past sessions that edited a file or committed it."""

from typing import NamedTuple

from rememo.core import clock
from rememo.core.file_history import GitCommit
from rememo.core.period import ALWAYS
from rememo.sessions.outcome import COMMIT, PULL_REQUEST
from rememo.sessions.past import Name, PastSessions, count_edits
from rememo.sessions.turns import Turn
from rememo.store.state import activity
from rememo.store.workspace import Workspace

_SAME_COMMIT = 600  # seconds between a `git commit` and the date that its rebased copy bears
_COMMITTED_WITHIN = clock.DAY  # seconds after an edit in which the file's next commit holds it


class Contribution(NamedTuple):
    """What one turn did to a file."""

    turn: Turn
    edits: int  # how often it edited the file
    commits: frozenset[str]  # hashes of the commits that it made, or that include its edits


def contributions(
    workspace: Workspace, sessions: PastSessions, paths: list[str], changes: list[GitCommit]
) -> dict[Name, list[Contribution]]:
    """For each session that touched the file, the turns that edited or committed it.

    `paths` are all the names that the file has had. A session known only by its checkpoint has an
    empty list.
    """
    committers = [
        (made.host, made.session)
        for made in activity.outcomes(workspace.state, workspace.project.id)
        if _commits_made(made.detail, made.time, changes) and not sessions.is_forgotten(made[:2])
    ]
    found = {}
    for name in dict.fromkeys([*sessions.matching(ALWAYS, None, paths), *committers]):
        each = (_contribution(turn, paths, changes) for turn in sessions.turns_of(name))
        found[name] = [own for own in each if own.edits or own.commits]
    return found


def _contribution(turn: Turn, paths: list[str], changes: list[GitCommit]) -> Contribution:
    edited = [e.time for e in turn.entries if e.kind == "edit" and count_edits([e.text], paths)]
    commands = (entry for entry in turn.entries if entry.kind == "command")
    hashes = {
        commit for entry in commands for commit in _commits_made(entry.detail, entry.time, changes)
    }
    if edited and not hashes:
        last = clock.to_epoch(edited[-1])
        later = [c for c in changes if 0 <= clock.to_epoch(c.time) - last <= _COMMITTED_WITHIN]
        hashes = {change.hash for change in sorted(later, key=lambda change: change.time)[:1]}
    return Contribution(turn, len(edited), frozenset(hashes))


def _commits_made(detail: str, time: str, changes: list[GitCommit]) -> set[str]:
    """Which of the commits a command made: as they were, rebased, or squashed by a merge."""
    found = set()
    for line in detail.splitlines():
        if line.startswith(COMMIT):
            start, _, subject = line.removeprefix(COMMIT).partition(" ")
            found |= {c.hash for c in changes if c.hash.startswith(start)}
            found |= {c.hash for c in changes if _is_rebased_copy(c, subject, time)}
        elif line.startswith(PULL_REQUEST):
            number = line.removeprefix(PULL_REQUEST).partition(" ")[0].rpartition("/")[2]
            found |= {c.hash for c in changes if c.subject.endswith(f"(#{number})")}
    return found


def _is_rebased_copy(change: GitCommit, subject: str, time: str) -> bool:
    """Whether a commit is the rebased copy of one made at `time` with that subject."""
    is_same = bool(subject) and change.subject.startswith(subject.removesuffix("…"))
    return is_same and abs(clock.to_epoch(change.time) - clock.to_epoch(time)) <= _SAME_COMMIT
