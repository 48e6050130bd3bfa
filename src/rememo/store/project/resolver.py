"""Finds a directory's project, and records it the first time.

A path alone never identifies a project: in containers, every repository has the same path.
"""

import os
import re
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from rememo.core import disk
from rememo.core.git import Checkout, find_checkout, git
from rememo.store.project.registry import Place, Project, RecordedPlace, Registry

_GET_VERSION = 0x80087601  # Linux's FS_IOC_GETVERSION


def resolve(
    registry: Registry, directory: Path, checkout: Checkout | None, patience: float
) -> Project:
    location = checkout.common_dir if checkout else directory
    known = registry.places.get(str(location))
    # Identify a repository before following links: another may have taken the linked path.
    if not checkout and (linked := _linked(registry, directory, None)):
        return linked
    if not known or not is_current(known, location, checkout):
        seen = observe(location, checkout)
        if not known or known != _updated(known, seen):
            with registry.editing(patience):
                _record(registry, location, seen)
                if checkout:
                    _hand_links_to_repository(registry, checkout)
    own = registry.projects[registry.places[str(location)].project]
    return _linked(registry, directory, checkout) or own


def link(registry: Registry, folder: Path, project: Project) -> None:
    """Make a folder use the project's memory. Call it inside `registry.editing()`.

    Outside git the folder's birth is kept, so that `git init` in it keeps the link, and a
    repository that is put in its place does not get it.
    """
    registry.projects.setdefault(project.id, project)
    registry.links[str(folder)] = project.id
    if find_checkout(folder):
        registry.link_births.pop(str(folder), None)
    else:
        registry.link_births[str(folder)] = _birth_of(folder, None)


def is_taken(registry: Registry, directory: Path, project: Project, patience: float) -> bool:
    """Whether another project's repository is now where this project's was."""
    checkout = find_checkout(directory)
    return checkout is not None and resolve(registry, directory, checkout, patience) != project


def _linked(registry: Registry, directory: Path, checkout: Checkout | None) -> Project | None:
    """The project that a link gives. It covers folders below it, but not other repositories."""
    for folder in _link_folders(directory, checkout) if registry.links else ():
        project_id = registry.links.get(str(folder))
        if project_id and not (checkout and _is_replaced(registry, folder)):
            return registry.projects[project_id]
    return None


def _is_replaced(registry: Registry, folder: Path) -> bool:
    """Whether the folder was linked outside git, and another has taken its path since."""
    birth = registry.link_births.get(str(folder))
    return birth is not None and birth != _birth_of(folder, None)


def _hand_links_to_repository(registry: Registry, checkout: Checkout) -> None:
    """Drop the births of linked folders that are now in git: their repository identifies them."""
    for folder in map(Path, list(registry.link_births)):
        if folder.is_relative_to(checkout.worktree) and not _is_replaced(registry, folder):
            del registry.link_births[str(folder)]


def _link_folders(directory: Path, checkout: Checkout | None) -> list[Path]:
    """The folders whose links apply, nearest first. A linked worktree has the main one's too."""
    folders = [directory, *directory.parents]
    if not checkout:
        return folders
    inside = [folder for folder in folders if folder.is_relative_to(checkout.worktree)]
    main = checkout.main_worktree
    return [*inside, *(main / folder.relative_to(checkout.worktree) for folder in inside)]


def _record(registry: Registry, location: Path, seen: Place) -> None:
    _migrate_births(registry, location, seen)
    if not (found := _recognise(registry, location, seen)):
        registry.settle(str(location), seen._replace(project=registry.add(_name(location)).id))
    elif found.path == str(location):
        registry.settle(found.path, _updated(found.place, seen))
    else:
        if _has_left(registry, found) or found.path == str(location.parent):
            registry.vacate(found)
        registry.settle(str(location), seen._replace(project=found.place.project))


def _migrate_births(registry: Registry, location: Path, seen: Place) -> None:
    """Format 1 recorded no births. A folder gets its present one, and a repository when seen."""
    for path, old in [item for item in registry.places.items() if not item[1].birth]:
        keeps_root = old.root_commit == seen.root_commit
        has_moved_here = keeps_root and seen.root_commit and not os.path.exists(path)
        if not old.stamp:
            registry.places[path] = old._replace(birth=_birth_of(Path(path), None))
        elif (path == str(location) or has_moved_here) and old.origin in ("", seen.origin):
            is_same = keeps_root or not _lacks_commit(location, old.root_commit)
            registry.places[path] = old._replace(birth=seen.birth if is_same else "")


def _updated(place: Place, seen: Place) -> Place:
    """The place as it is seen now. Its commits stay if none were seen, as git may have failed."""
    root, tip = seen.root_commit or place.root_commit, seen.tip or place.tip
    return seen._replace(project=place.project, root_commit=root, tip=tip)


def _recognise(registry: Registry, location: Path, seen: Place) -> RecordedPlace | None:
    """The record of the place that is seen, trying the surest evidence first."""
    records = registry.records()
    here = [record for record in records if record.path == str(location)]
    if not seen.stamp:  # Outside git.
        return next((record for record in here if record.place.birth == seen.birth), None)
    for record in here:
        is_untouched = _is_untouched(record.place, location, seen)
        if is_untouched or _is_same_repository(record, location, seen, has_left=True):
            return record
    for record in records:
        if _is_folder_before_git_init(record, location, seen):
            return record
    for record in [*here, *records]:
        if seen.origin and record.place.origin == seen.origin:
            return record
    for record in records:
        is_related = seen.root_commit and record.place.root_commit == seen.root_commit
        if is_related and _is_same_repository(
            record, location, seen, has_left=_has_left(registry, record)
        ):
            return record
    return None


