"""The worker's jobs that learn from sessions. Each may be run again, and returns its receipt."""

from rememo.core.format.rule import Trigger
from rememo.core.language import compare, cues
from rememo.learn import lessons, new_notes, reflection
from rememo.learn.consolidation import consolidate
from rememo.sessions import findings
from rememo.store.files import authorship, slots
from rememo.store.state import audit, proposals, sessions
from rememo.store.state.backlog import Backlog
from rememo.store.state.conversations import Conversation
from rememo.store.state.proposals import ProposedEdit
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_NOTHING = "the session has expired, or learning from it is off"
_SAVING = ("remember", "write", "append", "replace")  # actions in the log
_LOG_LINES = 2000
_REWORDED = 0.5  # the share of an instruction's words that the agent's note keeps


def summarize(workspace: Workspace, host: str, session: str) -> str:
    from rememo.learn.summarize import SummaryJob

    found = _find(workspace, host, session)
    return SummaryJob(workspace, *found).advance() if found else _NOTHING


def learn(workspace: Workspace, host: str, session: str) -> str:
    """Learns lessons and instructions from the session's evidence, with no model."""
    if not (found := _find(workspace, host, session)):
        return _NOTHING
    backlog = Backlog(workspace.state, found[1])
    with workspace.state.transaction():
        for edit in _proposed_notes(workspace, *found):
            proposals.put(workspace.state, workspace.project.id, edit, "new")
        backlog.learned.confirm(receipt := backlog.findings())
    consolidate(workspace)
    return f"up to entry {receipt.seq}; findings {receipt.digest}"


def reflect(workspace: Workspace) -> str:
    if workspace.mode != "on":
        return "memory is not on"
    result = reflection.reflect(workspace)
    return f"{len(result.changed)} notes changed, {len(result.left_out)} lines left out"


def _find(workspace: Workspace, host: str, session: str) -> tuple[Session, Conversation] | None:
    known = sessions.find(workspace.state, host, session)
    conversation = Conversation.find(workspace.state, workspace.project.id, host, session)
    is_on = workspace.mode == "on" and workspace.settings.flag("conversations.enabled")
    return (known, conversation) if known and conversation and is_on else None


def _proposed_notes(
    workspace: Workspace, session: Session, conversation: Conversation
) -> list[ProposedEdit]:
    found = [
        new_notes.lesson(workspace, lessons.from_recovery(r), session.source_of(r.message))
        for r in findings.recoveries(conversation.evidence)
    ]
    if workspace.settings.flag("learn.instructions"):
        for text, message in _unsaved_instructions(workspace, session, conversation):
            scope = "personal" if cues.has("everywhere", text) else "project"
            sources: proposals.Sources = {session.source_of(message): []}
            found.append(new_notes.rule(workspace, text, Trigger(), sources, scope))
    return found


def _unsaved_instructions(
    workspace: Workspace, session: Session, conversation: Conversation
) -> list[findings.Instruction]:
    """Without those that the agent then saved itself, in its own words and with any expiry."""
    saved: list[tuple[str, str]] = []  # a time and a line
    log = audit.latest(workspace.state, workspace.project.id, _LOG_LINES, session.id)
    for time, _, _, action, key, *_ in log:
        if action in _SAVING and (stored := workspace.files.usable(key)):
            is_pinned = slots.is_pinned(stored.key, stored.note)
            text = authorship.split(stored.note)[1] if is_pinned else stored.note.body
            saved += [(time, line) for line in text.split("\n")]
    said_at = {entry.id: entry.time for _, entry in conversation.entries()} if saved else {}
    return [
        instruction
        for instruction in findings.instructions(conversation.evidence)
        if not any(
            time >= said_at.get(instruction.message, "")
            and compare.rests_on(instruction.text, line, _REWORDED)
            for time, line in saved
        )
    ]
