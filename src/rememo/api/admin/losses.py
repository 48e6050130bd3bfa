"""Finds data that was lost or is at risk, for both `status` and `doctor`."""

from collections.abc import Iterator
from pathlib import Path

from rememo.core import notices
from rememo.core.database import is_disk_full
from rememo.notes.purge import pending
from rememo.records import Finding
from rememo.store.workspace import Workspace

# SQLite's write-ahead log needs memory that all of its users share, which these cannot give.
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afp", "afs", "9p", "ceph", "lustre", "gpfs", "vboxsf", "webdav"),
    *("davfs", "glusterfs", "sshfs", "rclone", "s3fs", "gcsfuse"),
)


def losses(workspace: Workspace) -> Iterator[Finding]:
    home, registry = workspace.home, workspace.registry
    if is_disk_full(home.path):
        yield full_disk(workspace)
    for notice in notices.recent(home):
        yield Finding("state", "note", notice)
    if pending.any_waiting(home):
        yield Finding("state", "problem", "A purge has not finished.", "Run `rememo jobs run`.")
    for project in registry.known():
        if project.id not in registry.projects:
            message = f"{home.projects / project.folder} has notes, and no project leads to it."
            fix = f"In its repository, run `rememo project link {project.id}`."
            yield Finding("store", "note", message, fix)


def full_disk(workspace: Workspace) -> Finding:
    message = f"The disk that holds {workspace.home.path} is full, so nothing can be saved."
    return Finding("store", "problem", message, "Free some space. Notes can still be read.")


def network_disk(folder: Path) -> Iterator[Finding]:
    import psutil

    mounts = [m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)]
    mount = max(reversed(mounts), key=lambda m: len(m.mountpoint), default=None)
    kind = mount.fstype.lower().removeprefix("fuse.") if mount else ""
    is_remote_drive = folder.drive.startswith("\\\\") or (
        mount and "remote" in mount.opts.split(",")
    )
    if is_remote_drive or kind.startswith(_NETWORK_FILE_SYSTEMS):
        yield Finding(
            "store",
            "problem",
            f"{folder} is on a network file system ({kind or 'a share'}), where SQLite can "
            "damage its databases, above all if two machines use them.",
            "Point REMEMO_HOME at a local disk, and share notes with `rememo sync`.",
        )
