"""Commands for what rememo learns from sessions."""

import re
from collections.abc import Sequence
from typing import Any

import click

from rememo import records
from rememo.core.period import local_day
from rememo.core.text import counted, some_of
from rememo.errors import RememoError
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
    """Accept or reject the rules, facts and changes that wait for you.

    In a terminal, it asks about each. Elsewhere, it lists them.
    """
    waiting = memory().review()
    if waiting.proposals and output.can_ask():
        _ask_about_all(waiting.proposals)
    else:
        output.emit(waiting, _inbox)


@review.command("accept")
@click.argument("proposal_id", metavar="ID", required=False)
@click.option("--all", "everything", is_flag=True, help="Accept all that waits.")
@click.option("--text", type=TEXT, help="Save this wording in its place.")
@click.option("--scope", metavar="SCOPE", help="Save it in project or personal.")
@click.option("--keep-both", is_flag=True, help="Keep the note that it would supersede.")
def review_accept(proposal_id: str | None, everything: bool, **how: Any) -> None:
    """Accept a proposal."""
    if proposal_id and not everything:
        output.emit(memory().review_accept(proposal_id, **how), _accepted)
    elif everything and not (proposal_id or any(how.values())):
        _decide_all(accept=True)
    else:
        raise click.UsageError("Give an ID, or --all alone.")


@review.command("reject")
@click.argument("proposal_id", metavar="ID", required=False)
@click.option("--all", "everything", is_flag=True, help="Reject all that waits.")
def review_reject(proposal_id: str | None, everything: bool) -> None:
    """Reject a proposal for good. Any lines that it pinned are removed."""
    if bool(proposal_id) == everything:
        raise click.UsageError("Give an ID, or --all.")
    if proposal_id:
        output.emit(memory().review_reject(proposal_id), _rejected)
    else:
        _decide_all(accept=False)


@click.command(cls=Command)
def reflect() -> None:
    """Note the commands that keep failing, and retire surplus lessons."""
    output.emit(memory().reflect(), _reflected)


def _decide_all(*, accept: bool, ids: list[str] | None = None) -> None:
    verb, done = "Accepted" if accept else "Rejected", memory().review_all(accept=accept, ids=ids)
    output.emit(done, lambda _: f"{verb} {counted(len(done.settled), 'proposal')}.")


def _ask_about_all(proposals: Sequence[records.Proposal]) -> None:
    """Several are shown together first, so that one answer can settle them."""
    answer = "one by one"
    if len(proposals) > 1:
        output.show("\n\n".join(map(_proposal, proposals)) + "\n")
        answer = output.choose([answer, "accept all", "reject all", "quit"], answer)
    if answer.endswith("all"):
        _decide_all(accept=answer == "accept all", ids=[proposal.id for proposal in proposals])
    elif answer != "quit":
        _ask_about_each(proposals)


def _ask_about_each(proposals: Sequence[records.Proposal]) -> None:
    for number, proposal in enumerate(proposals, 1):
        output.show(f"\n{output.bold(f'{number} of {len(proposals)}')}  {_proposal(proposal)}")
        edit = ["edit"] if proposal.text else []
        both = ["both"] if proposal.replaces and not proposal.diff else []
        answer = output.choose(["accept", *edit, "reject", *both, "skip", "quit"], "skip")
        if answer == "quit":
            return
        try:
            _decide(proposal, answer)
        except RememoError as error:  # It goes on waiting, and the others can still be settled.
            output.warn([str(error)])


def _decide(proposal: records.Proposal, answer: str) -> None:
    if answer == "reject":
        output.emit(memory().review_reject(proposal.id), _rejected)
    elif answer in ("accept", "both"):
        output.emit(memory().review_accept(proposal.id, keep_both=answer == "both"), _accepted)
    elif answer == "edit":
        if text := (click.edit(proposal.text, extension=".md") or "").strip():
            output.emit(memory().review_accept(proposal.id, text=text), _accepted)
        else:
            output.remark("You saved no wording, so it goes on waiting.")


def _proposal(proposal: records.Proposal) -> str:
    where = proposal.key if proposal.diff else proposal.scope
    about = joined(proposal.kind, where, local_day(proposal.time))
    lines = [_diff(proposal.diff) or output.bold(proposal.text)]
    if proposal.replaces and not proposal.diff:
        lines.append(output.dim(f"supersedes {proposal.key}: {proposal.replaces}"))
    lines += [proposal.about] if proposal.about else []
    for quote in proposal.quotes:
        who = "" if quote.role == "user" else f"{quote.role}, "
        who += f"refusing {quote.refused}, " if quote.refused else ""
        said = "\n".join(f"> {line}" for line in quote.text.split("\n"))
        lines.append(f"{said}  {output.dim(f'({who}{local_day(quote.time)})')}")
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
    hint = output.dim("rememo review accept ID [--text TEXT], or reject ID; --all for every one")
    return "\n\n".join([*map(_proposal, found.proposals), hint])


def _rejected(proposal: records.Proposal) -> str:
    return f"Rejected {output.key(proposal.id)}"


def _reflected(result: records.Reflected) -> str:
    lines = [f"Updated {output.key(key)}" for key in result.changed] or ["Nothing changed."]
    if result.left_out:
        lines += ["Left out:", *map(output.indented, result.left_out)]
    return "\n".join(lines)
