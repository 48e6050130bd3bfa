"""Proposals of the kind `change`: edits to the user's own rules, which were held and not made."""

from itertools import takewhile
from typing import NamedTuple

from rememo.core import line_merge
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.errors import BadInput, NotFound, RememoError
from rememo.learn import pinned
from rememo.records import Proposal, Saved
from rememo.store import removal
from rememo.store.aftermath import finish
from rememo.store.files import authorship, rules
from rememo.store.state import changes
from rememo.store.state.changes import Change
from rememo.store.workspace import Workspace


class _Passage(NamedTuple):
    """The stretch of a body from the first line that an edit changes to the last."""

    above: list[str]
    old: list[str]
    new: list[str]
    below: list[str]


def proposals(workspace: Workspace) -> list[Proposal]:
    """The held edits, less those that the user's own later edits have overtaken."""
    held = changes.waiting(workspace.state, workspace.project.id)
    edits = ((change, _as_of_now(workspace, change)) for change in held)
    found = (_proposal(workspace, change, edit) for change, edit in edits if edit)
    return [proposal for proposal in found if proposal.diff]


def accept(workspace: Workspace, proposal: Proposal, text: str | None) -> Saved:
    """Make the change, with `text` in place of the passage that it proposes."""
    with workspace.locked():
        key, _, new = edit = _require(workspace, proposal)
        if not new:
            if text is not None:
                raise BadInput(f"The proposal is to forget {key}, so it takes no text.")
            warnings = removal.forget(workspace, key).warnings
            changes.drop(workspace.state, proposal.id)
            path = str(workspace.files.path(key))
            return Saved(str(key), "", path, warnings=warnings)
        if text is not None:
            passage = _passage(edit)
            new = new.with_body("\n".join([*passage.above, text, *passage.below]))
        written = workspace.writer.change(key, lambda _: new, "review")
        changes.drop(workspace.state, proposal.id)
    if text is not None:
        pinned.refuse(workspace, proposal, kept=f"{proposal.replaces}\n{text}")
    return finish(workspace, written)


def reject(workspace: Workspace, proposal: Proposal) -> None:
    changes.reject(workspace.state, proposal.id)
    pinned.refuse(workspace, proposal, kept=proposal.replaces)


def _proposal(workspace: Workspace, change: Change, edit: rules.Edit) -> Proposal:
    passage = _passage(edit)
    effects = rules.side_effects(workspace.files, workspace.index, edit)
    retired = [effect.old.body for effect in effects if effect.old]
    return Proposal(
        change.id,
        "change",
        workspace.redact("\n".join(passage.new)),
        edit.key.scope,
        change.time,
        sources=(rules.source_of(change.agent, change.session, change.action),),
        key=change.key,
        replaces=workspace.redact("\n".join([*retired, *passage.old])),
        diff=workspace.redact("\n".join(filter(None, map(rules.diff, [*effects, edit])))),
    )


def _require(workspace: Workspace, proposal: Proposal) -> rules.Edit:
    for change in changes.waiting(workspace.state, workspace.project.id):
        if change.id == proposal.id and (edit := _as_of_now(workspace, change)):
            return edit
    raise NotFound(f"Proposal {proposal.id} no longer applies. `rememo review` lists the others.")


def _as_of_now(workspace: Workspace, change: Change) -> rules.Edit | None:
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
    body, clashed = line_merge.merge(base.body, now.body, wanted.body)
    names = set(rules.changed_fields(base, wanted)) - {"id", "updated", authorship.FIELD}
    fields = {name: wanted.fields.get(name) for name in sorted(names)}
    return None if clashed else rules.Edit(key, now, now.with_body(body).with_fields(fields))


def _passage(edit: rules.Edit) -> _Passage:
    old, new = (note.body.split("\n") if note and note.body else [] for note in edit[1:])
    start = _shared(old, new)
    end = _shared(old[start:][::-1], new[start:][::-1])
    return _Passage(
        old[:start], old[start : len(old) - end], new[start : len(new) - end], old[len(old) - end :]
    )


def _shared(one: list[str], other: list[str]) -> int:
    """How many lines the two start with in common."""
    return sum(takewhile(bool, (a == b for a, b in zip(one, other, strict=False))))
