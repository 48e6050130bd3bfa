"""Makes a proposed change to the user's own text, which may have been edited since."""

from itertools import takewhile
from typing import NamedTuple

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.merge import merge_lines
from rememo.errors import BadInput, NotFound, RememoError
from rememo.learn.new_notes import with_sources
from rememo.records import Saved
from rememo.store import consequences
from rememo.store.aftermath import finish
from rememo.store.files import authorship, rules
from rememo.store.state import proposals
from rememo.store.state.proposals import ProposedEdit
from rememo.store.workspace import Workspace


class Passage(NamedTuple):
    """The stretch of a body from the first line that an edit changes to the last."""

    above: list[str]
    old: list[str]
    new: list[str]
    below: list[str]


def apply(workspace: Workspace, change: ProposedEdit, wording: str | None) -> Saved:
    """Makes the change, with `wording` in place of the passage that it proposes."""
    with workspace.locked():
        if not (edit := rebased(workspace, change)):
            raise NotFound(f"Proposal {change.id} no longer applies.")
        key, _, new = edit
        if new:
            if wording is not None:
                passage = passage_of(edit)
                new = new.with_body("\n".join([*passage.above, wording, *passage.below]))
            note = with_sources(new, (source for source in change.sources if "#" in source))
            saved = finish(workspace, workspace.writer.change(key, lambda _: note, "review"))
        elif wording is None:
            warnings = consequences.forget(workspace, key).warnings
            saved = Saved(str(key), "", str(workspace.files.path(key)), warnings=warnings)
        else:
            raise BadInput(f"The proposal is to forget {key}, so it takes no text.")
        proposals.drop(workspace.state, change.id)
    return saved


def rebased(workspace: Workspace, change: ProposedEdit) -> rules.Edit | None:
    """The change, made to what the note says now. None if the two clash."""
    key = Key.parse(change.key)
    texts = (change.old_text, change.new_text)
    base, wanted = (None if text is None else Note.parse(text.encode()) for text in texts)
    try:
        stored = workspace.files.load(key)
    except RememoError:
        return None
    if wanted and not base and not stored:
        return rules.Edit(key, None, wanted.with_fields({authorship.FIELD: None}))
    if not base or not stored:
        return None
    now = stored.note
    if not wanted:
        is_same = authorship.split(base)[0] == workspace.redact(authorship.split(now)[0])
        return rules.Edit(key, now, None) if is_same else None
    body, clashed = merge_lines(base.body, now.body, wanted.body)
    names = set(rules.changed_fields(base, wanted)) - {"id", "updated", authorship.FIELD}
    fields = {name: wanted.fields.get(name) for name in sorted(names)}
    return None if clashed else rules.Edit(key, now, now.with_body(body).with_fields(fields))


def passage_of(edit: rules.Edit) -> Passage:
    old, new = (note.body.split("\n") if note and note.body else [] for note in edit[1:])
    start = _count_common_lines(old, new)
    end = _count_common_lines(old[start:][::-1], new[start:][::-1])
    return Passage(
        old[:start], old[start : len(old) - end], new[start : len(new) - end], old[len(old) - end :]
    )


def _count_common_lines(one: list[str], other: list[str]) -> int:
    """How many lines the two start with in common."""
    return sum(takewhile(bool, (a == b for a, b in zip(one, other, strict=False))))
