"""Commands for what rememo learns from sessions."""

import re

import click

from rememo import records
from rememo.core.period import local_day
from rememo.core.text import some_of
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Command, Group, memory
from rememo.surfaces.tools.items import joined

_COLOURS = {"+": "green", "-": "red"}
_DIFF_HEADERS = {
    r"--- (.*)\n\+\+\+ /dev/null": r"\1 would no longer count:\n",
    r"--- /dev/null\n\+\+\+ (.*)": r"\1 would count:\n",
    r"--- (.*)\n\+\+\+ \1": "",
}


@click.group(cls=Group)
def review() -> None:
    """Accept or reject proposed facts, rules and changes.

    In a terminal, it asks about each. Elsewhere, it lists them.
    """
    waiting = memory().review()
    if waiting.proposals and output.can_ask():
        for proposal in waiting.proposals:
            _ask_about(proposal)
    else:
        output.emit(waiting, _inbox)


@review.command("accept")
@click.argument("proposal_id", metavar="ID")
@click.option("--text", type=TEXT, help="Save this wording in its place.")
@click.option("--scope", metavar="SCOPE", help="Save it in project or personal.")
@click.option("--keep-both", is_flag=True, help="Keep the note that it would supersede.")
def review_accept(proposal_id: str, text: str | None, scope: str | None, keep_both: bool) -> None:
    """Accept a proposal."""
    saved = memory().review_accept(proposal_id, text=text, scope=scope, keep_both=keep_both)
    output.emit(saved, _accepted)


@review.command("reject")
@click.argument("proposal_id", metavar="ID")
def review_reject(proposal_id: str) -> None:
    """Reject a proposal for good. Any lines that it pinned are removed."""
    output.emit(memory().review_reject(proposal_id), _rejected)


@click.command(cls=Command)
def reflect() -> None:
    """Update the slots from todo lists and recent sessions."""
    output.emit(memory().reflect(), _reflected)


def _ask_about(proposal: records.Proposal) -> None:
    output.emit(proposal, lambda shown: f"\n{_proposal(shown)}")
    edit = ["edit"] if proposal.text else []
    both = ["both"] if proposal.replaces and not proposal.diff else []
    choices = ["accept", *edit, "reject", *both, "skip"]
    question = ", ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
    letters = click.Choice([choice[0] for choice in choices], case_sensitive=False)
    answer = click.prompt(question, "s", type=letters, show_choices=False)
    text = click.edit(proposal.text, extension=".md") if answer == "e" else None
    if answer == "r":
        output.emit(memory().review_reject(proposal.id), _rejected)
    elif answer in "ab" or (text and text.strip()):
        saved = memory().review_accept(
            proposal.id, text=text and text.strip(), keep_both=answer == "b"
        )
        output.emit(saved, _accepted)


def _proposal(proposal: records.Proposal) -> str:
    where = proposal.key if proposal.diff else proposal.scope
    about = joined(proposal.kind, where, local_day(proposal.time))
    lines = [_diff(proposal.diff) or proposal.text]
    if proposal.replaces and not proposal.diff:
        lines.append(output.dim(f"supersedes {proposal.key}: {proposal.replaces}"))
    for quote in proposal.quotes:
        lines.append(output.dim(f"{quote.role} in {quote.key}, {local_day(quote.time)}:"))
        lines += [f"> {line}" for line in quote.text.split("\n")]
    if proposal.sources and not proposal.quotes:
        lines.append(output.dim(f"from {some_of(proposal.sources, 1)}"))
    heading = f"{output.key(proposal.id)}  {output.dim(about)}"
    return "\n".join([heading, *map(output.indented, lines)])


def _diff(diff: str) -> str:
    """The diff in colour, with words in place of its file names."""
    for header, words in _DIFF_HEADERS.items():
        diff = re.sub(rf"^{header}\n@@.*\n", words, diff, flags=re.M)
    return "\n".join(output.styled(line, fg=_COLOURS.get(line[:1])) for line in diff.split("\n"))


def _accepted(saved: records.Saved) -> str:
    return output.saved(saved) if saved.version else f"Forgot {output.key(saved.key)}"


def _inbox(found: records.Inbox) -> str:
    if not found.proposals:
        return "" if found.warnings else "Nothing waits for review."
    hint = output.dim("rememo review accept ID [--text TEXT], or rememo review reject ID")
    return "\n\n".join([*map(_proposal, found.proposals), hint])


def _rejected(proposal: records.Proposal) -> str:
    return f"Rejected {output.key(proposal.id)}"


def _reflected(result: records.Reflected) -> str:
    lines = [f"Updated {output.key(key)}" for key in result.changed] or ["Nothing changed."]
    if result.left_out:
        lines += ["Left out:", *map(output.indented, result.left_out)]
    return "\n".join(lines)
