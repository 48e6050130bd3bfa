"""How many agents may run, how deep they may nest, and what one may grant another."""

from rememo.agents import headless, processes
from rememo.errors import BadInput, RememoError
from rememo.store.state import agents
from rememo.store.state.agents import Agent
from rememo.store.workspace import Workspace

PERMISSIONS = ("safe", "full")


class OverLimit(RememoError):
    code = "over_limit"


def caller(workspace: Workspace) -> Agent | None:
    """The background agent that is asking, if it is one."""
    return agents.find(workspace.state, processes.enclosing_agent())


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
    is_gone = agent.status == "running" and not processes.living(agent.pid, agent.born)
    return agent._replace(status="crashed") if is_gone else agent
