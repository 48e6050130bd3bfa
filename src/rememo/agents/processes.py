"""Tells our processes from others that happen to have their pids, and ends only ours."""

import os
import time
from contextlib import suppress

import psutil

MARKER = "REMEMO_AGENT"  # holds the agent's id, in its host and all that the host starts
_GRACE_SECONDS = 3
_BIRTH_TOLERANCE = 0.015  # seconds; start times are kept to a hundredth


def birth(pid: int) -> float:
    """When a process started, to tell it from a later one with its pid. Linux counts from boot."""
    return round(psutil.Process(pid).create_time() - (psutil.boot_time() if psutil.LINUX else 0), 2)


def living(pid: int, born: float) -> psutil.Process | None:
    """The process with this pid, if it is alive and is the one that started at `born`."""
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        if pid and abs(birth(pid) - born) < _BIRTH_TOLERANCE and _is_alive(process):
            return process
    return None


def enclosing_agent() -> str:
    """The id of the agent that this process works for; empty if none.

    Ancestors are asked too, since Codex hides variables from its MCP servers.
    """
    ancestors: list[psutil.Process] = []
    with suppress(psutil.Error):
        ancestors = psutil.Process().parents()
    return os.environ.get(MARKER) or next(filter(None, map(_marker_of, ancestors)), "")


def end(agent_id: str, supervisor: psutil.Process | None) -> None:
    """End the supervisor, its descendants, and detached processes that carry the marker."""
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        ours = _family(agent_id, supervisor)
        for process in ours:
            with suppress(psutil.Error):  # psutil checks once more that the pid was not reused.
                signal(process)
        give_up = time.monotonic() + _GRACE_SECONDS
        while any(map(_is_alive, ours)) and time.monotonic() < give_up:
            time.sleep(0.02)


def _family(agent_id: str, supervisor: psutil.Process | None) -> list[psutil.Process]:
    marked = [process for process in psutil.process_iter() if _marker_of(process) == agent_id]
    family = [supervisor, *marked] if supervisor else marked
    for process in list(family):
        with suppress(psutil.Error):
            family += process.children(recursive=True)
    return [process for process in dict.fromkeys(family) if process.pid != os.getpid()]


def _marker_of(process: psutil.Process) -> str:
    with suppress(psutil.Error, OSError):
        return process.environ().get(MARKER, "")
    return ""


def _is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
