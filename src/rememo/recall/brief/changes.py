"""Where a checkpoint was made, and what has changed in the repository since."""

import re
from contextlib import suppress
from pathlib import PurePath

from rememo.core import clock
from rememo.core.git import git
from rememo.core.text import some_of
from rememo.recall.brief.saved import SavedCheckpoint
from rememo.store.workspace import Workspace

_MOST_NAMED = 3  # files


def moved_since(workspace: Workspace, saved: SavedCheckpoint) -> str:
    """What has happened in the repository after the checkpoint; empty if nothing."""
    head, changes = workspace.head(), []
    if head.branch != saved.fields.get("branch", head.branch):
        changes.append(f"The branch is now {head.branch or 'detached'}.")
    if head.commit and head.commit != _commit(saved):
        new = "; ".join(_commits_since(workspace, saved))
        if new or _commit(saved):
            changes.append(f"HEAD is now {head.commit[:7]}." + (f" New: {new}." if new else ""))
    if edited := _edited_since(workspace, saved):
        changes.append(f"Changed on disk: {some_of(edited, _MOST_NAMED)}.")
    return " ".join(changes)


def has_joined_this_branch(workspace: Workspace, saved: SavedCheckpoint) -> bool:
    """Whether this branch has just been started from the checkpoint's commit, or has merged it.

    Once HEAD is more than one commit past it, the branch is taken to be about something else.
    """
    worktree, branch, commit = workspace.worktree, workspace.head().branch, _commit(saved)
    head_and_parents = branch and commit and git(worktree, "rev-parse", "HEAD", "HEAD^@")
    if not head_and_parents or commit not in head_and_parents:
        return False
    reflog = ("rev-list", "--walk-reflogs", "-1", f"--until={saved.date}", f"refs/heads/{branch}")
    tip_then = git(worktree, *reflog)
    return not tip_then or git(worktree, "merge-base", "--is-ancestor", commit, tip_then) is None


def whereabouts(workspace: Workspace, saved: SavedCheckpoint) -> str:
    """Its host, branch and folder, and its worktree if that is not this one."""
    worktree = saved.fields.get("worktree", "")
    is_here = worktree in ("", str(workspace.worktree))
    elsewhere = "" if is_here else f"in {PurePath(worktree).name}"
    places = [saved.host, saved.fields.get("branch"), elsewhere, saved.fields.get("folder")]
    return " · ".join(filter(None, places))


def _commit(saved: SavedCheckpoint) -> str:
    """Where HEAD stood. Empty for an imported session, and for a field that holds no hash."""
    commit: str = saved.fields.get("commit", "")
    return commit if re.fullmatch(r"[0-9a-f]{7,64}", commit) else ""


def _commits_since(workspace: Workspace, saved: SavedCheckpoint) -> list[str]:
    """The latest few, each as its hash and subject, without those that the session made itself."""
    span = f"{_commit(saved)}..HEAD" if _commit(saved) else f"--since={saved.date}"
    log = git(workspace.worktree, "log", "-5", "--format=%h %<(70,trunc)%s", span, "--") or ""
    made = " ".join(saved.content.made)
    return [line.strip() for line in log.split("\n") if line and f"commit {line[:7]}" not in made]


def _edited_since(workspace: Workspace, saved: SavedCheckpoint) -> list[str]:
    """The checkpoint's files that are newer than it.

    One that is gone has the date of its nearest folder, as the session may have removed it itself.
    """
    edited = []
    for path in saved.fields.get("files", []):
        file = workspace.worktree / path
        with suppress(OSError, ValueError):  # No file can have the name here, or it is private.
            nearest = next((place for place in (file, *file.parents) if place.exists()), file)
            if clock.from_epoch(nearest.stat().st_mtime) > saved.date:
                edited.append(path)
    return edited
