"""The worker's jobs that learn from sessions. Each may be run again."""

from rememo.core.events import MessageSource
from rememo.core.format.rule import Trigger
from rememo.core.language import compare, cues
from rememo.core.language.cues import instructions_in
from rememo.learn import new_notes, reflection
from rememo.learn.consolidation import consolidate
from rememo.sessions import turns
from rememo.sessions.turns import Typed
from rememo.store.files import authorship, slots
from rememo.store.state import audit, proposals, sessions
from rememo.store.state.backlog import Backlog, Receipt
from rememo.store.state.conversations import Conversation
from rememo.store.state.proposals import ProposedEdit
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_SAVING = ("remember", "write", "append", "replace")  # actions in the log
_LOG_LINES = 2000


def summarize(workspace: Workspace, host: str, session: str) -> None:
    from rememo.learn.summarize import SummaryJob

    if found := _find(workspace, host, session):
        SummaryJob(workspace, *found).advance()


def learn(workspace: Workspace, host: str, session: str) -> None:
    """Proposes as rules what the user worded as standing instructions, with no model."""
    if not (found := _find(workspace, host, session)):
        return
    known, conversation = found
    learned = Backlog(workspace.state, conversation).learned
    with workspace.state.transaction():
        new = turns.read(conversation, after=learned.confirmed().seq)
        for edit in _proposed_rules(workspace, known, [t for turn in new for t in turn.typed]):
            proposals.put(workspace.state, workspace.project.id, edit, "new")
        learned.confirm(Receipt(conversation.tip))
    consolidate(workspace)


def reflect(workspace: Workspace) -> None:
    if workspace.mode == "on":
        reflection.reflect(workspace)


def _find(workspace: Workspace, host: str, session: str) -> tuple[Session, Conversation] | None:
    known = sessions.find(workspace.state, host, session)
    conversation = workspace.conversation(host, session)
    is_on = workspace.mode == "on" and workspace.settings.flag("conversations.enabled")
    return (known, conversation) if known and conversation and is_on else None


def _proposed_rules(
    workspace: Workspace, session: Session, typed: list[Typed]
) -> list[ProposedEdit]:
    """The instructions in the messages, except those that the agent has since saved itself."""
    if not workspace.settings.flag("learn.instructions"):
        return []
    saved, found = _saved_lines(workspace, session), []
    for message in (message for message in typed if not message.is_scripted):
        since = [line for time, line in saved if time >= message.time]
        for text in instructions_in(message.text):
            if not any(
                compare.Statement(text).is_stated_in(line, compare.PARTLY) for line in since
            ):
                scope = "personal" if cues.has("everywhere", text) else "project"
                sources: proposals.Sources = {session.source_of(message.id): []}
                found.append(new_notes.propose_rule(workspace, text, Trigger(), sources, scope))
    return found


def _saved_lines(workspace: Workspace, session: Session) -> list[tuple[str, str]]:
    """The lines of the notes that the session's agent saved, each with the time."""
    saved: list[tuple[str, str]] = []
    log = audit.latest(workspace.state, workspace.project.id, _LOG_LINES, session.id)
    for time, _, _, action, key, *_ in log:
        if action in _SAVING and (stored := workspace.files.usable(key)):
            is_pinned = slots.is_pinned(stored.key, stored.note)
            text = authorship.split(stored.note)[1] if is_pinned else stored.note.body
            saved += [(time, line) for line in text.split("\n")]
    return saved + _agents_rules(workspace, session)


def _agents_rules(workspace: Workspace, session: Session) -> list[tuple[str, str]]:
    waiting = proposals.with_status(workspace.state, workspace.project.id, "waiting")
    source = str(MessageSource(session.host, session.id))
    return [(edit.time, edit.gist) for edit in waiting if source in edit.sources]
