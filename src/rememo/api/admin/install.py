"""Adds rememo to a host's settings, or takes it out."""

import difflib
import os
import shutil
import sys
from dataclasses import replace

from rememo import hosts
from rememo.core import disk
from rememo.core.secrets.redaction import redact
from rememo.core.text import decode
from rememo.hosts.base import Host
from rememo.hosts.install.base import SettingsChange, Setup
from rememo.records import ChangedFile, Installed
from rememo.store.workspace import Workspace


def install(
    workspace: Workspace, name: str, project: bool, dry_run: bool, command_hooks: bool
) -> Installed:
    host, place = hosts.get(name), workspace.worktree if project else None
    other_place = None if project else workspace.worktree
    setup = Setup(launcher(), place, remove=False, command_hooks=command_hooks)
    done = _apply(name, setup, dry_run)
    if has_two_places(host, workspace) and host.has_hooks(other_place):
        return replace(done, warnings=(*done.warnings, warn_of_two_installations(name)))
    return done


def uninstall(workspace: Workspace, name: str, project: bool, dry_run: bool) -> Installed:
    place = workspace.worktree if project else None
    return _apply(name, Setup(launcher(), place, remove=True), dry_run)


def has_two_places(host: Host, workspace: Workspace) -> bool:
    """Whether the user's and the project's settings are two files: not in the home folder."""
    return host.hooks_file(None) != host.hooks_file(workspace.worktree)


def warn_of_two_installations(host: str) -> str:
    return (
        "It is installed both for the user and for this project, so hooks may run twice. "
        f"Run `rememo uninstall {host} --project`."
    )


def launcher() -> list[str]:
    """An absolute command that runs this rememo, since hosts have their own PATH.

    Package managers keep each version in a folder of its own, and move a link when they upgrade,
    so such a link is preferred. Else `-P` keeps Python from importing from the current folder.
    """
    programs = os.path.realpath(os.path.dirname(sys.executable))
    for link in map(os.path.abspath, filter(None, [shutil.which("rememo"), sys.argv[0]])):
        folder, name = os.path.split(target := os.path.realpath(link))
        if (folder, name) == (programs, "rememo") and link != target:
            return [link]
    return [sys.executable, "-P", "-m", "rememo"]


def _apply(name: str, setup: Setup, dry_run: bool) -> Installed:
    """Every file's new content is worked out first, so a broken file leaves them all unchanged."""
    installer = hosts.installer(name)
    changes = [change for change in installer.changes(setup) if change.before != change.after]
    advice = installer.advice(setup)
    for change in () if dry_run else changes:
        if change.after is None:
            disk.delete(change.path)
        else:  # Written through a link, as dotfile managers keep these files elsewhere.
            disk.save(change.path.resolve(), change.after, private=not setup.project)
    changed = tuple(ChangedFile(str(change.path), _diff(change)) for change in changes)
    return Installed(name, changed, dry_run, tuple(advice))


def _diff(change: SettingsChange) -> str:
    before, after = (decode(data or b"").splitlines() for data in (change.before, change.after))
    return redact("\n".join(list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:])).text
