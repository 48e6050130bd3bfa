"""What has changed in the repository since a checkpoint."""

from contextlib import suppress

from rememo.core import clock
from rememo.core.git import git
from rememo.core.text import some_of
from rememo.recall.brief.work import SavedWork
from rememo.store.workspace import Workspace

_MOST_NAMED = 3  # files


def moved_since(workspace: Workspace, saved: SavedWork) -> str:
    """What has happened in the repository after the checkpoint; empty if nothing."""
    head, changes = workspace.head(), []
    if head.branch != saved.fields.get("branch", head.branch):
        changes.append(f"The branch is now {head.branch or 'detached'}.")
    if head.commit and head.commit != saved.commit:
        new = "; ".join(_commits_since(workspace, saved))
        if new or saved.commit:
            changes.append(f"HEAD is now {head.commit[:7]}." + (f" New: {new}." if new else ""))
    if edited := _edited_since(workspace, saved):
        changes.append(f"Changed on disk: {some_of(edited, _MOST_NAMED)}.")
    return " ".join(changes)


def _commits_since(workspace: Workspace, saved: SavedWork) -> list[str]:
    """The latest few, each as its hash and subject, without those that the session made itself."""
    span = f"{saved.commit}..HEAD" if saved.commit else f"--since={saved.date}"
    log = git(workspace.worktree, "log", "-5", "--format=%h %<(70,trunc)%s", span, "--") or ""
    made = " ".join(saved.content.made)
    return [line.strip() for line in log.split("\n") if line and f"commit {line[:7]}" not in made]


def _edited_since(workspace: Workspace, saved: SavedWork) -> list[str]:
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
