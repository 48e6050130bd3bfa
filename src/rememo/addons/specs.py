"""Everything that an add-on can contribute. A hook may leave out arguments it does not need."""

# mypy: disable-error-code="empty-body"

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

if TYPE_CHECKING:
    import click

hookimpl = pluggy.HookimplMarker("rememo")
_hookspec = pluggy.HookspecMarker("rememo")


@_hookspec
def tools() -> Mapping[str, Callable[..., str]]:
    """MCP tools: documented functions of a `Memory` and `str`, `int`, `float` or `bool` values."""


@_hookspec
def commands() -> Mapping[str, "click.Command"]:
    """Subcommands of `rememo`."""


@_hookspec
def importers() -> Mapping[str, Callable[[Path], Iterable[Mapping[str, str]]]]:
    """Kinds for `rememo import`: functions that yield the notes in a file or folder."""


@_hookspec
def summarizers() -> Mapping[str, Callable[[str], str]]:
    """Values for `summarizer.preset`: functions from a prompt to a model's answer."""


@_hookspec
def secret_patterns() -> Mapping[str, str]:
    """Regular expressions to redact, by kind. Where one has a group, only the group is secret."""


@_hookspec(firstresult=True)
def brief(directory: Path, agent: str) -> str | None:
    """A section of the brief that `agent` gets when it starts in `directory`."""
