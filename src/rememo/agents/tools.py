"""Spawning and sending as tools, since a sandboxed shell cannot write to the home."""

from rememo.agents import control
from rememo.api.memory import Memory
from rememo.api.operations import change, run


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
