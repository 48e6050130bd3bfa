"""A conversation's checkpoint: what its turns add up to, and the note that holds it."""

from collections import Counter
from itertools import dropwhile
from pathlib import Path

from rememo.core.entries import UNATTENDED, Entry
from rememo.core.format import blocks, exchange
from rememo.core.format.checkpoint import CLOSED, EVIDENCE, FOCUS, Checkpoint, checkpoint_key
from rememo.core.format.note import Note
from rememo.core.git import find_checkout, git
from rememo.core.text import headline, some_of
from rememo.sessions import checks, objective, secrets, turns
from rememo.sessions.outline import MOST_MADE, MOST_STEPS, Outline
from rememo.store.files import tombstones
from rememo.store.files.writer import Written
from rememo.store.index import messages
from rememo.store.state import activity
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
_MOST_DIRTY, _MOST_FILES = 8, 40


def of(conversation: Conversation) -> Checkpoint:
    """The conversation's checkpoint, unshortened and without the state of the repository."""
    return from_outline(Outline.of(conversation))


def from_outline(outline: Outline) -> Checkpoint:
    entries = list(turns.entries_of(outline.turns))
    files = Counter[str]()
    for turn in outline.turns:
        for path, edits in turn.files.items():
            files[path] = files.pop(path, 0) + edits
    made = tuple(dict.fromkeys(line for turn in outline.turns for line in turn.made))[-MOST_MADE:]
    steps, steps_lag = _plan_steps(entries)
    checkpoint = Checkpoint(
        exchange=tuple(map(turns.quote, turns.said_in(outline.turns))),
        files=dict([*files.items()][-_MOST_FILES:]),
        made=made,
        checks=checks.latest(entries),
        steps=steps,
        more_messages=outline.left_out,
        more_files=max(len(files) - _MOST_FILES, 0),
        is_working=outline.turns[-1].is_working,
        steps_lag=steps_lag,
    )
    is_open = checkpoint.is_working or bool(checkpoint.unfinished)
    return checkpoint._replace(aims=objective.aims(outline.turns, made, is_open=is_open))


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
    conversation = workspace.conversation(session.host, session.id)
    outline = Outline.of(conversation) if conversation else Outline([])
    whole, conversation_key = from_outline(outline), messages.key_of(session.host, session.id)
    is_forgotten = tombstones.holds_key(workspace.folder, conversation_key)
    if routine and (is_forgotten or not whole.objective):
        return None
    key = checkpoint_key(session.host, session.id, conversation.branch if conversation else "")
    if focus:
        secrets.learn_from_writers_session(workspace)
        focus = workspace.gate.masked(workspace.redact(focus))
    repository = (
        workspace.files.checkpoint(str(key)).repository if past else _repository_lines(workspace)
    )
    said = exchange.fitted(whole.exchange, _EXCHANGE_ROOM)
    text = whole._replace(
        exchange=tuple(said),
        more_messages=whole.more_messages + len(whole.exchange) - len(said),
        repository=repository,
    ).render()
    fields = {
        "type": "checkpoint",
        "description": headline(whole.objective or focus, 100),
        "host": session.host,
        "session": session.id,
        "started": session.started,
        "continues": session.continues,
        "files": list(whole.files),
        **_place_fields(workspace, session, conversation if past else None),
    }
    if conversation:
        prompts = [e.detail for e in turns.entries_of(outline.turns) if turns.is_prompt(e)]
        fields["conversation"], fields["entries"] = conversation_key, conversation.count_work()
        fields["one_shot"] = "yes" if prompts == [UNATTENDED] else ""
        if late or past:
            began = activity.first_and_last(workspace.state, conversation.id)[0] or session.started
            fields.update(started=min(session.started, began), updated=conversation.latest("time"))

    def edit(old: Note | None) -> Note:
        note = old or Note()
        body = blocks.replace(note.body, EVIDENCE, text)
        if focus.strip():
            body = blocks.replace(body, FOCUS, f"## Focus\n{focus.strip()}")
        changed = {
            name: new for name, new in fields.items() if (new or None) != note.fields.get(name)
        }
        return note.with_fields(changed).with_body(body)

    return workspace.writer.change(
        key, edit, "checkpoint", origin="extracted", routine=routine, keeps_date=late or past
    )


def _plan_steps(entries: list[Entry]) -> tuple[tuple[str, ...], bool]:
    """The todo lists' closed and open steps, and whether work went on without an update."""
    plans = [place for place, entry in enumerate(entries) if entry.kind == "plan"]
    if not plans:
        return (), False
    closed = [step for step in turns.last_mentions(entries) if step.startswith(CLOSED)]
    plan, *since = entries[plans[-1] :]
    is_live = sum(map(turns.is_prompt, since)) < turns.OPEN_FOR
    left = [step for step in plan.text.splitlines() if is_live and not step.startswith(CLOSED)]
    has_worked_on = any(
        map(turns.closes_turn, dropwhile(lambda entry: entry.kind != "edit", since))
    )
    return (*closed[-MOST_STEPS:], *left), bool(left) and has_worked_on


def _place_fields(
    workspace: Workspace, session: Session, past: Conversation | None
) -> dict[str, object]:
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


def _repository_lines(workspace: Workspace) -> tuple[str, ...]:
    """The checkpoint's lines on the branch, the commit and the uncommitted files."""
    if not workspace.checkout:
        return (f"{workspace.name}, not under git",)
    head = workspace.head()
    lines = [
        f"{workspace.name}, branch {head.branch or 'detached'}, at {head.commit[:7] or 'no commit'}"
    ]
    status = git(workspace.worktree, "status", "--porcelain") or ""
    if dirty := [line[3:] for line in status.split("\n") if line]:
        lines.append(f"Uncommitted: {workspace.gate.masked(some_of(dirty, _MOST_DIRTY))}")
    return tuple(lines)
