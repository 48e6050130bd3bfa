"""Starts, messages, stops and lists background agents."""

import os
from dataclasses import dataclass

from rememo.agents import headless, limits
from rememo.core.text import encodable, headline, slug
from rememo.errors import BadInput, NotFound, SeveralMatches
from rememo.store import schedule
from rememo.store.files.validate import check_size
from rememo.store.state import agents
from rememo.store.state.agents import Agent
from rememo.store.workspace import Workspace

_TITLE_ROOM, _NAME_ROOM = 80, 40  # characters


@dataclass(frozen=True)
class AgentSummary:
    """An agent as the commands show it."""

    id: str
    name: str
    title: str
    host: str
    permission: str
    status: str
    updated: str
    warnings: tuple[str, ...] = ()


def spawn(
    workspace: Workspace, prompt: str, name: str, title: str, host: str, permission: str
) -> AgentSummary:
    parent = limits.caller(workspace)
    limits.check_permission(workspace, permission, parent)
    limits.check_depth(workspace, limits.depth_below(parent))
    prompt, warnings = _check_and_redact(workspace, prompt)
    title = headline(workspace.redact(encodable(title)) or prompt, _TITLE_ROOM)
    agent = Agent(
        id=os.urandom(4).hex(),
        project=workspace.project.id,
        directory=str(workspace.directory),
        name=headline(workspace.redact(encodable(name)), _NAME_ROOM) or slug(title, 20) or "agent",
        title=title,
        host=headless.choose(host, workspace.actor.agent),
        permission=permission,
        depth=limits.depth_below(parent),
        parent=parent.id if parent else "",
        reply_to=workspace.actor.session,
    )
    with workspace.state.transaction():
        agents.add(workspace.state, agent)
        agents.write(workspace.state, agent.id, "user", prompt)
        _start(workspace, agent, parent)
    return _summary(require(workspace, agent.id), warnings)


def send(workspace: Workspace, wanted: str, text: str) -> AgentSummary:
    """Send a message. A running agent gets it when its present turn ends; another is restarted."""
    agent, parent = require(workspace, wanted), limits.caller(workspace)
    if parent and agent.depth <= parent.depth:  # Peers could message each other for ever.
        raise limits.OverLimit("A background agent can send only to agents nested below it.")
    limits.check_permission(workspace, agent.permission, parent)
    headless.choose(agent.host, "")  # Raises if its host is no longer installed.
    text, warnings = _check_and_redact(workspace, text)
    if agent.status == "crashed":  # Its host may have been left running.
        stop(workspace, agent.id)
    with workspace.state.transaction():
        agent = require(workspace, agent.id)
        agents.write(workspace.state, agent.id, "user", text)
        agents.update(workspace.state, agent.id, reply_to=workspace.actor.session or agent.reply_to)
        if agent.status != "running":
            _start(workspace, agent, parent)
    return _summary(require(workspace, agent.id), warnings)


def stop(workspace: Workspace, wanted: str) -> AgentSummary:
    """End the agent and those that it set to work, and drop messages that they had not taken."""
    with workspace.state.transaction():
        family = [require(workspace, wanted)]
        for agent in family:
            family += map(limits.with_live_status, agents.children(workspace.state, agent.id))
            agents.take_waiting(workspace.state, agent.id)
            if agent.status == "running":
                agents.update(workspace.state, agent.id, status="stopped")
    for agent in reversed(family):
        limits.end_process(agent.id, limits.living(agent.pid, agent.born))
    return _summary(require(workspace, family[0].id))


def kill(workspace: Workspace, wanted: str) -> AgentSummary:
    ended = stop(workspace, wanted)
    agents.remove(workspace.state, ended.id)
    return ended


def listing(workspace: Workspace) -> list[AgentSummary]:
    return [_summary(agent) for agent in _of_project(workspace)]


def log(workspace: Workspace, wanted: str) -> list[agents.LogLine]:
    return agents.lines(workspace.state, require(workspace, wanted).id)


def require(workspace: Workspace, wanted: str) -> Agent:
    """The agent with this id, or with a name that no other of this project's agents has."""
    found = [agent for agent in _of_project(workspace) if wanted in (agent.id, agent.name)]
    if not found:
        raise NotFound(f"No agent {wanted!r} in this project. `rememo agent list` shows them.")
    if len(found) > 1:
        ids = ", ".join(agent.id for agent in found)
        raise SeveralMatches(f"{len(found)} agents are called {wanted}. Give an id: {ids}.")
    return found[0]


def _of_project(workspace: Workspace) -> list[Agent]:
    return [*map(limits.with_live_status, agents.of_project(workspace.state, workspace.project.id))]


def _start(workspace: Workspace, agent: Agent, parent: Agent | None) -> None:
    """Start the supervisor. Call it in a transaction, so that two callers cannot both start one."""
    limits.check_room(workspace)
    pid = schedule.start_detached(workspace.home, "rememo.agents", agent.id)
    process = {"pid": pid, "born": limits.birth(pid), "parent": parent.id if parent else ""}
    agents.update(workspace.state, agent.id, status="running", **process)


def _check_and_redact(workspace: Workspace, text: str) -> tuple[str, tuple[str, ...]]:
    """The text without secrets, and a warning for each that was removed."""
    check_size(len(text))
    if not text.strip():
        raise BadInput("There is no text for the agent.")
    clean, kinds = workspace.redaction(encodable(text))
    clean = workspace.gate.masked(clean)
    return clean, tuple(f"The agent will not see a secret ({kind})." for kind in kinds)


def _summary(agent: Agent, warnings: tuple[str, ...] = ()) -> AgentSummary:
    facts = agent.id, agent.name, agent.title, agent.host, agent.permission, agent.status
    return AgentSummary(*facts, agent.updated, warnings)
