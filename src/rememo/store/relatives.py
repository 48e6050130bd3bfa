"""Projects whose notes a session may be missing: a submodule's parent, or a moved folder's own."""

import os
import re
from pathlib import Path

from rememo.core.git import Checkout, find_checkout
from rememo.core.text import decode
from rememo.store.index import catalog
from rememo.store.project.registry import Place, Project, RecordedPlace
from rememo.store.project.resolver import resolve
from rememo.store.workspace import Workspace


def line(workspace: Workspace) -> str:
    """The brief's sentence on such a project, or "". It holds names and paths, so quote it."""
    if enclosing := parent(workspace):
        return (
            f"This is a submodule of project {workspace.registry.name_of(enclosing)}, which has "
            f"its own memory. `rememo project link {enclosing.id}` would use that here."
        )
    if not (earlier := _former_place(workspace)):
        return ""
    path = earlier.path.removesuffix(f"{os.sep}.git")
    where = "at this path before" if Path(path) == workspace.repository else f"at {path}"
    return (
        f"This folder has no notes, but one that was {where} has. If the user says that it is "
        f"the same, `rememo project link {earlier.place.project}` brings them back."
    )


def parent(workspace: Workspace) -> Project | None:
    """The project of the repository that has this one as a submodule, unless it is this one."""
    if not workspace.checkout or not workspace.sees_other_projects:
        return None
    outer = find_checkout(workspace.worktree.parent)
    if not outer or not _is_submodule(workspace.worktree, outer):
        return None
    project = resolve(workspace.registry, workspace.worktree.parent, outer, workspace.patience)
    return project if project.id != workspace.project.id else None


def _is_submodule(worktree: Path, outer: Checkout) -> bool:
    try:
        listed = decode((outer.worktree / ".gitmodules").read_bytes())
    except OSError:
        return False
    path = re.escape(worktree.relative_to(outer.worktree).as_posix())
    return re.search(rf'^\s*path\s*=\s*"?{path}/?"?\s*$', listed, re.M) is not None


def _former_place(workspace: Workspace) -> RecordedPlace | None:
    """A vanished folder that this one may have been moved from, if this one has no notes."""
    registry = workspace.registry
    location = workspace.checkout.common_dir if workspace.checkout else workspace.directory
    here = registry.places.get(str(location))
    if not here or here.project != workspace.project.id or not workspace.sees_other_projects:
        return None
    if catalog.newest(workspace.index, "project"):
        return None
    likely = [
        record
        for record in registry.records()
        if record.place.project != here.project
        and _resembles(record, location, here)
        and (record.path == str(location) or not os.path.exists(record.path))
        and registry.has_notes(registry.projects[record.place.project].folder)
    ]
    return max(likely, key=lambda record: record.place.birth == here.birth, default=None)


def _resembles(record: RecordedPlace, location: Path, here: Place) -> bool:
    """Whether the two places share a creation time, a first commit, or outside git a name."""
    old, path = record.place, Path(record.path)
    if old.birth == here.birth:
        return True
    if old.stamp or here.stamp:
        is_anothers = old.birth and old.origin and here.origin  # Two origins are two projects.
        return bool(old.root_commit) and old.root_commit == here.root_commit and not is_anothers
    return path.name == location.name or (not old.birth and path.parent == location.parent)
