"""doctor: what is wrong with the hosts, the store or the queue, and the fix for each."""

import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from rememo.api.admin import problems
from rememo.api.admin.connections import check_hosts
from rememo.core import clock, disk, error_log, notices
from rememo.core.database import is_disk_full
from rememo.core.period import local_time
from rememo.core.text import counted
from rememo.errors import RememoError
from rememo.learn import review
from rememo.notes.purge import requests as purging
from rememo.records import Diagnosis, Finding
from rememo.store import refresh
from rememo.store.state import queue
from rememo.store.workspace import Workspace

_Check = Callable[[Workspace], Iterator[Finding]]
_SEARCHED_FOR_SECRETS = 8_000_000  # characters: a few seconds' work
# SQLite's write-ahead log needs memory that all of its users share, which these cannot give.
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afp", "afs", "9p", "ceph", "lustre", "gpfs", "vboxsf", "webdav"),
    *("davfs", "glusterfs", "sshfs", "rclone", "s3fs", "gcsfuse"),
)


def diagnose(workspace: Workspace) -> Diagnosis:
    """Run every check. One that raises becomes a finding, and the others still run."""
    permissions = f"Check the permissions of {workspace.home.path}."
    checks: list[tuple[str, _Check, str]] = [
        ("hosts", check_hosts, "Check the permissions of that file."),
        ("store", _check_store, permissions),
        ("state", _check_state, permissions),
        ("state", problems.in_home, permissions),
        ("index", _check_index, "Run `rememo reindex`."),
        ("queue", _check_queue, permissions),
        ("secrets", _check_secrets, permissions),
        ("review", _check_review, permissions),
    ]
    findings: list[Finding] = []
    for subject, check, fix in checks:
        try:
            findings.extend(check(workspace))
        except (RememoError, OSError, sqlite3.Error) as error:
            is_full = is_disk_full(workspace.home.path, error)
            failure = Finding(subject, "problem", str(error), fix)
            findings.append(problems.report_full_disk(workspace) if is_full else failure)
    is_ok = all(finding.state != "problem" for finding in findings)
    return Diagnosis(is_ok, tuple(dict.fromkeys(findings)))


def _check_store(workspace: Workspace) -> Iterator[Finding]:
    home = workspace.home
    for folder in (home.path, workspace.folder, home.personal):
        if folder.is_dir():
            trial = folder / f".doctor-{os.getpid()}{disk.TEMPORARY_SUFFIX}"
            disk.save(trial, b"trial")
            disk.delete(trial)
    yield Finding("store", "ok", f"{home.path} can be written.")
    yield from _check_for_network_disk(home.path)
    if os.name == "posix" and home.path.stat().st_mode & 0o077:
        yield Finding(
            "store", "problem", "Other users can read it.", f"Run `chmod 700 {home.path}`."
        )
    if workspace.mode != "on":
        fix = "`rememo config` shows where `mode` is set."
        yield Finding("store", "note", f"Memory is {workspace.mode} here.", fix)
    for name in workspace.settings.names("project.sources"):
        try:
            workspace.registry.find(name)
        except RememoError as error:
            yield Finding("store", "problem", str(error), "Correct the setting `project.sources`.")
    failures = [f for f in error_log.latest(home) if f.where != notices.WHERE]
    if recent := [failure for failure in failures if failure.time > clock.days_ago(1)]:
        message = f"Hook failures in the last day: {len(recent)}. Last, {recent[-1].where}: "
        yield Finding("store", "note", message + recent[-1].message, f"See {error_log.path(home)}.")


def _check_for_network_disk(folder: Path) -> Iterator[Finding]:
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


def _check_state(workspace: Workspace) -> Iterator[Finding]:
    """Repair any damage now, as any command would. `problems.in_home` then reports what it cost."""
    state = workspace.state
    state.repair()
    made = state.backup_time()
    backup = (
        f"Backed up at {local_time(clock.from_epoch(made))}."
        if made
        else "No backup has been made yet."
    )
    yield Finding("state", "ok", f"Conversations, history and the log are readable. {backup}")
    for path in state.damaged_files():
        message = f"{path} is left from a repair."
        yield Finding("state", "note", message, "Delete it once you miss nothing.")


def _check_index(workspace: Workspace) -> Iterator[Finding]:
    if workspace.index.db.is_damaged():
        raise sqlite3.DatabaseError("The index is damaged.")
    refresh.notes(workspace)
    notes = workspace.index.counts().get("note", 0)
    yield Finding("index", "ok", f"Up to date, with {counted(notes, 'note')}.")
    yield from problems.in_index(workspace)


def _check_secrets(workspace: Workspace) -> Iterator[Finding]:
    search = purging.search_secrets(workspace, all_projects=True, at_most=_SEARCHED_FOR_SECRETS)
    where = "what is stored" if search.is_complete else "the oldest part of what is stored"
    command = "`rememo purge --secrets --all-projects`"
    if search.found:
        kinds = ", ".join(f"{kind} ({n})" for kind, n in Counter(search.found.values()).items())
        fix = f"{command} shows them and asks before it masks them. Change them too."
        yield Finding("secrets", "note", f"Likely secrets in {where}: {kinds}.", fix)
    else:
        rest = "" if search.is_complete else f"{command} reads all of it."
        yield Finding("secrets", "ok", f"None found in {where}.", rest)


def _check_review(workspace: Workspace) -> Iterator[Finding]:
    if waiting := len(review.proposals(workspace)):
        message = f"{counted(waiting, 'proposal')} to accept or reject."
        yield Finding("review", "note", message, "Run `rememo review`.")


def _check_queue(workspace: Workspace) -> Iterator[Finding]:
    yield from problems.in_background(workspace)
    jobs = queue.jobs(workspace.state, workspace.project.id)
    pending = [job for job in jobs if job.status == "pending"]
    if any(job.updated < clock.days_ago(1 / 24) for job in pending):
        yield Finding("queue", "note", "Jobs have waited over an hour.", "Run `rememo jobs run`.")
    elif all(job.status != "failed" for job in jobs):
        yield Finding("queue", "ok", f"{counted(len(pending), 'job')} pending, none failed.")
