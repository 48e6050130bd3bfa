"""Proposed edits of a note that exists, and that the user may have edited since.

A `change` to the user's own text waits in the state. Lines that someone else `pinned` beside it
stand in the note, marked in its `unreviewed` field, so that the mark travels with the file.
"""

from itertools import takewhile
from typing import NamedTuple

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.merge import merge_lines
from rememo.core.text import digest
from rememo.errors import BadInput, Conflict, NotFound, RememoError
from rememo.learn.new_notes import with_sources
from rememo.records import Proposal, Saved
from rememo.store import consequences, pins
from rememo.store.files import authorship, rules
from rememo.store.files.authorship import AuthoredLine
from rememo.store.files.reader import Stored
from rememo.store.files.writer import Written, change_detail
from rememo.store.state import proposals, versions
from rememo.store.state.proposals import ProposedEdit
from rememo.store.workspace import Workspace


class Passage(NamedTuple):
    """The stretch of a body from the first line that an edit changes to the last."""

    above: list[str]
    old: list[str]
    new: list[str]
    below: list[str]


def apply_change(workspace: Workspace, change: ProposedEdit, wording: str | None) -> Saved:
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
            saved = consequences.save(workspace, key, lambda _: note, "review")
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


def unreviewed_lines(workspace: Workspace) -> list[ProposedEdit]:
    """An edit for each write that added lines, except reflection, which rewrites its own."""
    return [
        _lines_as_edit(workspace, stored, change, text)
        for stored in pins.pinned_notes(workspace)
        if rules.may_hold_rules(stored.key)
        for change, text in authorship.additions(stored.note).items()
    ]


def settle_lines(workspace: Workspace, proposed: ProposedEdit, wording: str | None) -> Written:
    """Puts `wording` in place of the lines. With None, they stay and become the user's."""
    key = Key.parse(proposed.key)

    def edit(old: Note | None) -> Note:
        note = old or Note()
        changes = {
            _id_of_lines(key, *added): added[0] for added in authorship.additions(note).items()
        }
        if not (change := changes.get(proposed.id)):
            raise Conflict(f"{key} has changed since you saw it. Review it again.")
        lines = authorship.lines_of(note)
        if wording is None:
            settled = [AuthoredLine(line.text) if line.change == change else line for line in lines]
        else:
            first = [line.change for line in lines].index(change)
            settled = [line for line in lines if line.change != change]
            settled[first:first] = map(AuthoredLine, wording.split("\n") if wording else ())
        return authorship.with_lines(note, settled)

    return workspace.writer.change(key, edit, "slot" if wording is None else "review")


def refuse_lines(workspace: Workspace, card: Proposal, *, kept: str) -> None:
    """Keeps the proposal's lines from coming back, apart from those in `kept`."""
    wanted = {line.strip() for line in kept.split("\n")}
    dropped = [line for line in card.text.split("\n") if line.strip() not in wanted]
    marks = rules.refusal_marks(dropped) - rules.refusal_marks(kept.split("\n"))
    proposals.reject_lines(workspace.state, workspace.project.id, card.scope, marks)


def _lines_as_edit(workspace: Workspace, stored: Stored, change: str, text: str) -> ProposedEdit:
    """The edit from the user's lines alone to those with the lines of this change."""
    key, note = stored.key, stored.note
    lines = authorship.lines_of(note)
    before, after = (
        note.with_body("\n".join(line.text for line in lines if line.change in shown)).to_bytes()
        for shown in (("",), ("", change))
    )
    write = versions.write_with(workspace.state, str(key), change_detail(change))
    return ProposedEdit(
        "pinned",
        str(key),
        after.decode(),
        {rules.source_of(write.agent, write.session, write.action): []} if write else {},
        before.decode(),
        id=_id_of_lines(key, change, text),
        time=write.time if write else note.date or "",
        project=workspace.project.id,
    )


def _id_of_lines(key: Key, change: str, text: str) -> str:
    """An id that changes with the text, so that nobody accepts words that they have not seen."""
    return digest(f"{key} {change} {text}", 8)
