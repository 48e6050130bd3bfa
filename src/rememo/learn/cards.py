"""What the user is shown of a proposed edit."""

from dataclasses import replace
from itertools import islice

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.format.rule import TYPE, Trigger
from rememo.learn import held_changes, new_notes
from rememo.records import Proposal, Quote
from rememo.sessions import sources
from rememo.store.files import rules
from rememo.store.index import messages
from rememo.store.state.proposals import ProposedEdit
from rememo.store.workspace import Workspace

_MOST_QUOTES = 3


def card_for(workspace: Workspace, edit: ProposedEdit) -> Proposal | None:
    """The card without its quotes. None if the user's own edits have overtaken the proposal."""
    note, trigger = edit.note, Trigger.of(edit.note)
    card = Proposal(
        edit.id,
        edit.kind,
        note.body,
        edit.scope,
        edit.time,
        sources=tuple(edit.sources),
        sessions=sources.sessions_among(edit.sources),
        on=trigger.on,
        moment=trigger.in_words() if note.type == TYPE else "",
    )
    if edit.kind == "pinned":
        lines = rules.Edit(Key.parse(edit.key), Note.parse((edit.old_text or "").encode()), note)
        return _with_diff(workspace, card, lines, [])
    if edit.kind == "change":
        now = held_changes.rebased(workspace, edit)
        effects = rules.side_effects(workspace.files, workspace.index, now) if now else []
        return _with_diff(workspace, card, now, effects) if now else None
    card = replace(card, topic=Key.parse(edit.key).path.rpartition("/")[0])
    rival = new_notes.replaced_by(workspace, edit)
    if stored := rival and workspace.files.usable(rival.key):
        return replace(card, key=str(stored.key), replaces=workspace.redact(stored.note.body))
    return card


def with_quotes(workspace: Workspace, edit: ProposedEdit, card: Proposal) -> Proposal:
    """The card with the latest messages that the edit came from, for the user to judge it by."""
    quotes = [
        Quote(messages.key_of(*source.conversation), said.id, said.time, said.kind, words)
        for source, said, words in islice(sources.sayings(workspace.state, edit), _MOST_QUOTES)
    ]
    return replace(card, quotes=tuple(reversed(quotes)))


def _with_diff(
    workspace: Workspace, card: Proposal, edit: rules.Edit, effects: list[rules.Edit]
) -> Proposal | None:
    """`effects` are the rules that the edit would supersede or bring back."""
    if not (diff := "\n".join(filter(None, map(rules.diff, [*effects, edit])))):
        return None
    passage = held_changes.passage_of(edit)
    retired = [effect.old.body for effect in effects if effect.old]
    return replace(
        card,
        text=workspace.redact("\n".join(passage.new)),
        key=str(edit.key),
        replaces=workspace.redact("\n".join([*retired, *passage.old])),
        diff=workspace.redact(diff),
    )
