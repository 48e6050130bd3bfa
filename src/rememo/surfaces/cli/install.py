"""Commands that connect agents, and check the connections."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial

import click

from rememo import hosts, records
from rememo.core.home import Home
from rememo.errors import BadInput, NotFound, RememoError
from rememo.surfaces.cli import output, rules
from rememo.surfaces.cli.base import Command, memory


class _HostName(click.Choice[str]):
    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> None:
        """Usage then says HOST, as the list of names is too long for it."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert("claude-code" if value == "claude" else value, param, ctx)


_COLOURS = {"ok": "green", "note": "yellow", "problem": "red"}
_project = click.option("--project", is_flag=True, help="Use this worktree's settings, not yours.")
_dry_run = click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")


@click.command(cls=Command, epilog=f"\b\nHOST: {', '.join(hosts.NAMES)}.")
@click.argument("host", type=_HostName(hosts.NAMES), required=False)
@_project
@_dry_run
@click.option("--yes", is_flag=True, help="Connect every agent that is found, without asking.")
@click.option(
    "--command-hooks", is_flag=True, help="Run each hook as a command, not in the MCP server."
)
def install(host: str | None, dry_run: bool, yes: bool, **how: bool) -> None:
    """Connect your agents, and bring in their past sessions.

    With no HOST, it finds the agents on this machine and asks about each.
    """
    chosen = [host] if host else _chosen_hosts(ask=not (yes or dry_run))
    results = _for_each(chosen, lambda name: memory().install(name, dry_run=dry_run, **how))
    ask = not yes and sys.stdin.isatty() and sys.stderr.isatty()
    _report(results, as_list=not host, then=None if dry_run else partial(_make_offers, ask=ask))


@click.command(cls=Command)
@click.argument("host", type=_HostName([*hosts.NAMES, "all"]))
@_project
@_dry_run
def uninstall(host: str, project: bool, dry_run: bool) -> None:
    """Disconnect an agent, or `all` of them. The memory stays."""
    remove = partial(memory().uninstall, project=project, dry_run=dry_run)
    if host == "all":
        _report((r for r in _for_each(hosts.NAMES, remove) if r.changes), as_list=True)
    else:
        _report([remove(host)], as_list=False)
    output.remark(f"Your memory stays in {Home().path}.")


@click.command(cls=Command)
@click.pass_context
def doctor(ctx: click.Context) -> None:
    """Check the agents and the store, and say how to fix each problem."""
    diagnosis = memory().doctor()
    output.emit(diagnosis, _diagnosis)
    ctx.exit(0 if diagnosis.ok else 1)


def _chosen_hosts(*, ask: bool) -> list[str]:
    present = [name for name in hosts.NAMES if hosts.installer(name).is_present()]
    if not present:
        raise NotFound(f"No agent was found here. Name one: {', '.join(hosts.NAMES)}.")
    if absent := [name for name in hosts.NAMES if name not in present]:
        output.remark(f"Not found: {', '.join(absent)}. `rememo install HOST` connects one anyway.")
    try:
        return [n for n in present if not ask or output.confirm(f"Connect {n}?", default=True)]
    except click.Abort:
        if sys.stdin.isatty():
            raise
        raise BadInput(f"Found {', '.join(present)}. Name one, or add --yes for all.") from None


def _for_each(
    names: Iterable[str], change: Callable[[str], records.Installed]
) -> Iterator[records.Installed]:
    """Each host's result. One host's failure stops no other, and is raised at the end."""
    errors = []
    for name in names:
        try:
            yield change(name)
        except RememoError as error:
            errors.append(error)
    if errors:
        raise type(errors[0])("\n".join(map(str, errors)))


def _report(
    results: Iterable[records.Installed], *, as_list: bool, then: Callable[[], None] | None = None
) -> None:
    """Print each host's changes as they are made, call `then`, and end with what is left to do."""
    if output.wants_json():
        listed = [asdict(result) for result in results]
        output.emit({"hosts": listed} if as_list else listed[0], str)
        return
    done = []
    try:
        for result in results:
            done.append(result)
            output.emit(result, _changes, with_warnings=False)
        if not done:
            output.remark("Nothing to change.")
        elif then:
            then()
    finally:  # What was changed stays so, even if a later step fails or is interrupted.
        if any(result.changes and not result.dry_run for result in done):
            check = " `rememo doctor` checks the set-up." if then else ""
            output.remark(f"Restart any open agent sessions.{check}")
        output.warn(warning for result in done for warning in result.warnings)


def _make_offers(*, ask: bool) -> None:
    """Ask about each offer. Without `ask`, only print the command that accepts it."""
    output.remark("Looking for past sessions…")
    pending = memory().offers()
    output.warn(pending.warnings)
    waiting = list(pending.offers)
    while waiting:
        offer = waiting.pop(0)
        if not ask:
            output.remark(f"\n{offer.question} If so, run `{offer.command}`.")
            continue
        accept = output.confirm(f"\n{offer.question}", default=offer.default)
        if accept and offer.wait:
            output.remark(f"{offer.wait}…")
        try:
            with output.progress("Working") as progress:
                answered = memory().offers_answer(offer.name, accept, progress=progress)
            output.emit(answered, _answered)
        except RememoError as error:  # The agent is connected all the same.
            output.warn([f"{error}\nTo try again, run `{offer.command}`."])
        else:
            if accept and offer.name == "sessions":  # Learning now has these to read.
                waiting = list(memory().offers().offers)


def _answered(result: records.Answered) -> str:
    return rules.learned(result.learned) if result.learned else output.wrapped(result.message)


def _changes(result: records.Installed) -> str:
    parts = [
        f"Would change {c.path}\n{output.dim(c.diff)}" if result.dry_run else f"Changed {c.path}"
        for c in result.changes
    ]
    return "\n".join(parts) or f"Nothing to change for {result.host}."


def _diagnosis(diagnosis: records.Diagnosis) -> str:
    rows = []
    for finding in diagnosis.findings:
        state = output.styled(finding.state, fg=_COLOURS[finding.state])
        rows.append([state, finding.subject, finding.message])
        if finding.fix:
            rows.append(["", "", output.dim(f"Fix: {finding.fix}")])
    return output.table(rows)
