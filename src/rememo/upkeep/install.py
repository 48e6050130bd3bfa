"""Adds rememo to a host's settings, or takes it out."""

import difflib
import sys

from rememo import disk, hosts
from rememo.hosts.base import FileChange, Setup
from rememo.privacy import redact
from rememo.records import ChangedFile, Installed
from rememo.text import decode
from rememo.workspace import Workspace


def set_up(
    workspace: Workspace, host_name: str, project: bool, *, remove: bool, dry_run: bool
) -> Installed:
    """Every file is checked before any is written."""
    host = hosts.get(host_name)
    planned = host.changes(Setup(launcher(), workspace.worktree if project else None, remove))
    changes = [change for change in planned if change.before != change.after]
    for change in () if dry_run else changes:
        if change.after is None:
            disk.delete(change.path)
        else:  # Through a link, as dotfile managers keep these files.
            disk.save(change.path.resolve(), change.after, private=not project)
    return Installed(host.name, tuple(ChangedFile(str(c.path), _diff(c)) for c in changes), dry_run)


def launcher() -> list[str]:
    """An absolute command, since hosts have their own PATH. `-P` ignores the current folder."""
    return [sys.executable, "-P", "-m", "rememo"]


def _diff(change: FileChange) -> str:
    before, after = (decode(data or b"").splitlines() for data in (change.before, change.after))
    return redact("\n".join(list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:])).text