def _is_untouched(old: Place, location: Path, seen: Place) -> bool:
    """Whether the repository has the very config file that was recorded.

    The stamp alone cannot tell: files of one size that are written in one clock tick share it.
    """
    if old.stamp != seen.stamp:
        return False
    return old.birth == seen.birth or _could_be_copy(old, location, seen)


def _is_same_repository(
    record: RecordedPlace, location: Path, seen: Place, *, has_left: bool
) -> bool:
    """Whether this is the very repository that was recorded, and not another from its template."""
    old = record.place
    keeps_origin = not old.origin or not seen.origin or old.origin == seen.origin
    keeps_root = old.root_commit in ("", seen.root_commit)
    if old.birth == seen.birth:
        return (keeps_origin and keeps_root) or not _lacks_commit(location, old.tip)
    may_be_copy = has_left and bool(old.made and old.root_commit) and keeps_root
    return may_be_copy and _could_be_copy(old, location, seen)


def _could_be_copy(old: Place, location: Path, seen: Place) -> bool:
    """Whether age, origin and commits agree, as after a copy or a mount that changes the inode."""
    agrees = old.made == seen.made and old.origin == seen.origin
    return agrees and not _lacks_commit(location, old.tip)


def _has_left(registry: Registry, record: RecordedPlace) -> bool:
    """Whether the recorded place is no longer at its path."""
    return registry.places.get(record.path) != record.place or not os.path.exists(record.path)


def _is_folder_before_git_init(record: RecordedPlace, location: Path, seen: Place) -> bool:
    folder = location.parent
    if location.name != ".git" or seen.origin or record.path != str(folder) or record.place.stamp:
        return False
    return is_current(record.place, folder, None)


def _name(location: Path) -> str:
    folder = location.parent if location.name.startswith(".") else location
    return folder.name.removesuffix(".git") or "root"


def observe(location: Path, checkout: Checkout | None) -> Place:
    """The place as it is now, with no project. It has no commits if git gave none."""
    if not checkout:
        return Place("", birth=_birth_of(location, None))
    stamp = disk.stamp(location / "config")
    root = git(checkout.worktree, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or ""
    tip = checkout.head().commit if root else ""
    return Place("", origin_of(checkout), root.strip(), stamp, _birth_of(location, checkout), tip)


def origin_of(checkout: Checkout) -> str:
    url = git(checkout.worktree, "config", "--get", "remote.origin.url")
    url = url or _written_url(checkout.common_dir)
    if url.startswith("."):  # A relative path means something else in every clone.
        url = str((checkout.worktree / url).resolve())
    return normalise_origin(url)


def is_current(place: Place, location: Path, checkout: Checkout | None) -> bool:
    """Whether the record is still up to date. This runs no git, so a hook can afford it."""
    if place.birth != _birth_of(location, checkout):
        return False
    if not checkout:
        return True
    unchanged = place.stamp == disk.stamp(location / "config")
    return unchanged and bool(place.root_commit or not checkout.head().commit)


def _lacks_commit(location: Path, commit: str) -> bool:
    """Whether git says that the repository has no such commit.

    An amended or abandoned commit is still there for weeks.
    """
    answer = git(location, "cat-file", "--batch-check", stdin=f"{commit}\n") if commit else ""
    return (answer or "").endswith(" missing")


def normalise_origin(url: str) -> str:
    """`host/path`, the same over SSH and HTTPS, and free of credentials."""
    url = url.strip().removeprefix("file://").rstrip("/").removesuffix(".git").rstrip("/")
    remote = re.fullmatch(r"[a-z+]+://(?:[^/]*@)?([^/:]+)(?::\d+)?/(.*)", url) or re.fullmatch(
        r"(?:[^/]*@)?([^/:\\]{2,}):/?(.*)", url
    )
    return f"{remote[1]}/{remote[2]}".lower() if remote else url


def _birth_of(location: Path, checkout: Checkout | None) -> str:
    """The folder's inode, and for a repository the time of a file that git writes only once.

    A rename or a mount keeps both, a copy that keeps times keeps the second, and a clone neither.
    """
    marks: list[object] = []
    with suppress(OSError):  # A template folder of the user's own may lack `description`.
        marks.append(f"{os.stat(location).st_ino}{_generation(location)}")
        if checkout:
            marks.append(os.stat(location / "description").st_mtime_ns)
    return " ".join(map(str, marks))


def _generation(folder: Path) -> str:
    """The inode's generation, which differs when ext4 reuses a deleted folder's inode."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError), ExitStack() as stack:  # Not every file system counts them.
            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            return "." + fcntl.ioctl(descriptor, _GET_VERSION, bytes(8)).hex()
    return ""


def _written_url(common_dir: Path) -> str:
    """The origin as the config file has it, for when git cannot run."""
    try:
        config = (common_dir / "config").read_bytes().decode(errors="replace")
    except OSError:
        return ""
    found = re.search(r'^\[remote "origin"\][^\[]*?^\s*url *= *"?([^"\r\n]+)', config, re.M)
    return found[1] if found else ""
