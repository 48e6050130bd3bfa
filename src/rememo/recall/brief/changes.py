"""Where a checkpoint was made, and what has changed in the repository since."""

import re
from pathlib import PurePath

from rememo.core import clock
from rememo.core.git import git
from rememo.core.text import some_of
from rememo.store.index.catalog import Listed
from rememo.store.workspace import Workspace

_MOST_NAMED = 3  # files


def moved_since(workspace: Workspace, checkpoint: Listed) -> str:
    """What has happened in the repository after the checkpoint; empty if nothing."""
    head, commit = workspace.head(), checkpoint.fields.get("commit", "")
    changes = []
    if head.branch != checkpoint.fields.get("branch", head.branch):
        changes.append(f"The branch is now {head.branch or 'detached'}.")
    if head.commit and head.commit != commit:
        known = re.fullmatch(r"[0-9a-f]{7,64}", commit)
        span = f"{commit}..HEAD" if known else f"--since={checkpoint.date}"
        log = git(workspace.worktree, "log", "-5", "--format=%h %<(70,trunc)%s", span, "--") or ""
        latest = "; ".join(line.strip() for line in log.split("\n"))
        changes.append(f"HEAD is now {head.commit[:7]}." + (f" New: {latest}." if latest else ""))
    if edited := _edited_since(workspace, checkpoint):
        changes.append(f"Changed on disk: {some_of(edited, _MOST_NAMED)}.")
    return workspace.redact(" ".join(changes))


def whereabouts(workspace: Workspace, checkpoint: Listed) -> str:
    """Its host and branch, and its folder if that is not this one."""
    fields = checkpoint.fields
    folder = fields.get("worktree", "")
    elsewhere = f"in {PurePath(folder).name}" if folder not in ("", str(workspace.worktree)) else ""
    places = [fields.get("branch"), elsewhere, fields.get("folder")]
    return " · ".join(filter(None, [fields.get("host"), *places]))


def _edited_since(workspace: Workspace, checkpoint: Listed) -> list[str]:
    edited = []
    for path in checkpoint.fields.get("files", []):
        try:
            if clock.from_epoch((workspace.worktree / path).stat().st_mtime) > checkpoint.date:
                edited.append(path)
        except (FileNotFoundError, NotADirectoryError):
            edited.append(path)
        except (OSError, ValueError):  # No name that a file can have here, or not ours to see.
            continue
    return edited
