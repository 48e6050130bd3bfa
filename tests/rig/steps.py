"""What the scripted model can answer."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Step:
    """One answer: text, a tool call, or both. An answer with no tool call ends the turn."""

    text: str = ""
    tool: str = ""
    arguments: dict | str | None = None  # A string is the input of a free-form Codex tool.
    namespace: str = ""  # Codex groups some of its tools.
    tokens: int = 100  # The size of the context, as reported to the host.
    delay: float = 0  # Seconds between recording the request and answering it.
    for_codex_subagent: bool = False  # It runs beside its parent, so order alone cannot tell.

    def but(self, **changes):
        return replace(self, **changes)


def say(text, **options):
    return Step(text=text, **options)


def call(tool, arguments, **options):
    return Step(tool=tool, arguments=arguments, **options)


def flatten(steps):
    """Drivers return a list where one action takes their host several answers."""
    for step in steps:
        if isinstance(step, Step):
            yield step
        else:
            yield from flatten(step)
