"""What `status` and `doctor` both report: what was lost, has failed, or is passed over."""

import os
from collections.abc import Iterator
from pathlib import Path

from rememo.core import git, notices
from rememo.core.config.file import unknown_settings
from rememo.core.database import is_disk_full
from rememo.core.format.keys import INDEX_NAME, MAX_LENGTH, Key, Root, is_conflicted_copy, is_key
from rememo.importers.past_sessions import unread_warnings
from rememo.notes.purge import requests as purging
from rememo.records import Finding
from rememo.store.state import queue
from rememo.store.workspace import Workspace
from rememo.sync.reports import sync_warnings

_MOST_STRAY_FILES = 20


def everywhere(workspace: Workspace) -> list[Finding]:
    return [*in_home(workspace), *in_index(workspace), *in_background(workspace)]


def in_home(workspace: Workspace) -> Iterator[Finding]:
    home, registry = workspace.home, workspace.registry
    if is_disk_full(home.path):
        yield report_full_disk(workspace)
    for notice in notices.recent(home):
        yield Finding("state", "note", notice)
    if purging.is_unfinished(home):
        yield Finding("state", "problem", "A purge has not finished.", "Run `rememo jobs run`.")
    for project in registry.known():
        if project.id not in registry.projects:
            message = f"{home.projects / project.folder} has notes, and no project leads to it."
            fix = f"In its repository, run `rememo project link {project.id}`."
            yield Finding("store", "note", message, fix)
    for unknown in unknown_settings(home.config):
        yield Finding("store", "problem", unknown, "Correct or delete that line.")


def in_index(workspace: Workspace) -> Iterator[Finding]:
    yield from (Finding("index", "problem", broken) for broken in workspace.files.problems())
    yield from (Finding("index", "note", stray) for stray in _find_stray_files(workspace.roots))
    if workspace.checkout and (refused := git.refusal(workspace.worktree)):
        yield Finding("index", "problem", "Commits are not indexed.", refused)


def in_background(workspace: Workspace) -> Iterator[Finding]:
    yield from (Finding("sync", "note", warning) for warning in sync_warnings(workspace))
    yield from (Finding("sessions", "note", warning) for warning in unread_warnings(workspace))
    for job in queue.jobs(workspace.state, workspace.project.id):
        if job.status == "failed":
            fix = f"Remove the cause, then run `rememo jobs retry {job.id}`."
            yield Finding("queue", "problem", f"Job {job.id} failed: {job.error}", fix)


def report_full_disk(workspace: Workspace) -> Finding:
    message = f"The disk that holds {workspace.home.path} is full, so nothing can be saved."
    return Finding("store", "problem", message, "Free some space. Notes can still be read.")


def _find_stray_files(roots: list[Root]) -> list[str]:
    """A warning for each file or folder that looks like notes, but that the index passes over."""
    found: list[str] = []

    def unreadable(error: OSError) -> None:
        if isinstance(error, PermissionError):
            found.append(f"{error.filename} cannot be read, so its notes are left out.")

    for root in (root for root in roots if not root.mount):
        for parent, folders, names in os.walk(root.folder, onerror=unreadable):
            folders[:] = [name for name in folders if not name.startswith(".")]
            links = (Path(parent, name) for name in folders if os.path.islink(Path(parent, name)))
            found += [f"{link} is a symbolic link, so its notes are left out." for link in links]
            for name in names:
                if name.lower().endswith(".md") and not name.startswith("."):
                    path = Path(parent, name)
                    if why := _why_no_note(root, path):
                        found.append(f"{path} is not a note: {why}.")
    return found[:_MOST_STRAY_FILES]


def _why_no_note(root: Root, path: Path) -> str:
    """Why a file is no note; empty if it is one."""
    name = path.relative_to(root.folder).as_posix()
    if os.path.islink(path):
        return "it is a symbolic link"
    if not name.endswith(".md"):
        return "its name must end in .md, in lower case"
    if is_conflicted_copy(name.removesuffix(".md")):
        return "it is a file-sync tool's conflicted copy; take what you need from it, and delete it"
    if name != f"{INDEX_NAME}.md" and not is_key(Key(root.scope, name.removesuffix(".md"))):
        return f"its name is reserved, over {MAX_LENGTH} characters or not portable; rename it"
    return ""
