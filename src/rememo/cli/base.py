"""What every command shares: `--json`, text arguments, and the project's memory."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from rememo.calls import Calls, actor_from_environment
from rememo.errors import TooLarge
from rememo.memory import Memory, memory_over
from rememo.note import MAX_BYTES
from rememo.text import decode, encodable
from rememo.workspace import Workspace

Decorator = Callable[[Callable[..., Any]], Any]


def _note_json(ctx: click.Context, _: click.Parameter, given: bool) -> None:
    ctx.meta["json"] = given or ctx.meta.get("json", False)


def _json_option() -> click.Option:
    help_text = "Print one JSON object."
    return click.Option(
        ["--json"], is_flag=True, expose_value=False, callback=_note_json, help=help_text
    )


class Command(click.Command):
    """Takes `--json`. What is no known option is text, so a Markdown bullet needs no `--`."""

    ignore_unknown_options = True

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(_json_option())


class Group(click.Group):
    """With no subcommand, its own function runs."""

    command_class = Command

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.invoke_without_command, self.no_args_is_help = True, False
        self.params.append(_json_option())


class _Text(click.ParamType[str]):
    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        if value != "-":
            return encodable(value)
        data = sys.stdin.buffer.read(4 * MAX_BYTES + 1)  # room for UTF-32
        if len(data) > 4 * MAX_BYTES:
            raise TooLarge(f"The input is over the limit of {MAX_BYTES:,} bytes. Split it.")
        return decode(data).removesuffix("\n")


TEXT = _Text()  # `-` alone means stdin


def calls() -> Calls:
    ctx = click.get_current_context()
    if "calls" not in ctx.meta:
        ctx.meta["calls"] = Calls(lambda: Workspace(Path.cwd(), actor_from_environment("cli")))
        ctx.find_root().call_on_close(ctx.meta["calls"].close)
    opened: Calls = ctx.meta["calls"]
    return opened


def memory() -> Memory:
    return memory_over(calls())


def has_no_subcommand() -> bool:
    return click.get_current_context().invoked_subcommand is None
