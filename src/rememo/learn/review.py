"""review: the user accepts, edits or rejects what was proposed."""

from dataclasses import replace

from rememo.core.format.keys import Key
from rememo.core.format.note import one_of
from rememo.core.text import encodable, fingerprint, unix_newlines
from rememo.errors import BadInput, Conflict, NotFound, ReadOnly
from rememo.learn import instructions, learned_notes, lessons, pinned, quotes, rule_changes
from rememo.learn.consolidation import takes_sources
from rememo.learn.forgotten import Forgotten
from rememo.records import Inbox, Proposal, Saved
from rememo.store.aftermath import finish
from rememo.store.files.writer import Written
from rememo.store.index import catalog, successions
from rememo.store.state import audit, inbox
from rememo.store.state.inbox import Observation, Row
from rememo.store.workspace import Workspace

_FOR_THE_USER = "Only the user reviews proposals: `rememo review`, in a terminal of their own."


def listing(workspace: Workspace) -> Inbox:
    found = proposals(workspace)
    if found and workspace.actor.origin != "user":
        return Inbox((), (f"{len(found)} waiting. {_FOR_THE_USER}",))
    return Inbox(tuple(replace(one, quotes=quotes.of(workspace, one)) for one in found))


def proposals(workspace: Workspace) -> tuple[Proposal, ...]:
    """All that waits for the user, without the quotes."""
    learned = [_proposal(workspace, name, rows) for name, rows in _waiting(workspace).items()]
    return (*learned, *rule_changes.proposals(workspace), *pinned.proposals(workspace))


def accept(
    workspace: Workspace, proposal_id: str, text: str | None, scope: str | None, keep_both: bool
) -> Saved:
    proposal = _require(workspace, proposal_id)
    scope = one_of("scope", scope, ("project", "personal")) or proposal.scope
    if text is not None and not text.strip():
        raise BadInput("There is no text to save. Reject the proposal to drop it.")
    is_edited = text and unix_newlines(text).strip() != proposal.text.strip()
    edited = unix_newlines(encodable(text)).strip("\n") if text and is_edited else None
    if proposal.kind in ("pinned", "change") and scope != proposal.scope:
        raise BadInput(f"The proposal is about {proposal.key}, and stays there. Give no scope.")
    if proposal.kind == "change":
        return rule_changes.accept(workspace, proposal, edited)
    if proposal.kind == "pinned":
        return finish(workspace, pinned.accept(workspace, proposal, edited))
    return _accept_learned(workspace, proposal, edited, scope, keep_both)


def check_unchanged(workspace: Workspace, proposal_id: str, seen: str) -> None:
    """Raise if a change no longer reads as `seen`: a rewording would undo the edits since."""
    proposal = _require(workspace, proposal_id)
    if proposal.kind == "change" and unix_newlines(proposal.text) != seen:
        raise Conflict(
            f"{proposal.key} has changed since you saw the proposal, so nothing was done. "
            "Check your wording against the new text, and accept it again."
        )


def _accept_learned(
    workspace: Workspace, proposal: Proposal, edited: str | None, scope: str, keep_both: bool
) -> Saved:
    rows = _waiting(workspace)[proposal.id]
    observation = rows[0].observation._replace(
        text=edited or proposal.text, scope=scope, replaces="" if keep_both else proposal.key
    )
    rival = catalog.find(workspace.index, observation.replaces)
    # An instruction is the user's own words, and only their own note can take over a pin.
    is_users = edited or proposal.kind == "instruction" or (rival and rival.pinned)
    origin = "user" if is_users else "extracted"
    try:
        if proposal.kind == "instruction":
            written, is_repeat = instructions.add(workspace, observation), False
        else:
            written, is_repeat = _as_note(workspace, observation, proposal, origin)
    except instructions.NoPlace as reason:
        written, is_repeat = _as_note(workspace, observation, proposal, origin)
        warning = f"{reason}, so this is an ordinary note, and not a standing instruction."
        written = written._replace(warnings=(*written.warnings, warning))
    # The wording that the user replaced is not wanted again.
    inbox.close(workspace.state, rows, "rejected" if edited else "settled")
    lessons.retire_overflow(workspace)
    return finish(workspace, written, repeat=is_repeat)


def _as_note(
    workspace: Workspace, observation: Observation, proposal: Proposal, origin: str
) -> tuple[Written, bool]:
    """Saves it as a note, or into one with the same text. The flag is true for the latter."""
    twins = catalog.with_fingerprint(workspace.index, fingerprint(observation.text))
    if twin := next((n for n in twins if n.scope == observation.scope and takes_sources(n)), None):
        key = Key.parse(twin.key)
        return learned_notes.reinforce(workspace, key, observation, proposal.sources), True
    return learned_notes.create(workspace, observation, proposal.sources, origin), False


def reject(workspace: Workspace, proposal_id: str) -> Proposal:
    proposal = _require(workspace, proposal_id)
    if proposal.kind == "pinned":
        pinned.reject(workspace, proposal)
    elif proposal.kind == "change":
        rule_changes.reject(workspace, proposal)
    else:
        inbox.close(workspace.state, _waiting(workspace)[proposal.id], "rejected")
    audit.record(
        workspace.state, workspace.project.id, workspace.actor, "reject", detail=proposal.id
    )
    return proposal


def _require(workspace: Workspace, proposal_id: str) -> Proposal:
    if workspace.actor.origin != "user":
        raise ReadOnly(_FOR_THE_USER)
    if not (found := [p for p in proposals(workspace) if p.id == proposal_id.strip()]):
        raise NotFound(f"No proposal {proposal_id!r}. `rememo review` lists them.")
    return found[0]


def _waiting(workspace: Workspace) -> dict[str, list[Row]]:
    """The rows that wait for review, by proposal id. Rows that say the same share one."""
    groups: dict[str, list[Row]] = {}
    forgotten = Forgotten(workspace)
    for row in inbox.rows(workspace.state, workspace.project.id, "waiting"):
        observation = row.observation
        if not (forgotten.covers(observation) or instructions.holds(workspace, observation)):
            groups.setdefault(row.fingerprint[:8], []).append(row)
    return groups


def _proposal(workspace: Workspace, name: str, rows: list[Row]) -> Proposal:
    first = rows[0].observation
    rival = successions.current(workspace.index, first.replaces)
    stored = workspace.files.load(Key.parse(rival.key)) if rival else None
    return Proposal(
        name,
        first.kind,
        first.text,
        first.scope,
        rows[0].time,
        first.topic,
        tuple(row.observation.source for row in rows),
        str(stored.key) if stored else "",
        workspace.redact(stored.note.body) if stored else "",
    )
