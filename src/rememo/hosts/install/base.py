"""What it takes to install rememo in a host."""

import re
import subprocess
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cache
from pathlib import Path
from shutil import which
from typing import NamedTuple

from rememo.hosts.base import Host

PLUGIN = "rememo@rememo"  # in the marketplace that this repository is
_SECONDS = 20


class Setup(NamedTuple):
    """A request to install or uninstall."""

    launcher: list[str]  # the command that runs this rememo
    project: Path | None  # None for the user's own settings
    remove: bool
    command_hooks: bool = False  # a process for every hook, even where the server could answer


class SettingsChange(NamedTuple):
    path: Path
    before: bytes | None  # None when there is no file
    after: bytes | None


class Obstacle(NamedTuple):
    """Something in the host that only the user can put right."""

    message: str
    fix: str


class Installer(ABC):
    project_advice = ""  # what the user must do before the host loads a project's files

    def __init__(self, host: Host) -> None:
        self.host = host

    def is_present(self) -> bool:
        return bool(which(self.host.program)) or self.host.folder().is_dir()

    def is_older_than(self, *version: int) -> bool:
        """Whether the host on PATH is that old. An editor's own copy counts as current."""
        program = which(self.host.program)
        return bool(program and (found := version_of(program)) and found < version)

    def advice(self, setup: Setup) -> list[str]:
        """What the user should know about the changes. Asked before they are made."""
        is_due = self.project_advice and setup.project and not setup.remove
        return [self.project_advice] if is_due else []

    def obstacles(self, directory: Path) -> list[Obstacle]:
        """What keeps an installed rememo from running in the directory. It may start the host."""
        return []

    def has_plugin(self) -> bool:
        """Whether rememo is installed through the host's plugin marketplace."""
        return False

    @abstractmethod
    def changes(self, setup: Setup) -> list[SettingsChange]:
        """The edits that install or uninstall rememo. Nothing is written."""


@cache
def version_of(program: str) -> tuple[int, ...]:
    """Empty if the program does not say."""
    with suppress(OSError, subprocess.TimeoutExpired):
        command = [program, "--version"]
        done = subprocess.run(command, input=b"", capture_output=True, timeout=_SECONDS)
        if found := re.search(rb"(\d+)\.(\d+)\.(\d+)", done.stdout):
            return tuple(map(int, found.groups()))
    return ()
