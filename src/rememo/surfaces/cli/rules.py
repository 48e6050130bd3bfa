"""Commands for the user's rules."""

from functools import partial
from typing import Any

import click

from rememo import records
from rememo.core.text import counted, headline, shell_line
from rememo.errors import BadInput
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Command, Group, memory, options, repeatable

_MOST_FOUND, _MOST_QUOTES = 5, 2  # rules shown for a project, and quotes for a rule
_QUOTE_ROOM = 110  # characters
_NO_RULES = "No rules yet. `rememo learn` finds them in your sessions; `rememo rule add` saves one."


@click.group(cls=Group)
def rule() -> None:
    """List, add and change the rules that every agent keeps to.

    A rule is a note, so edit, forget and history work on it.
    """
    output.emit(memory().rule_list(), _rules)


@rule.command("list")
def rule_list() -> None:
    """List the rules, with how often each was said, sent and said again."""
    output.emit(memory().rule_list(), _rules)


_moment_options = options(
    repeatable(
        "--on",
        metavar="MOMENT",
        help="Bring it again before a command (`git push`), a tool (`tool:NAME`) or the `finish`.",
    ),
    repeatable(
        "--path",
        metavar="GLOB",
        help="Bring it only with such files or, with --on, only after one was edited.",
    ),
    repeatable(
        "--unless",
        metavar="WORDS",
        help="Not if the command has these words, or one with them passed since the last edit.",
    ),
    click.option("--strict", is_flag=True, help="Send the call back each time, not once."),
)


@rule.command("add")
@click.argument("text", type=TEXT)
@_moment_options
@click.option(
    "--scope",
    type=click.Choice(["project", "personal"], case_sensitive=False),
    help="`personal` is for all your projects.",
)
def rule_add(text: str, **how: Any) -> None:
    """Save a rule. From an agent, it waits in review."""
    output.emit(memory().rule_add(text, **how), _added)


@rule.command("set")
@click.argument("key")
@_moment_options
def rule_set(key: str, **moment: Any) -> None:
    """Give a rule another moment. With no option, it arrives only in the brief."""
    output.emit(memory().rule_set(key, **moment), _added)


@rule.command("export")
@click.argument("file")
def rule_export(file: str) -> None:
    """Write the project's rules into a marked part of a file, such as AGENTS.md."""
    exported = memory().rule_export(file)
    output.emit(exported, lambda done: f"{done.path} has {counted(done.rules, 'rule')}.")


@click.command(cls=Command)
@click.option("--preset", metavar="NAME", help="The agent or API to ask, as in summarizer.preset.")
@click.option(
    "--command",
    metavar="CMD",
    help="Ask this program, with the prompt on stdin. It runs elsewhere, so give absolute paths.",
)
@click.option("--all-projects", is_flag=True, help="Learn in every project, each for itself.")
@click.option("--automatic", is_flag=True, help="From now on, also learn after every 5 sessions.")
@click.option("--dry-run", is_flag=True, help="Say what it would send, and call no model.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def learn(yes: bool, **how: Any) -> None:
    """Have a model find your rules in what you have typed.

    It reads what is new since the last run. By default it asks the CLI of the agent that you use
    most, on your own login.
    """
    with output.progress("Waiting for the model") as progress:
        done = memory().learn(confirm=partial(_confirm, yes=yes), progress=progress, **how)
    output.emit(done, learned)


def _confirm(plan: records.Learned, *, yes: bool) -> bool:
    if not (yes or output.can_ask()):
        raise BadInput(f"{_plan(plan)} Add --yes to go ahead.")
    output.remark(_plan(plan))
    if not (yes or output.confirm("Go ahead?", default=True)):
        raise click.Abort
    return True


def _plan(plan: records.Learned) -> str:
    return (
        f"Learning from {counted(plan.sessions, 'session')} takes {counted(plan.calls, 'call')}. "
        f"They go to {plan.destination}. They hold what you typed, the ends of the agents' "
        "answers, their commands, errors and edited paths, your rules, and AGENTS.md or CLAUDE.md. "
        "Secrets are removed."
    )


def learned(done: records.Learned) -> str:
    """What `learn` did, ending with the rules that the user has said most often."""
    if done.dry_run:
        return output.wrapped(_plan(done))
    said = "Nothing new to learn from."
    if done.calls:
        result = (
            f"proposed {counted(done.proposed, 'rule')}" if done.proposed else "found no new rule"
        )
        said = f"Read {counted(done.sessions, 'session')}, and {result}."
    elif not done.has_sessions:
        said += " `rememo import transcripts` brings in past sessions."
    if done.every:
        said += f" After every {done.every} sessions, rememo will now ask {done.destination}."
    return "\n\n".join([output.wrapped(said), *map(_found, done.found)])


def _found(found: records.FoundRules) -> str:
    lines = [output.bold(f"What you tell your agents in {found.project}:")]
    for card in found.rules[:_MOST_FOUND]:
        count = output.dim(f"  ({counted(card.sessions, 'session')})") if card.sessions else ""
        quotes = [quote.text for quote in card.quotes if quote.role == "user"][-_MOST_QUOTES:]
        said = (f"  > {headline(quote, _QUOTE_ROOM)}" for quote in quotes)
        lines += map(output.indented, [f"{card.text}{count}", *said])
    command = shell_line(found.directory, "rememo review")
    return "\n".join(
        [*lines, f"{counted(len(found.rules), 'rule')} to accept or reject: {command}"]
    )


def _added(added: records.RuleAdded) -> str:
    if added.proposal:
        return f"Proposed as {output.key(added.proposal)}. It waits for the user's `rememo review`."
    verb = "Already a rule:" if added.repeat else "Saved"
    arrival = output.dim(f"It arrives {added.moment}.")
    return "\n".join([f"{verb} {output.key(added.key)}", arrival, *output.redactions(added)])


def _rules(found: records.RuleList) -> str:
    parts = [*map(_rule, found.rules)]
    if found.rules and output.on_screen():
        parts.append(output.dim("`rememo edit KEY` rewords one, and `rememo forget KEY` ends it."))
    if found.waiting:
        parts.append(f"Waiting for `rememo review`: {counted(found.waiting, 'rule')}.")
    return "\n\n".join(parts) or _NO_RULES


def _rule(use: records.RuleUse) -> str:
    facts = output.dim(f"Arrives {use.moment}. {use.record}.")
    return "\n".join([output.key(use.key), output.indented(use.text), output.indented(facts)])
