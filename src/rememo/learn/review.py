"""review: the user accepts, rewords or rejects what was proposed."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from rememo.core.format.keys import Key
from rememo.core.format.note import Note, one_of
from rememo.core.format.rule import TYPE, Trigger
from rememo.core.text import encodable, fingerprint, unix_newlines
from rememo.errors import BadInput, Conflict, NotFound, ReadOnly, RememoError
from rememo.learn import changed_notes, new_notes
from rememo.learn.consolidation import rule_that_covers, was_forgotten
from rememo.records import Inbox, Proposal, Quote, Reviewed, Saved
from rememo.sessions import sources
from rememo.store import consequences
from rememo.store.files import rules
from rememo.store.index import catalog, messages
from rememo.store.state import audit
from rememo.store.state import proposals as stored_edits
from rememo.store.state.proposals import ProposedEdit
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

_FOR_THE_USER = "Only the user reviews proposals: `rememo review`, in a terminal of their own."

_MOST_QUOTES = 3


def listing(workspace: Workspace) -> Inbox:
    found = sorted(_waiting(workspace), key=lambda waiting: -waiting[1].sessions)
    if found and workspace.actor.origin != "user":
        return Inbox((), (f"{len(found)} waiting. {_FOR_THE_USER}",))
    return Inbox(tuple(_with_quotes(workspace, edit, card) for edit, card in found))


def proposals(workspace: Workspace) -> list[Proposal]:
    """All that waits for the user, without the quotes."""
    return [card for _, card in _waiting(workspace)]


def _waiting(workspace: Workspace) -> list[tuple[ProposedEdit, Proposal]]:
    """Each edit that waits for the user and still applies, with its card."""
    withdrawn = Withdrawn(workspace)
    stored = [
        edit
        for edit in stored_edits.with_status(workspace.state, workspace.project.id, "waiting")
        if edit.kind == "change"
        or not (was_forgotten(withdrawn, edit) or rule_that_covers(workspace, edit))
    ]
    edits = [*stored, *changed_notes.unreviewed_lines(workspace)]
    return [(edit, card) for edit in edits if (card := _card_for(workspace, edit))]


def accept(
    workspace: Workspace,
    proposal_id: str,
    text: str | None = None,
    scope: str | None = None,
    keep_both: bool = False,
) -> Saved:
    edit, card = _require(workspace, proposal_id)
    scope = one_of("scope", scope, ("project", "personal")) or edit.scope
    if text is not None and not text.strip():
        raise BadInput("There is no text to save. Reject the proposal to drop it.")
    is_reworded = text and unix_newlines(text).strip() != card.text.strip()
    wording = unix_newlines(encodable(text)).strip("\n") if text and is_reworded else None
    if edit.kind not in ("pinned", "change"):
        return _accept_new_note(workspace, edit, wording, scope, keep_both)
    if scope != edit.scope:
        raise BadInput(f"The proposal is about {edit.key}, and stays there. Give no scope.")
    if edit.kind == "change":
        saved = _accept_change(workspace, edit, wording)
    else:
        saved = consequences.report(workspace, changed_notes.settle_lines(workspace, edit, wording))
    if wording is not None:
        changed_notes.refuse_lines(workspace, card, kept=f"{card.replaces}\n{wording}")
    return saved


def reject(workspace: Workspace, proposal_id: str) -> Proposal:
    edit, card = _require(workspace, proposal_id)
    if edit.kind == "pinned":
        changed_notes.settle_lines(workspace, edit, "")
    else:
        stored_edits.reject(workspace.state, edit)
    if edit.kind in ("pinned", "change"):
        changed_notes.refuse_lines(workspace, card, kept=card.replaces)
    audit.record(workspace.state, workspace.project.id, workspace.actor, "reject", detail=edit.id)
    return card


def decide_all(workspace: Workspace, ids: Sequence[str] | None, *, is_yes: bool) -> Reviewed:
    """Accepts or rejects these proposals, or all. One that cannot be settled goes on waiting."""
    _check_is_user(workspace)
    settled, warnings = [], list[str]()
    for proposal_id in [edit.id for edit, _ in _waiting(workspace)] if ids is None else ids:
        try:
            if is_yes:
                warnings += accept(workspace, proposal_id).warnings
            else:
                reject(workspace, proposal_id)
            settled.append(proposal_id)
        except RememoError as error:
            warnings.append(f"{proposal_id}: {error}")
    return Reviewed(tuple(settled), tuple(warnings))


def check_unchanged(workspace: Workspace, proposal_id: str, seen: str) -> None:
    """Raise if a change no longer reads as `seen`: a rewording would undo the edits since."""
    _, card = _require(workspace, proposal_id)
    if card.kind == "change" and unix_newlines(card.text) != seen:
        raise Conflict(
            f"{card.key} has changed since you saw the proposal, so nothing was done. "
            "Check your wording against the new text, and accept it again."
        )


def _accept_change(workspace: Workspace, edit: ProposedEdit, wording: str | None) -> Saved:
    """Makes the change, and warns of each other one to the same lines, which it overtakes."""
    rivals = [
        (other, card)
        for other, card in _waiting(workspace)
        if other.kind == "change" and other.key == edit.key and other.id != edit.id
    ]
    saved = changed_notes.apply_change(workspace, edit, wording)
    overtaken = [
        f"Proposal {card.id} changed the same text, and no longer applies. It would have "
        + (f"made it “{card.text}”." if card.text else "removed it.")
        for other, card in rivals
        if not _card_for(workspace, other)
    ]
    return replace(saved, warnings=(*saved.warnings, *overtaken))


def _accept_new_note(
    workspace: Workspace, edit: ProposedEdit, wording: str | None, scope: str, keep_both: bool
) -> Saved:
    note = edit.note.with_body(wording or edit.note.body)
    note = note.with_fields({"supersedes": None}) if keep_both else note
    key = Key.parse(edit.key)._replace(scope=scope)
    if wording:  # The key is made of the note's words.
        topic = key.path.rpartition("/")[0]
        key = new_notes.key_for(note.with_body(workspace.redact(wording)), scope, topic)
    accepted = edit.with_note(note)._replace(key=str(key))
    twins = catalog.with_fingerprint(workspace.index, fingerprint(note.body))
    twins = [] if edit.kind == "rule" else twins  # An ordinary note is no standing instruction.
    if twin := next((n for n in twins if n.scope == scope and new_notes.takes_sources(n)), None):
        written = new_notes.reinforce(workspace, Key.parse(twin.key), accepted)
    else:
        # A rule is the user's own, and only their own note can take over a pin.
        rival = new_notes.replaced_by(workspace, accepted)
        is_users = wording or edit.kind == "rule" or (rival and rival.pinned)
        written = new_notes.save(workspace, accepted, "user" if is_users else "extracted")
    if wording:  # The wording that the user replaced is not wanted again.
        stored_edits.reject(workspace.state, edit)
    else:
        stored_edits.drop(workspace.state, edit.id)
    new_notes.retire_surplus_lessons(workspace)
    return replace(consequences.report(workspace, written), repeat=twin is not None)


def _require(workspace: Workspace, proposal_id: str) -> tuple[ProposedEdit, Proposal]:
    _check_is_user(workspace)
    for edit, card in _waiting(workspace):
        if edit.id == proposal_id.strip():
            return edit, card
    raise NotFound(f"No proposal {proposal_id!r}. `rememo review` lists them.")


def _check_is_user(workspace: Workspace) -> None:
    if workspace.actor.origin != "user":
        raise ReadOnly(_FOR_THE_USER)


def _card_for(workspace: Workspace, edit: ProposedEdit) -> Proposal | None:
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
        now = changed_notes.rebased(workspace, edit)
        effects = rules.side_effects(workspace.files, workspace.index, now) if now else []
        return _with_diff(workspace, card, now, effects) if now else None
    card = replace(card, topic=Key.parse(edit.key).path.rpartition("/")[0])
    rival = new_notes.replaced_by(workspace, edit)
    if stored := rival and workspace.files.usable(rival.key):
        return replace(card, key=str(stored.key), replaces=workspace.redact(stored.note.body))
    return card


def _with_quotes(workspace: Workspace, edit: ProposedEdit, card: Proposal) -> Proposal:
    """The card with the latest messages that the edit came from, for the user to judge it by."""
    quotes = [
        Quote(
            messages.key_of(*source.conversation),
            said.id,
            said.time,
            said.kind,
            words,
            said.refused,
        )
        for source, said, words in islice(sources.sayings(workspace.state, edit), _MOST_QUOTES)
    ]
    return replace(card, quotes=tuple(reversed(quotes)))


def _with_diff(
    workspace: Workspace, card: Proposal, edit: rules.Edit, effects: list[rules.Edit]
) -> Proposal | None:
    """`effects` are the rules that the edit would supersede or bring back."""
    if not (diff := "\n".join(filter(None, map(rules.diff, [*effects, edit])))):
        return None
    passage = changed_notes.passage_of(edit)
    retired = [effect.old.body for effect in effects if effect.old]
    return replace(
        card,
        text=workspace.redact("\n".join(passage.new)),
        key=str(edit.key),
        replaces=workspace.redact("\n".join([*retired, *passage.old])),
        diff=workspace.redact(diff),
    )
