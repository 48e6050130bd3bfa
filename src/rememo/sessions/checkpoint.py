"""Writes a conversation's evidence into its checkpoint note."""

from pathlib import Path

from rememo.core.format import blocks, exchange
from rememo.core.format.checkpoint import EVIDENCE, FOCUS, Checkpoint, checkpoint_key
from rememo.core.format.note import Note
from rememo.core.git import find_checkout, git
from rememo.core.text import headline, some_of
from rememo.sessions.evidence import Evidence
from rememo.store.files import forgotten_keys
from rememo.store.files.writer import Written
from rememo.store.index import catalog, messages
from rememo.store.state import marks
from rememo.store.state.conversations import Conversation
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

# The setting that asks for a checkpoint at each moment.
TRIGGERS = {
    "turn_end": "checkpoint.turn_end",
    "compact": "checkpoint.compaction",
    "end": "checkpoint.session_end",
}
_EXCHANGE_ROOM = 9000  # characters; a brief shows about half, and the conversation has the rest
_MOST_DIRTY = 8


def of(conversation: Conversation) -> Checkpoint:
    """The conversation's checkpoint, unshortened and without the state of the repository."""
    return Evidence.of(conversation).checkpoint()


def save(
    workspace: Workspace,
    session: Session,
    *,
    focus: str = "",
    routine: bool = True,
    late: bool = False,
    past: bool = False,
) -> Written | None:
    """Writes the session's checkpoint. A `routine` one waits until the user has said something.

    A `late` one, written after the session stopped, is dated by the last entry. So is that of a
    `past` session, which also keeps what it said of the repository, and adds nothing of today's.
    """
    conversation = Conversation.find(
        workspace.state, workspace.project.id, session.host, session.id
    )
    evidence = Evidence.of(conversation) if conversation else Evidence({})
    whole, conversation_key = evidence.checkpoint(), messages.key_of(session.host, session.id)
    is_forgotten = forgotten_keys.holds(workspace.folder, conversation_key)
    if routine and (is_forgotten or not whole.objective):
        return None
    key = checkpoint_key(session.host, session.id, conversation.branch if conversation else "")
    repository = workspace.files.checkpoint(str(key)).repository if past else _repository(workspace)
    said = exchange.fitted(whole.exchange, _EXCHANGE_ROOM)
    text = whole._replace(
        exchange=tuple(said),
        more_messages=whole.more_messages + len(whole.exchange) - len(said),
        repository=repository,
    ).render()
    branches = catalog.under(workspace.index, str(checkpoint_key(session.host, session.id)))
    fields = {
        "type": "checkpoint",
        "description": headline(whole.objective or focus, 100),
        "host": session.host,
        "session": session.id,
        "started": session.started,
        "continues": session.continues,
        "siblings": [note.key for note in branches if note.key != str(key)],
        "files": list(whole.files),
        **_place(workspace, session, conversation if past else None),
    }
    if conversation:
        one_shot = "yes" if evidence.is_one_shot else ""
        fields.update(conversation=conversation_key, entries=evidence.entries, one_shot=one_shot)
        if late or past:
            fields["updated"] = conversation.latest("time")

    def edit(old: Note | None) -> Note:
        note = old or Note()
        body = blocks.replace(note.body, EVIDENCE, text)
        if focus.strip():
            body = blocks.replace(body, FOCUS, f"## Focus\n{focus.strip()}")
        changed = {
            name: new for name, new in fields.items() if (new or None) != note.fields.get(name)
        }
        return note.with_fields(changed).with_body(body)

    written = workspace.writer.change(
        key, edit, "checkpoint", origin="extracted", routine=routine, keeps_date=late or past
    )
    if not past:
        latest = [str(key), written.note.date]
        marks.put(workspace.state, f"checkpoint {workspace.project.id}", latest)
    return written


def _place(workspace: Workspace, session: Session, past: Conversation | None) -> dict[str, object]:
    """The fields that say where the work was done. `folder` is relative to the worktree."""
    launched = Path(session.directory)
    checkout = find_checkout(launched) if past else workspace.checkout
    worktree = checkout.worktree if checkout else launched if past else workspace.worktree
    is_below = launched != worktree and launched.is_relative_to(worktree)
    place: dict[str, object] = {
        "machine": workspace.registry.machine,
        "worktree": str(worktree),
        "folder": launched.relative_to(worktree).as_posix() if is_below else "",
    }
    if past:  # Not every host's transcript names the branch.
        return place | ({"branch": branch} if (branch := past.latest("git_branch")) else {})
    return place | workspace.head()._asdict()


def _repository(workspace: Workspace) -> tuple[str, ...]:
    """The checkpoint's lines on the branch, the commit and the uncommitted files."""
    if not workspace.checkout:
        return (f"{workspace.name}, not under git",)
    head = workspace.head()
    lines = [
        f"{workspace.name}, branch {head.branch or 'detached'}, at {head.commit[:7] or 'no commit'}"
    ]
    status = git(workspace.worktree, "status", "--porcelain") or ""
    if dirty := [line[3:] for line in status.split("\n") if line]:
        lines.append(f"Uncommitted: {some_of(dirty, _MOST_DIRTY)}")
    return tuple(lines)
