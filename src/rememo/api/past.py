"""Past work: what sessions did, and the notes, commits and sessions behind a file or a line."""

import os
import re
from collections import Counter

from rememo.core.file_history import FileHistory, GitCommit, path_in
from rememo.core.git import git
from rememo.core.text import some_of
from rememo.errors import BadInput, NotFound
from rememo.notes.read import summary_of
from rememo.recall.filters import Filters, check_limit, notes_about
from rememo.records import Commit, PastSession, SessionList, Why
from rememo.sessions.authors import Contribution, contributions
from rememo.sessions.past import Name, PastSessions, by_day_and_branch, count_edits
from rememo.store.files import tombstones
from rememo.store.index import commits
from rememo.store.workspace import Workspace

_MOST_TURNS = 3  # shown for one session


def list_sessions(
    workspace: Workspace,
    filters: Filters,
    branch: str | None,
    limit: int | None,
    host: str | None = None,
) -> SessionList:
    """The matching sessions, newest first by their last work within the period."""
    if limit is not None:
        check_limit(limit)
    paths = None
    if filters.path:
        history = FileHistory(workspace.worktree, filters.path)
        paths = history.names(history.changes() or [])
    sessions = PastSessions(workspace)
    names = sessions.matching(filters.period, branch, paths)
    names = [name for name in names if host in (None, name[0])]
    shown = []
    for name in names[:limit]:
        turns = sessions.turns_of(name)
        parts = by_day_and_branch(turns, filters.period, branch)
        parts = [p for p in parts if not paths or any(count_edits(t.files, paths) for t in p)]
        shown.append(sessions.describe(name, turns, parts))
    return SessionList(tuple(shown), len(names) - len(shown))


def why(workspace: Workspace, place: str, limit: int) -> Why:
    """What is behind a file. Beyond `limit`, those that wrote most of today's lines stay."""
    check_limit(limit)
    path, line = _parse_place(workspace, place)
    history = FileHistory(workspace.worktree, path)
    changes, shaping, warnings = _changes(workspace, history, line)
    names = history.names(changes)
    lines = Counter(change.hash for change in shaping) if line else history.lines_by_commit()
    sessions = PastSessions(workspace)
    turns = contributions(workspace, sessions, names, changes)
    if line and turns:
        turns = _turns_behind_line(turns, shaping, warnings)
    notes = notes_about(workspace, names)
    if not (notes or changes or turns or os.path.lexists(workspace.worktree / path)):
        unknown = f"There is no file {path}, and no note, commit or session names it."
        raise NotFound(_suggest_file(workspace, path) or unknown)
    known = _describe_commits(workspace, shaping)
    weightiest = sorted(known, key=lambda commit: -lines[commit.hash])[:limit]
    ranked = sorted(turns, key=lambda name: _weight(turns[name], lines), reverse=True)
    return Why(
        path,
        line,
        tuple(map(summary_of, notes)),
        tuple(commit for commit in known if commit in weightiest),
        tuple(_describe_session(sessions, name, turns[name], lines) for name in ranked[:limit]),
        len(known[limit:]),
        len(ranked[limit:]),
        tuple(warnings),
    )


def _parse_place(workspace: Workspace, place: str) -> tuple[str, int]:
    """The path and the line, or 0. Also takes `PATH:LINE:COLUMN` and `PATH:FIRST-LAST`."""
    whole = path_in(workspace.worktree, workspace.directory, place)
    numbered = re.fullmatch(r"(.+?):(\d{1,9})(?:[:-]\d+)?:?", place)
    if not numbered or os.path.lexists(workspace.worktree / whole):
        return whole, 0
    path, line = path_in(workspace.worktree, workspace.directory, numbered[1]), int(numbered[2])
    if not os.path.isfile(workspace.worktree / path):
        gone = f"There is no file {path}. If it was deleted or renamed, leave out :{line}."
        raise NotFound(_suggest_file(workspace, path) or gone)
    with (workspace.worktree / path).open("rb") as file:
        length = sum(1 for _ in file)
    if not 1 <= line <= length:
        raise BadInput(f"{path} has no line {line}: it has {length:,}, counted from 1.")
    return path, line


def _suggest_file(workspace: Workspace, path: str) -> str:
    """An error that names the files of that name in other folders; empty if there are none."""
    name = path.rpartition("/")[2].casefold()
    listed = "" if workspace.guest else git(workspace.worktree, "ls-files", "-z") or ""
    found = [file for file in listed.split("\0") if file.rpartition("/")[2].casefold() == name]
    if not (name and found) or path in found:
        return ""
    return f"There is no file {path}. Did you mean {some_of(found)}?"


def _changes(
    workspace: Workspace, history: FileHistory, line: int
) -> tuple[list[GitCommit], list[GitCommit], list[str]]:
    """All of the file's commits, those that shaped the line or else all again, and warnings."""
    is_withheld = workspace.guest and not workspace.settings.flag("recall.commits")
    if is_withheld or not workspace.head().commit:
        return [], [], []
    changes = history.changes()
    shaping = history.changes_of_line(line) if line and changes else changes
    if changes is None or shaping is None:
        return changes or [], changes or [], [history.failure()]
    return changes, shaping, [f"Line {line} is not committed yet."] if line and not shaping else []


def _turns_behind_line(
    turns: dict[Name, list[Contribution]], shaping: list[GitCommit], warnings: list[str]
) -> dict[Name, list[Contribution]]:
    """Only the turns behind those commits; for an uncommitted line, the uncommitted turns."""
    hashes = {change.hash for change in shaping}
    behind = {
        name: found
        for name, own in turns.items()
        if (found := [t for t in own if (t.commits & hashes if hashes else not t.commits)])
    }
    if not behind:
        warnings.append("No session is known to have changed this line. These changed the file.")
    return behind or turns


def _describe_commits(workspace: Workspace, changes: list[GitCommit]) -> list[Commit]:
    docs = (commits.doc_of(change, workspace.redact) for change in changes)
    return [
        Commit(doc.key, doc.ref, doc.time, doc.role, doc.text)
        for doc in docs
        if not tombstones.hides(workspace.folder, doc)
    ]


def _weight(turns: list[Contribution], lines: Counter[str]) -> tuple[int, int, str]:
    """A sort key: the turns' lines that survive today, then their edits, then their time."""
    hashes = {commit for turn in turns for commit in turn.commits}
    latest = turns[-1].turn.entries[-1].time if turns else ""
    return sum(lines[commit] for commit in hashes), sum(turn.edits for turn in turns), latest


def _describe_session(
    sessions: PastSessions, name: Name, turns: list[Contribution], lines: Counter[str]
) -> PastSession:
    """A session with its weightiest turns. Editing the file counts for more than committing it."""
    ranked = sorted(turns, key=lambda t: (t.edits > 0, _weight([t], lines)), reverse=True)
    told = [[own.turn] for own in turns if own in ranked[:_MOST_TURNS]]
    return sessions.describe(name, sessions.turns_of(name), told)
