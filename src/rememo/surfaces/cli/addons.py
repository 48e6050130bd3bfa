"""Commands that manage add-ons, and the commands that add-ons give."""

from contextlib import suppress
from typing import Any

import click

from rememo import records
from rememo.addons.registry import Addons
from rememo.core.home import Home
from rememo.errors import RememoError
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Group, memory

_COLOURS = {"loaded": "green", "failed": "red"}


@click.group(cls=Group)
def addons() -> None:
    """List, enable, disable and create add-ons.

    With no subcommand, it loads each add-on and reports what it gives and what is wrong with it.
    """
    output.emit(memory().addons(), _report)


@addons.command()
@click.argument("name")
def enable(name: str) -> None:
    """Switch an add-on or a feature on, for every project."""
    output.emit(memory().addons_enable(name), _addon)


@addons.command()
@click.argument("name")
def disable(name: str) -> None:
    """Switch an add-on or a feature off, for every project."""
    output.emit(memory().addons_disable(name), _addon)


@addons.command()
@click.argument("name")
def new(name: str) -> None:
    """Create a small working add-on, to start from."""
    output.emit(memory().addons_new(name), _addon)


def _report(result: records.AddonList) -> str:
    features = [f"{a.name}{' (off)' * (a.state == 'off')}" for a in result.addons if not a.location]
    described = [_addon(addon) for addon in result.addons if addon.location]
    return "\n".join([*described, f"Features, switched the same way: {', '.join(features)}"])


def _addon(addon: records.Addon) -> str:
    state = output.styled(addon.state, fg=_COLOURS.get(addon.state))
    where = output.dim(f"{addon.origin} {addon.location}".strip())
    gives = [f"gives {', '.join(addon.gives)}"] if addon.gives else []
    details = map(output.indented, [*gives, *addon.notices])
    return "\n".join([f"{output.key(addon.name)}  {state}  {where}", *details])


def addon_command_names() -> list[str]:
    """Empty if the settings are broken, so that the commands which mend them still run."""
    with suppress(RememoError):
        return list(Addons(Home()).owners("commands"))
    return []


def addon_command(name: str) -> click.Command:
    """An add-on's command, wrapped so that a crash is a plain error with no traceback."""
    from rememo.addons.loader import describe, failure

    registry = Addons(Home())
    command: click.Command = registry.get("commands", name)
    invoke = command.invoke

    def guarded(ctx: click.Context) -> Any:
        try:
            return invoke(ctx)
        except (RememoError, click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except Exception as error:
            raise failure(registry.owners("commands")[name].name, describe(error)) from error

    command.name = name
    command.invoke = guarded  # type: ignore[method-assign]
    return command
