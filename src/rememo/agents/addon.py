"""Background agents, as an add-on. Each hook imports only what it needs."""

from collections.abc import Callable, Mapping
from pathlib import Path

from rememo.addons import hookimpl

_GUIDE = (
    "The rememo tool agent_spawn starts a background agent, for work that should outlive this "
    "turn; agent_send continues one. Its answer arrives with a later prompt, so keep work that "
    "this turn needs here. Tell the user what you started, and its id."
)


@hookimpl
def tools() -> Mapping[str, Callable[..., str]]:
    from rememo.agents.commands import agent_send, agent_spawn

    return {"agent_spawn": agent_spawn, "agent_send": agent_send}


@hookimpl
def commands() -> Mapping[str, object]:
    from rememo.agents.commands import agent

    return {"agent": agent}


@hookimpl
def brief(directory: Path, agent: str) -> str | None:
    from rememo.agents.limits import can_spawn
    from rememo.api.memory import Memory
    from rememo.api.operations import PLAIN, run

    with Memory(directory, agent=agent) as memory:
        return _GUIDE if run(memory, PLAIN, can_spawn) else None
