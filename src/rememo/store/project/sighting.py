"""Reads what identifies a folder or a repository: its origin, its commits and its birth."""

import os
import re
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from rememo.core import disk
from rememo.core.git import Checkout, git
from rememo.store.project.registry import Place

_GET_VERSION = 0x80087601  # Linux's FS_IOC_GETVERSION


def observe(location: Path, checkout: Checkout | None) -> Place:
    """The place as it is now, with no project. It has no commits if git gave none."""
    if not checkout:
        return Place("", birth=birth(location, None))
    stamp = disk.stamp(location / "config")
    root = git(checkout.worktree, "rev-list", "--max-parents=0", "--first-parent", "HEAD") or ""
    tip = checkout.head().commit if root else ""
    return Place("", origin_of(checkout), root.strip(), stamp, birth(location, checkout), tip)


def origin_of(checkout: Checkout) -> str:
    url = git(checkout.worktree, "config", "--get", "remote.origin.url")
    url = url or _written_url(checkout.common_dir)
    if url.startswith("."):  # A relative path means something else in every clone.
        url = str((checkout.worktree / url).resolve())
    return normalise_origin(url)


def is_current(place: Place, location: Path, checkout: Checkout | None) -> bool:
    """Whether the record is still up to date. This runs no git, so a hook can afford it."""
    if place.birth != birth(location, checkout):
        return False
    if not checkout:
        return True
    unchanged = place.stamp == disk.stamp(location / "config")
    return unchanged and bool(place.root_commit or not checkout.head().commit)


def lacks_commit(location: Path, commit: str) -> bool:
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


def birth(location: Path, checkout: Checkout | None) -> str:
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
