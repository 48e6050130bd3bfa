"""Which agents run, how many may, how deep they may nest, and what one may grant another."""

import os
import time
from contextlib import suppress

import psutil

from rememo.agents import headless
from rememo.errors import BadInput, RememoError
from rememo.store.state import agents
from rememo.store.state.agents import Agent
from rememo.store.workspace import Workspace

PERMISSIONS = ("safe", "full")
MARKER = "REMEMO_AGENT"  # holds the agent's id, in its host and all that the host starts
_GRACE_SECONDS = 3
_BIRTH_TOLERANCE = 0.015  # seconds; start times are kept to a hundredth


class OverLimit(RememoError):
    code = "over_limit"


def caller(workspace: Workspace) -> Agent | None:
    """The background agent that is asking, if it is one."""
    return agents.find(workspace.state, _enclosing_agent())


def depth_below(parent: Agent | None) -> int:
    return parent.depth + 1 if parent else 1


def can_spawn(workspace: Workspace) -> bool:
    settings = workspace.settings
    return (
        workspace.mode == "on"
        and settings.number("agents.running") > 0
        and depth_below(caller(workspace)) <= settings.number("agents.depth")
        and bool(headless.installed())
    )


def check_depth(workspace: Workspace, depth: int) -> None:
    if depth > (most := workspace.settings.number("agents.depth")):
        raise OverLimit(
            f"This agent would be nested {depth} deep, and agents.depth is {most}. "
            "Do the work here instead."
        )


def check_room(workspace: Workspace) -> None:
    """Refuse another agent if too many are running, counted across all projects."""
    marked = map(with_live_status, agents.marked_running(workspace.state))
    running = [agent.id for agent in marked if agent.status == "running"]
    if len(running) >= (most := workspace.settings.number("agents.running")):
        raise OverLimit(
            f"{len(running)} background agents are running ({', '.join(running) or 'none'}), and "
            f"agents.running is {most}. Wait for one, or end one with `rememo agent stop ID`."
        )


def check_permission(workspace: Workspace, permission: str, parent: Agent | None) -> None:
    """Refuse to start or message an agent with more rights than the caller may grant."""
    if permission not in PERMISSIONS:
        raise BadInput(f"Unknown permission {permission!r}. Use: {', '.join(PERMISSIONS)}.")
    if permission == "safe":
        return
    if parent and parent.permission == "safe":
        raise OverLimit("A safe agent cannot start or instruct a full one. Use a safe one.")
    by_agent = parent or workspace.actor.origin != "user"
    if by_agent and workspace.settings.text("agents.tool_permission") != "full":
        raise OverLimit(
            "Only the user may start or instruct a full agent, while their setting "
            "agents.tool_permission is safe. Use a safe one, or ask them."
        )


def with_live_status(agent: Agent) -> Agent:
    """The record, with the status `crashed` if it says running but its supervisor is gone."""
    is_gone = agent.status == "running" and not living(agent.pid, agent.born)
    return agent._replace(status="crashed") if is_gone else agent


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


def _enclosing_agent() -> str:
    """The id of the agent that this process works for; empty if none.

    Ancestors are asked too, since Codex hides variables from its MCP servers.
    """
    ancestors: list[psutil.Process] = []
    with suppress(psutil.Error):
        ancestors = psutil.Process().parents()
    return os.environ.get(MARKER) or next(filter(None, map(_marker_of, ancestors)), "")


def end_process(agent_id: str, supervisor: psutil.Process | None) -> None:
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
