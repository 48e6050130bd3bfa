"""`rememo agent`, and the same as tools, since a sandboxed shell cannot write to the home."""

from dataclasses import asdict

import click

from rememo.agents import control
from rememo.agents.headless import HOSTS
from rememo.agents.limits import PERMISSIONS
from rememo.api.memory import Memory
from rememo.api.operations import PLAIN, change, run
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Group, memory

_id = click.argument("agent_id", metavar="ID")


@click.group(cls=Group)
@click.pass_context
def agent(ctx: click.Context) -> None:
    """Run agents in the background, for work that outlives a turn."""
    ctx.invoke(list_)


@agent.command()
@click.argument("prompt", type=TEXT)
@click.option("--name", default="", help="A short name, usable in place of the id.")
@click.option("--title", default="", help="What it is doing.")
@click.option("--host", type=click.Choice(list(HOSTS)), help="Default: the caller's, or any.")
@click.option(
    "--permission",
    type=click.Choice(PERMISSIONS),
    default="safe",
    help="`safe`, the default, is the host's restricted mode. `full` has no limits.",
)
def spawn(prompt: str, name: str, title: str, host: str | None, permission: str) -> None:
    """Start an agent, and print its id."""
    started = run(
        memory(), change("spawn"), control.spawn, prompt, name, title, host or "", permission
    )
    output.emit(started, lambda r: r.id)


@agent.command("list")
def list_() -> None:
    """Show this project's agents."""
    agents = run(memory(), PLAIN, control.listing)
    rows = [(output.key(a.id), a.name, a.status, a.host, a.permission, a.title) for a in agents]
    output.emit({"agents": [*map(asdict, agents)]}, lambda _: output.table(rows) or "No agents.")


@agent.command()
@_id
def log(agent_id: str) -> None:
    """Show what an agent was told, did and said."""
    lines = run(memory(), PLAIN, control.log, agent_id)
    parts = [f"{output.dim(line.time)} {line.role}\n{output.indented(line.text)}" for line in lines]
    output.emit({"lines": [line._asdict() for line in lines]}, lambda _: "\n".join(parts))


@agent.command()
@_id
@click.argument("text", type=TEXT)
def send(agent_id: str, text: str) -> None:
    """Continue an agent's conversation."""
    sent = run(memory(), change("send"), control.send, agent_id, text)
    output.emit(sent, lambda r: f"Sent to {output.key(r.id)}")


@agent.command()
@_id
def stop(agent_id: str) -> None:
    """End an agent, and keep its record."""
    stopped = run(memory(), PLAIN, control.stop, agent_id)
    output.emit(stopped, lambda r: f"{output.key(r.id)} is {r.status}")


@agent.command()
@_id
def kill(agent_id: str) -> None:
    """End an agent, and remove its record."""
    killed = run(memory(), PLAIN, control.kill, agent_id)
    output.emit(killed, lambda r: f"Removed {output.key(r.id)}")


def agent_spawn(
    memory: Memory,
    prompt: str,
    name: str = "",
    title: str = "",
    host: str = "",
    permission: str = "safe",
) -> str:
    """Start a background agent, for work that should outlive this turn. It gets the project's
    brief and your checkpoint; put the rest in prompt. Its answer arrives with a later user prompt.
    host: claude-code or codex. permission: safe, or full if the user's settings allow it."""
    agent = run(
        memory, change("spawn"), control.spawn, prompt, name, title, host, permission or "safe"
    )
    started = f"Started {agent.id} ({agent.host}, {agent.permission}). Tell the user."
    return "\n".join([started, *agent.warnings])


def agent_send(memory: Memory, id: str, text: str) -> str:
    """Continue a background agent's conversation. Its answer arrives with a later user prompt."""
    agent = run(memory, change("send"), control.send, id, text)
    return "\n".join([f"Sent to {agent.id}.", *agent.warnings])
