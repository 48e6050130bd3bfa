"""`forget --purge` and `purge`: turns what was asked for into a plan, and reports on it."""

import time
import unicodedata

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.errors import BadInput, NotFound, ReadOnly
from rememo.notes import past, read
from rememo.notes.purge import pending, stored_secrets, traces
from rememo.notes.purge.pending import Plan
from rememo.notes.purge.purge import Purge, finish_pending, one_at_a_time
from rememo.notes.purge.sentences import lower
from rememo.notes.purge.traces import Traces
from rememo.records import Forgotten, Purged
from rememo.store.index.selection import FORMS
from rememo.store.state import queue
from rememo.store.workspace import Workspace

_SHORTEST_TEXT = 4  # characters
_RETRY_SECONDS = 600


def purge_note(
    workspace: Workspace, key: str | None, match: str | None, *, all_projects: bool, dry_run: bool
) -> Forgotten:
    """Purge a note, conversation or commit, also one that was forgotten earlier."""
    _refuse_guest(workspace)
    with one_at_a_time(workspace):
        for plan, purge in [] if dry_run else finish_pending(workspace):
            if _is_repeat(workspace, plan, key, match):
                return _forgotten(plan.traces.key, purge)
        if key and not match and (purged := _purge_past(workspace, key, dry_run)):
            return purged
        plan = _plan_for_note(workspace, read.key_or_match(workspace, key, match), all_projects)
        purge = Purge(workspace, plan, dry_run=dry_run)
        purge.run()
        return _forgotten(plan.traces.key, purge)


def purge_text(
    workspace: Workspace,
    text: str | None,
    *,
    secrets: bool = False,
    all_projects: bool = False,
    dry_run: bool = False,
) -> Purged:
    """Purge a text, or all secrets. No error quotes the text, since refusals are logged."""
    _refuse_guest(workspace)
    if (text is not None) == secrets:
        raise BadInput("Give either the text to purge, or --secrets.")
    if text is not None and len(text.strip()) < _SHORTEST_TEXT:
        raise BadInput(f"Give {_SHORTEST_TEXT} characters or more: less is part of too much else.")
    with one_at_a_time(workspace):
        if not dry_run:
            finish_pending(workspace)
        if text is None:
            found = stored_secrets.search(workspace, all_projects=all_projects).found
            wanted = Traces(secrets=sorted(found))
        else:
            forms = sorted({text.strip(), *(unicodedata.normalize(f, text.strip()) for f in FORMS)})
            wanted = Traces(literals=forms, rare_words=[*map(lower, forms)])
        purge = Purge(workspace, _plan(workspace, wanted, all_projects), dry_run=dry_run)
        purge.run()
        warnings, tally = purge.warnings(), purge.reach.tally
        if others := [other for other in tally.remaining() if other not in wanted.literals]:
            warnings.append(f"It is left where it is spelled {', '.join(others)}.")
        return Purged(dry_run, tally.masked(), tuple(warnings))


def finish(workspace: Workspace) -> str:
    """The worker's job: finish interrupted purges."""
    with one_at_a_time(workspace):
        finished = finish_pending(workspace)
    if pending.any_waiting(workspace.home):
        reason = "A running process still reads the purged text."
        raise queue.Postponed(reason, time.time() + _RETRY_SECONDS)
    return f"{len(finished)} purges finished"


def _plan(workspace: Workspace, wanted: Traces, all_projects: bool) -> Plan:
    return Plan(workspace.project.id, workspace.actor, wanted, all_projects)


def _plan_for_note(workspace: Workspace, key: Key, all_projects: bool) -> Plan:
    """A plan with the traces of the note's present text and of all its old versions."""
    current = workspace.files.load(key)
    note_id, version = (current.note.text("id"), current.version) if current else ("", "")
    notes = [Note.parse(old.content) for old in workspace.journal.old_versions(key, note_id)]
    if current:
        notes.append(current.note)
    if not notes:
        raise workspace.files.not_found(key)
    plan = _plan(workspace, traces.of_note(key, notes), all_projects)
    return plan._replace(note_id=note_id, version=version)


def _refuse_guest(workspace: Workspace) -> None:
    if workspace.guest:
        raise ReadOnly("A purge can be run only on the server itself.")


def _is_repeat(workspace: Workspace, plan: Plan, key: str | None, match: str | None) -> bool:
    """Whether the request is for the note that an interrupted purge has already removed."""
    found = plan.traces
    if not found.key or plan.project != workspace.project.id:
        return False
    said = "\n".join([*found.sentences, *found.short_sentences, *found.labels]).lower()
    return key in (found.key, Key.parse(found.key).path) or bool(match and match.lower() in said)


def _purge_past(workspace: Workspace, wanted: str, dry_run: bool) -> Forgotten | None:
    """Forget a conversation or a commit, and clear its copies. None if the key is a note's."""
    try:
        key, is_held = past.find(workspace, wanted, to_forget=True), True
    except NotFound:  # It was forgotten earlier, and the backup may still have it.
        key, is_held = wanted, False
    if not key:
        return None
    if dry_run:
        return Forgotten(key, True, dry_run=True)
    warnings = past.forget(workspace, key).warnings if is_held else ()
    purge = Purge(workspace, _plan(workspace, Traces(), all_projects=False))
    purge.run()
    origin = "Git, or the agent host's own transcript, still holds the text."
    return Forgotten(key, True, (*warnings, *purge.warnings(), origin))


def _forgotten(key: str, purge: Purge) -> Forgotten:
    warnings, tally = purge.warnings(), purge.reach.tally
    return Forgotten(
        key, True, tuple(warnings), purge.reach.dry_run, tally.masked(), tally.remaining()
    )
