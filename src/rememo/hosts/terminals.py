"""Finds the terminal of a session whose hooks run in a server that all sessions share.

Such a server keeps the environment of the terminal that happened to start it.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from rememo.hosts.base import Host


def values_of(variable: str, host: Host, directory: str) -> set[str]:
    """What the variable is in the host's terminals for that folder. Empty outside such a server."""
    ancestors = psutil.Process().parents()
    if not any(host.server_argument in _arguments(ancestor, host) for ancestor in ancestors):
        return set()
    return set(_in_terminals(variable, host, os.path.realpath(directory)))


def is_open_in(host: Host, directory: str) -> bool:
    return bool(list(_in_terminals("", host, os.path.realpath(directory))))


def _in_terminals(variable: str, host: Host, directory: str) -> Iterator[str]:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            arguments = _arguments(process, host)
            if arguments and host.server_argument not in arguments:
                folders = (os.path.join(process.cwd(), word) for word in [".", *arguments[1:]])
                if directory in map(os.path.realpath, folders):  # An argument may name the folder.
                    yield process.environ().get(variable, "")


def _arguments(process: psutil.Process, host: Host) -> list[str]:
    """The command line, if the process is the host's program."""
    with suppress(psutil.Error, OSError):
        if Path(process.name()).stem.lstrip(".") == host.program:
            return process.cmdline()
    return []
