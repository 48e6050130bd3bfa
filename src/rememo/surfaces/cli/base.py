"""What every command shares: `--json`, text arguments, and the project's memory."""

import re
import sys
from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import click

from rememo.core.format.keys import SCOPES
from rememo.core.format.note import MAX_BYTES
from rememo.core.text import decode, encodable
from rememo.errors import TooLarge

if TYPE_CHECKING:
    from rememo.api.memory import Memory

_Decorator = Callable[[Callable[..., None]], Callable[..., None]]
_OPTION = re.compile(r"(--\w[\w-]*|-[A-Za-z][\w-]*)(=\S*)?")
_TYPO_SIMILARITY = 0.82  # from 0 to 1: a word this like a known option is taken for a typo of it


class Command(click.Command):
    """Takes `--json`. A text may start with a dash, as a Markdown bullet does, and needs no `--`.

    A word that is shaped like an option, but is none, is still a usage error.
    """

    allow_extra_args = True  # They go to `take_extra_words`.
    ignore_unknown_options = True
    takes_flags_as_text = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params.append(_json_option())

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:
            return super().parse_args(ctx, args)
        # `-h` is no real option, since click would find it in any bullet that has an h.
        if args == ["-h"] and not self.takes_flags_as_text:
            args = ["--help"]
        self._refuse_unknown_options(ctx, args)
        if extra := super().parse_args(ctx, args):
            self.take_extra_words(ctx, extra)
        return []

    def take_extra_words(self, ctx: click.Context, words: list[str]) -> None:
        ctx.fail(f"Too many arguments: {' '.join(words)}. Put quotes around text with spaces.")

    def _refuse_unknown_options(self, ctx: click.Context, args: list[str]) -> None:
        options = [param for param in self.get_params(ctx) if isinstance(param, click.Option)]
        known = {name: option for option in options for name in option.opts + option.secondary_opts}
        rest = iter(args)
        for arg in takewhile("--".__ne__, rest):
            if arg in known and not known[arg].is_flag:
                next(rest, None)  # The option's value, which may look like anything.
            elif (word := _OPTION.fullmatch(arg)) and word[1] not in known:
                import difflib

                close = difflib.get_close_matches(word[1], known, 1, _TYPO_SIMILARITY)
                if close or not self.takes_flags_as_text:
                    hint = f"Did you mean {close[0]}? " if close else ""
                    ctx.fail(f"No such option {word[1]}. {hint}If it is text, put -- before it.")


class QuoteCommand(Command):
    """A command whose text may well be a flag, as in `search --no-verify`."""

    takes_flags_as_text = True


class QueryCommand(QuoteCommand):
    """A command that only reads, and whose first argument is a text that needs no quotes."""

    def take_extra_words(self, ctx: click.Context, words: list[str]) -> None:
        name = str(self.params[0].name)
        if any(map(_OPTION.fullmatch, [ctx.params[name], *words])):  # It may be a wrong option.
            super().take_extra_words(ctx, words)
        ctx.params[name] = encodable(" ".join([ctx.params[name], *words]))


class Group(click.Group):
    """Takes `--json`. Its own function runs only when no subcommand is given."""

    command_class = Command

    def __init__(self, name: str, callback: Callable[..., None], **kwargs: Any) -> None:
        def if_alone(**options: Any) -> None:
            if click.get_current_context().invoked_subcommand is None:
                callback(**options)

        super().__init__(name, callback=if_alone, invoke_without_command=True, **kwargs)
        self.params.append(_json_option())
        click.help_option("-h", hidden=True)(self)


class Number(click.Option):
    """An option that takes a number. Its help gives the default, and leaves the range to errors."""

    def __init__(self, names: Sequence[str], **kwargs: Any) -> None:
        super().__init__(names, metavar="N", show_default=True, **kwargs)

    def get_help_extra(self, ctx: click.Context) -> click.types.OptionHelpExtra:
        extra = super().get_help_extra(ctx)
        extra.pop("range", None)
        return extra


class _Text(click.ParamType[str]):
    name = "text"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return read_stdin() if value == "-" else encodable(value)


TEXT = _Text()  # `-` alone means stdin


def read_stdin() -> str:
    most = 4 * MAX_BYTES  # room for UTF-32
    if len(data := sys.stdin.buffer.read(most + 1)) > most:
        raise TooLarge(f"The input is over the limit of {MAX_BYTES:,} bytes. Split it.")
    return decode(data).removesuffix("\n")


repeatable = partial(click.option, multiple=True)
if_version_option = click.option(
    "--if-version", metavar="V", help="Fail unless it is at this version."
)


def options(*each: _Decorator) -> _Decorator:
    """Several options as one decorator, for commands that share them."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(each), command)


def scope_option(help_text: str) -> _Decorator:
    return click.option("--scope", type=click.Choice(SCOPES, case_sensitive=False), help=help_text)


def memory() -> "Memory":
    """The current folder's memory, opened once for the command and closed after it."""
    from rememo.api.memory import Memory
    from rememo.api.view import View

    ctx = click.get_current_context()
    if "memory" not in ctx.meta:
        ctx.meta["memory"] = ctx.find_root().with_resource(Memory(view=View(surface="cli")))
    opened: Memory = ctx.meta["memory"]
    return opened


def _json_option() -> click.Option:
    def note(ctx: click.Context, _: click.Parameter, given: bool) -> None:
        ctx.meta["json"] = given or ctx.meta.get("json", False)

    return click.Option(
        ["--json"], is_flag=True, expose_value=False, callback=note, help="Print one JSON object."
    )
