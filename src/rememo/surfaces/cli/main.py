"""Finds the command, runs it, and turns errors into messages and exit statuses."""

import io
import json
import sys
from contextlib import suppress
from importlib import import_module
from itertools import takewhile

import click

from rememo import __version__
from rememo.addons.reserved import RESERVED
from rememo.core.environment import sandbox_advice
from rememo.errors import RememoError

# {heading in --help: {module: its commands}}. A module is imported only when it is needed.
SECTIONS = {
    "Every day": {
        "review": "review",
        "rules": "rule learn",
        "past": "search sessions why",
        "serve": "ui",
    },
    "Set-up": {
        "demo": "demo",
        "install": "install uninstall doctor",
        "admin": "status config completion",
        "addons": "addons",
    },
    "Notes": {
        "notes": "remember write append replace edit pin",
        "show": "list show history restore",
        "forget": "forget purge",
        "slots": "slot todo",
    },
    "What agents are given": {"recall": "brief recall checkpoint log"},
    "Upkeep": {
        "show": "overview",
        "review": "reflect",
        "tidy": "tidy check",
        "admin": "reindex jobs",
    },
    "Moving and sharing": {
        "imports": "import export",
        "sync": "sync share trust",
        "serve": "serve",
        "project": "project",
    },
    "Run by agents": {"hosts": "hook mcp tool"},
}
_MODULES = {
    name: module
    for modules in SECTIONS.values()
    for module, names in modules.items()
    for name in names.split()
}
_END_A_RULE = "A rule is a note, so `rememo forget KEY` ends it."
# What to do in place of a command that does not exist.
_WAYS_OUT = {
    "rememo agent": "Background agents are off. Run `rememo addons enable agents`.",
    "rememo rule remove": _END_A_RULE,
    "rememo rule delete": _END_A_RULE,
}


class _Commands(click.Group):
    """Imports a command on demand. Add-ons are asked only for a name that is not reserved."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        from rememo.surfaces.cli.addons import addon_command_names

        return list(dict.fromkeys([*_MODULES, *addon_command_names()]))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in RESERVED["commands"]:
            from rememo.surfaces.cli.addons import addon_command, addon_command_names

            if cmd_name in addon_command_names():
                return addon_command(cmd_name)
        if cmd_name not in _MODULES:
            return None
        defined = vars(import_module(f"rememo.surfaces.cli.{_MODULES[cmd_name]}")).values()
        return next(
            (c for c in defined if isinstance(c, click.Command) and c.name == cmd_name), None
        )

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        try:
            return super().resolve_command(ctx, args)
        except click.NoSuchCommand:  # Click would look for a close name only among loaded commands.
            raise click.NoSuchCommand(args[0], None, self.list_commands(ctx), ctx) from None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections = {h: " ".join(modules.values()).split() for h, modules in SECTIONS.items()}
        sections["From add-ons"] = self.list_commands(ctx)[len(_MODULES) :]
        for heading, names in sections.items():
            commands = filter(None, (self._if_it_loads(ctx, name) for name in names))
            rows = [(f"{c.name:10}", c.get_short_help_str(66)) for c in commands if not c.hidden]
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)

    def _if_it_loads(self, ctx: click.Context, name: str) -> click.Command | None:
        with suppress(RememoError):
            return self.get_command(ctx, name)
        return None


@click.group("rememo", cls=_Commands, invoke_without_command=True)
@click.version_option(__version__, message="rememo %(version)s")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.help_option("-h", hidden=True)
@click.pass_context
def cli(ctx: click.Context, as_json: bool) -> None:
    """One memory for all your coding agents. Start with `rememo demo`, then `rememo install`.

    With no command, it shows this project. `rememo COMMAND --help` explains a command.
    """
    ctx.meta["json"] = as_json
    if ctx.invoked_subcommand is None:
        from rememo.surfaces.cli import agenda

        agenda.show()


def run(args: list[str]) -> None:
    """Run the command, and exit with its status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    if args[:1] == ["help"]:
        args = [*args[1:], "--help"]
    as_json = "--json" in takewhile("--".__ne__, args)
    try:
        status = cli.main(args, "rememo", standalone_mode=False, windows_expand_args=False)
    except RememoError as error:
        status = _fail(as_json, error.code, f"{error}{sandbox_advice(error)}", error.exit_status)
    except click.ClickException as error:
        failure = _with_way_out(error)
        if as_json:
            _fail(as_json, "usage", failure.format_message(), error.exit_code)
        else:
            failure.show()
        status = error.exit_code
    except click.Abort:
        if sys.stderr.isatty():
            click.echo(err=True)  # The cursor is still after the question.
        status = _fail(as_json, "interrupted", "Stopped.", 1)
    sys.exit(status if isinstance(status, int) else 0)


def _with_way_out(error: click.ClickException) -> click.ClickException:
    if isinstance(error, click.NoSuchCommand) and error.ctx:
        way_out = _WAYS_OUT.get(f"{error.ctx.command_path} {error.command_name}")
        return click.UsageError(f"{error.message} {way_out}", error.ctx) if way_out else error
    return error


def _fail(as_json: bool, code: str, message: str, status: int) -> int:
    if as_json:
        click.echo(json.dumps({"error": {"code": code, "message": message}}))
    else:
        click.echo(f"rememo: {message}", err=True)
    return status
