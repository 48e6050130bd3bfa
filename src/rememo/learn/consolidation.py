"""Settles newly learned facts, lessons and rules: dropped, merged, saved, or held for the user."""

from collections.abc import Iterator

from rememo.core.events import MessageSource
from rememo.core.format.keys import Key
from rememo.core.format.rule import Trigger
from rememo.core.language import compare
from rememo.core.text import fingerprint
from rememo.errors import BadInput, BrokenFile
from rememo.learn import new_notes
from rememo.store import pins, refresh
from rememo.store.index import catalog
from rememo.store.index.catalog import ANY_STATE, CURRENT, KNOWLEDGE, Listed
from rememo.store.similar import nearest_notes, twin_of
from rememo.store.state import audit, proposals
from rememo.store.state.proposals import ProposedEdit
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace


def consolidate(workspace: Workspace) -> None:
    """Settles each new edit. After a crash, one that was already saved finds its own note."""
    state, project = workspace.state, workspace.project.id
    if not (edits := proposals.with_status(state, project, "new")):
        return
    refresh.notes(workspace)
    withdrawn, rejected = Withdrawn(workspace), proposals.rejected_marks(state, project)
    for edit in edits:
        waiting = None
        if edit.fingerprint in rejected:  # Its words stay out of the log.
            log_drop(workspace, edit, "it was rejected in review")
        elif was_forgotten(withdrawn, edit):
            log_drop(workspace, edit, "it was forgotten")
        else:
            try:
                waiting = _settle(workspace, edit)
            except (BadInput, BrokenFile):  # One that the store refuses must not block the rest.
                waiting = edit
        with state.transaction():
            proposals.drop(state, edit.id)
            if waiting:
                proposals.put(state, project, waiting, "waiting")
    new_notes.retire_surplus_lessons(workspace)


def log_drop(workspace: Workspace, edit: ProposedEdit, reason: str) -> None:
    """Logs why something that was extracted is in no note or proposal, for `rememo log`."""
    host, session, _ = MessageSource.parse(next(iter(edit.sources)))
    actor = workspace.actor._replace(session=session)
    detail = workspace.redact(f"A {edit.kind} from {host}, as {reason}")
    audit.record(workspace.state, workspace.project.id, actor, "dropped", detail=detail)


def was_forgotten(withdrawn: Withdrawn, edit: ProposedEdit) -> bool:
    """Whether the edit comes from a forgotten source, or says what was forgotten."""
    return withdrawn.was_forgotten(edit.gist, edit.sources) or withdrawn.echoes_forgotten(edit.gist)


def rule_that_covers(workspace: Workspace, edit: ProposedEdit) -> str:
    """The key of a rule that says the same, as widely and at the same moments; else empty."""
    trigger = Trigger.of(edit.note)
    for rule in pins.standing_rules(workspace):
        is_as_wide = rule.key.startswith(("personal:", f"{edit.scope}:"))
        is_as_timely = trigger in (Trigger(), rule.trigger)
        if is_as_wide and is_as_timely and any(is_said_by(edit, x) for x in rule.text.split("\n")):
            return rule.key
    return ""


def is_said_by(edit: ProposedEdit, text: str) -> bool:
    """Whether the text says what the edit's note does."""
    if edit.kind == "lesson":  # The lines below a lesson's summary are mostly alike.
        pair = edit.gist, text.partition("\n")[0]
        return all(compare.repeats(*order, may_add_a_word=False) for order in (pair, pair[::-1]))
    body = edit.note.body
    # One more word makes a wider rule: "the tests and the linter" is not "the tests".
    is_repeat = compare.repeats(body, text, may_add_a_word=edit.kind != "rule")
    return is_repeat or fingerprint(text) == fingerprint(body)


def _settle(workspace: Workspace, edit: ProposedEdit) -> ProposedEdit | None:
    """Saves, merges or drops the edit, or else returns what must wait for the user."""
    if standing := rule_that_covers(workspace, edit):
        if not (key := Key.parse(standing)).is_slot:
            new_notes.reinforce(workspace, key, edit)
        return None
    twin = _note_that_says(workspace, edit)
    if twin and edit.kind != "rule":  # An ordinary note is no standing instruction.
        if new_notes.takes_sources(twin):
            new_notes.reinforce(workspace, Key.parse(twin.key), edit)
        return None
    rival = None if twin else _note_contradicted(workspace, edit)
    if _was_retired(workspace, edit, has_rival=rival is not None):
        log_drop(workspace, edit, f"a retired note says it: {edit.gist}")
        return None
    edit = edit.with_note(edit.note.with_fields({"supersedes": rival and rival.key}))
    for other in proposals.with_status(workspace.state, workspace.project.id, "waiting"):
        if other.kind != "change" and is_said_by(edit, other.note.body):
            # A rule asks for more than a fact, so it takes the fact's place.
            kept = edit._replace(id=other.id) if other.kind != edit.kind == "rule" else other
            return kept._replace(sources=other.sources | edit.sources)
    needs_review = workspace.settings.text("learn.extracted") == "review"
    if rival or needs_review or edit.scope == "personal" or not edit.is_sure:
        return edit
    new_notes.save(workspace, edit, "extracted")
    return None


def _note_that_says(workspace: Workspace, edit: ProposedEdit) -> Listed | None:
    """A current note that already says what the edit's does, in these words or others."""
    text = edit.note.body
    reworded = (note for note, body in _nearest(workspace, text) if is_said_by(edit, body))
    return twin_of(workspace, text) or next(reworded, None)


def _note_contradicted(workspace: Workspace, edit: ProposedEdit) -> Listed | None:
    """The note that the model named, or one that has nearly its words but says something else."""
    if edit.kind == "lesson":
        return None
    named = catalog.find(workspace.index, edit.note.text("supersedes"), KNOWLEDGE, CURRENT)
    claim, nearest = compare.Statement(edit.note.body), _nearest(workspace, edit.note.body)
    close = (n for n, body in nearest if claim.likeness(compare.Statement(body)) >= compare.MOSTLY)
    return named or next(close, None)


def _nearest(workspace: Workspace, text: str) -> Iterator[tuple[Listed, str]]:
    """The current notes on the text's subject, each with its body."""
    for key in nearest_notes(workspace, text):
        note, stored = catalog.find(workspace.index, key), workspace.files.usable(key)
        if note and stored:
            yield note, stored.note.body


def _was_retired(workspace: Workspace, edit: ProposedEdit, *, has_rival: bool) -> bool:
    """Whether only a retired note says what the edit does.

    Such a note stays retired, unless a new message goes back to it from its successor.
    """
    retired = catalog.with_fingerprint(workspace.index, fingerprint(edit.note.body), ANY_STATE)
    is_replay = any(edit.sources.keys() & note.fields.get("sources", ()) for note in retired)
    return is_replay or (any(not note.is_current for note in retired) and not has_rival)
