"""A model's handoff as Markdown, held to the evidence."""

from rememo.core import shell
from rememo.core.entries import Entry
from rememo.core.format.checkpoint import render_sections
from rememo.core.text import headline, one_line
from rememo.learn.answer import RELATIONS, Answer, BadAnswer, Relation
from rememo.store.index import catalog, links
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

_LONGEST = 10_000  # characters; it is part of the next prompt
_CAUTION = "A model wrote what follows."


def render(workspace: Workspace, conversation: Conversation, answer: Answer, earlier: str) -> str:
    """The handoff's Markdown. `earlier` is the key of the checkpoint that this one continues."""
    runs = [entry for entry in conversation.entries() if entry.kind == "command"]
    verified, unknown, claimed = [], [], []
    for check in answer.verified:
        command = one_line(check.command).strip("`")
        if not (run := _last_run(runs, command)):
            claimed.append(f"{check.shows} (no run shows it)")
        elif (status := shell.known_status(run.text, run.exit_status)) is None:
            unknown.append(f"`{headline(command, 300)}`: {check.shows}")
        elif status:
            claimed.append(f"{check.shows} (its command last exited with {status})")
        else:
            verified.append(f"`{headline(command, 300)}`, exit 0: {check.shows}")
    relations = [_relation(workspace, relation) for relation in answer.relations]
    sections = {
        "Objective": [answer.objective],
        "Unfinished work": answer.unfinished,
        "Next action": [answer.next_action],
        "Decisions": answer.decisions,
        "Observations": [f"[{remark.category}] {remark.text}" for remark in answer.observations],
        "Verified work": verified,
        "Ran, with the result as the agent reported it": unknown,
        "Claimed, not verified": claimed,
        "Relations": [*relations, _link(workspace, "continues", earlier)],
    }
    once = {heading: list(dict.fromkeys(lines)) for heading, lines in sections.items()}
    text = workspace.redact(f"## {_CAUTION}\n\n{workspace.gate.masked(render_sections(once))}")
    if len(text) > _LONGEST:
        raise BadAnswer(f"has a handoff of {len(text):,} characters; the limit is {_LONGEST:,}")
    return text


def _last_run(runs: list[Entry], command: str) -> Entry | None:
    """The command's last run. A model may have copied it without its `cd` or its pipe."""
    same = (run for run in reversed(runs) if one_line(run.text) == command)
    alike = (run for run in reversed(runs) if shell.settles(run.text, command))
    return next(same, None) or next(alike, None)


def _relation(workspace: Workspace, relation: Relation) -> str:
    name = relation.relation if relation.relation in RELATIONS else RELATIONS[0]
    return _link(workspace, name, relation.note)


def _link(workspace: Workspace, relation: str, target: str) -> str:
    note = catalog.find(workspace.index, links.Resolver(workspace.index).key_of(target))
    return f"{relation} [[{note.key}]]" if note else ""
