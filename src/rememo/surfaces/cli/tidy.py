"""Commands that find the notes which are worth a second look."""

from functools import partial

import click

from rememo.core.text import one_line
from rememo.notes.tidy import KINDS
from rememo.records import Checked, CitationState, Tidied, Untidy
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command, memory

_HEADINGS = {
    "duplicate": "Duplicates",
    "similar": "Nearly the same",
    "stale": "Stale: the cited code has changed",
    "dead-link": "Dead links: mend them with `rememo edit KEY`",
    "unused": "Not recalled lately",
}
_SHOWN = 20  # findings of each kind, unless kinds are named


@click.command(cls=Command)
@click.option(
    "--only",
    type=click.Choice(KINDS),
    metavar="KIND",
    multiple=True,
    help=f"One of {', '.join(KINDS)}.",
)
@click.option("--yes", is_flag=True, help="Retire the duplicates, or all of the `--only` kind.")
def tidy(only: tuple[str, ...], yes: bool) -> None:
    """List duplicates, stale notes, dead links and unused notes.

    In a terminal, it offers to retire them one by one. A retired note keeps its file.
    """
    at_most = None if only else _SHOWN
    ask = partial(_ask, at_most=at_most) if output.can_ask() and not yes else None
    with output.progress("Comparing notes") as progress:
        result = memory().tidy(only=only, yes=yes, choose=ask, progress=progress)
    listed = "" if ask else f"{_findings(result.findings, at_most)}\n"
    output.emit(result, lambda r: (listed + _outcome(r)).rstrip())


@click.command(cls=Command)
@click.option("--strict", is_flag=True, help="Fail on a stale citation, a dead link or a secret.")
@click.pass_context
def check(ctx: click.Context, strict: bool) -> None:
    """Check whether the code that notes cite has changed."""
    found = memory().check(strict=strict)
    output.emit(found, _checked)
    ctx.exit(1 if strict and (found.problems or _stale(found)) else 0)


def _ask(found: Tidied, at_most: int | None) -> list[Untidy]:
    """List the findings, and return those that the user agrees to retire."""
    output.show(_findings(found.findings, at_most))
    offered = [finding for finding in found.findings if finding.can_retire]
    if not (offered and click.confirm("\nGo through them now?")):
        return []
    agreed: dict[str, Untidy] = {}
    for finding in offered:
        if finding.key not in agreed:
            question = output.harmless(f"\n{_finding(finding)}\nRetire it?")
            answer = click.prompt(question, default="n", type=click.Choice(["y", "n", "q"], False))
            if answer == "q":
                break
            if answer == "y":
                agreed[finding.key] = finding
    return list(agreed.values())


def _finding(finding: Untidy) -> str:
    summary, reason = one_line(finding.summary), one_line(finding.reason)
    return output.indented(f"{output.key(finding.key)}  {summary}\n  {output.dim(reason)}")


def _findings(findings: tuple[Untidy, ...], at_most: int | None) -> str:
    sections = []
    for kind, heading in _HEADINGS.items():
        if found := [finding for finding in findings if finding.kind == kind]:
            lines = [output.bold(f"{heading} ({len(found):,})")]
            lines += map(_finding, found[:at_most])
            if at_most and len(found) > at_most:
                lines.append(f"  `rememo tidy --only {kind}` lists them all.")
            sections.append("\n".join(lines))
    return "\n\n".join(sections) or "Nothing to tidy."


def _outcome(result: Tidied) -> str:
    lines = [
        f"Retired {output.key(f.key)}  {output.dim(f'undo: rememo restore {f.key} {f.version}')}"
        for f in result.retired
    ]
    nothing = "Nothing was changed. --yes retires duplicates; --only KIND --yes, another kind."
    return "\n" + "\n".join(lines or [nothing]) if result.findings else ""


def _stale(found: Checked) -> list[CitationState]:
    return [note for note in found.notes if note.state != "fresh"]


def _checked(found: Checked) -> str:
    stale, total = _stale(found), len(found.notes)
    rows = output.table([n.state, output.key(n.key), "; ".join(n.details)] for n in stale)
    fresh = f"{total - len(stale)} of {total} notes with citations are fresh."
    lines = [rows, *found.problems, fresh if total else "No note cites any code."]
    return "\n".join(filter(None, lines))
