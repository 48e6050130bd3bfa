"""Shows or forgets a conversation or a commit. They have keys as notes do, but are not files."""

import re

from rememo.core.events import MessageSource
from rememo.core.format import blocks
from rememo.core.format.checkpoint import EVIDENCE, HANDOFF, checkpoint_key
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.period import local_time
from rememo.core.text import digest, encodable, some_of
from rememo.errors import BadInput, NotFound, ReadOnly, SeveralMatches
from rememo.records import Forgotten, Message, Shown
from rememo.sessions import failures
from rememo.store import schedule
from rememo.store.files import tombstones
from rememo.store.index import catalog, commits, messages, selection
from rememo.store.index.documents import Doc
from rememo.store.state import activity, audit, forks, injections
from rememo.store.state import messages as stored
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

_SHORTEST_ID = 6  # characters that may stand for a session's or a message's whole id
_FROM_THE_CONVERSATION = ("description", "files", "handoff_entries")  # a checkpoint's fields


def find(workspace: Workspace, wanted: str, *, to_forget: bool = False) -> str | None:
    """The full key of the conversation or commit that is meant; None if a note's key is given.

    The start of a session's id or of a hash will do. `to_forget` also finds a conversation that
    is still stored under its tombstone, as after an interruption or a sync.
    """
    key = f"project:{encodable(wanted).strip().removeprefix('project:')}"
    if not key.startswith((messages.PREFIX, commits.PREFIX)) or key.endswith("/"):
        return None
    found = _candidates(workspace, key)
    if not (to_forget and key.startswith(messages.PREFIX)):
        found = [other for other in found if not _is_forgotten(workspace, other)]
    if key in found or len(found) == 1:
        return key if key in found else found[0]
    if found:
        raise SeveralMatches(f"{wanted} may be any of: {some_of(found)}.")
    if _is_forgotten(workspace, key):
        raise NotFound(f"{key} was forgotten.")
    return None  # An earlier release let a note have such a key.


def show(workspace: Workspace, key: str, around: str | None, context: int) -> Shown:
    if key.startswith(commits.PREFIX):
        return _commit(workspace, key, workspace.index.passages(key))
    conversation = workspace.conversation(*messages.session_of(key))
    if not conversation or not (said := stored.of(workspace.state, conversation.id)):
        raise NotFound(f"No messages of {key} are kept. `rememo sessions` gives its checkpoint.")
    start, stop = 0, len(said)
    if around:
        place = _place_of(around, said, key)
        start, stop = max(0, place - context), min(stop, place + context + 1)
    shown = [Message(*message) for message in said[start:stop]]
    body = "\n\n".join(_timed(m) if around else f"{m.role}: {m.text}" for m in shown)
    return Shown(
        key,
        digest(body),
        "",
        body,
        type="conversation",
        created=said[0].time,
        updated=said[-1].time,
        messages=tuple(shown),
        earlier=start,
        later=len(said) - stop,
    )


def forget(workspace: Workspace, key: str) -> Forgotten:
    if workspace.guest:
        raise ReadOnly(f"{key} is not a note, and can be forgotten only on the server itself.")
    warnings = []
    with workspace.locked():
        if key.startswith(messages.PREFIX):
            warnings = _forget_conversation(workspace, key)
        else:
            tombstones.leave_for_key(workspace.folder, key, workspace.index.passages(key))
        erase_from_log(workspace, key)
        audit.record(workspace.state, workspace.project.id, workspace.actor, "forget", key=key)
    return Forgotten(key, warnings=tuple(warnings))


def stop_message(workspace: Workspace, key: str, ref: str) -> Forgotten:
    """Keep one message out of recall, briefs, search and learning. Its conversation keeps it."""
    if workspace.guest:
        raise ReadOnly(f"{key} is not a note, and can be forgotten only on the server itself.")
    host, session = messages.session_of(key)
    conversation = workspace.conversation(host, session)
    said = stored.of(workspace.state, conversation.id) if conversation else []
    ref = said[_place_of(ref, said, key)].ref
    name = f"{key}#{ref}"
    with workspace.locked():
        tombstones.leave(workspace.folder, name, "", [str(MessageSource(host, session, ref))])
        audit.record(workspace.state, workspace.project.id, workspace.actor, "forget", key=name)
    kept = "It is no longer recalled or found. `rememo show` still has it in its conversation."
    return Forgotten(name, warnings=(kept,))


def erase_from_log(workspace: Workspace, key: str) -> None:
    """Erase the log's copies of a note, a commit, or a conversation and its checkpoints."""
    state, project = workspace.state, workspace.project.id
    injections.erase_texts(state, project, key)
    if key.startswith(messages.PREFIX):
        checkpoints = str(checkpoint_key(*messages.session_of(key)))
        injections.erase_texts(state, project, checkpoints, is_prefix=True)


def _candidates(workspace: Workspace, key: str) -> list[str]:
    """The full keys that a key, or the start of one, may stand for."""
    if key.startswith(commits.PREFIX):
        start = key.removeprefix(commits.PREFIX)
        is_hash = re.fullmatch(selection.HASH, start)
        return [doc.key for doc in selection.with_hash(workspace.index, start)] if is_hash else []
    host, session = messages.session_of(key)
    if workspace.conversation(host, session):
        return [key]
    if _checkpoints(workspace, host, session):  # It ran on another machine.
        return [key]
    held = activity.names(workspace.state, workspace.project.id)
    keys = sorted(messages.key_of(*name) for name in held) if len(session) >= _SHORTEST_ID else []
    return [other for other in keys if other.startswith(key)]


def _is_forgotten(workspace: Workspace, key: str) -> bool:
    passages = workspace.index.passages(key) if key.startswith(commits.PREFIX) else []
    if passages:
        return tombstones.hides(workspace.folder, passages[0])
    return tombstones.holds_key(workspace.folder, key)


def _commit(workspace: Workspace, key: str, passages: list[Doc]) -> Shown:
    first, body = passages[0], "\n\n".join(doc.text for doc in passages)
    return Shown(
        key,
        digest(body),
        "",
        body,
        type="commit",
        created=first.time,
        updated=first.time,
        author=first.role,
        files=tuple(commits.files_of(workspace.worktree, first)),
    )


def _place_of(ref: str, said: list[stored.StoredMessage], key: str) -> int:
    places = [place for place, message in enumerate(said) if message.ref == ref]
    if not places and len(ref) >= _SHORTEST_ID:
        places = [place for place, message in enumerate(said) if message.ref.startswith(ref)]
    if not places:
        raise NotFound(f"{key} has no message {ref!r}. Give the `ref` of a search hit in it.")
    if len(places) > 1:
        raise BadInput(f"{len(places)} messages of {key} start with {ref!r}. Give the whole `ref`.")
    return places[0]


def _timed(message: Message) -> str:
    speaker = f"{message.name} ({message.role})" if message.name else message.role.replace("_", " ")
    return f"[{local_time(message.time)}] {speaker}: {message.text}"


def _checkpoints(workspace: Workspace, host: str, session: str) -> list[catalog.Listed]:
    """A session's checkpoints: one for each branch of its conversation."""
    return catalog.under(workspace.index, str(checkpoint_key(host, session)))


def _forget_conversation(workspace: Workspace, key: str) -> list[str]:
    """Delete a conversation, its checkpoints and the copies in sessions that carried it on.

    The tombstone is left first, so that no capture in between can bring it back. Returns warnings
    that name what stays: its notes, which someone chose, and its forks.
    """
    state, (host, session) = workspace.state, messages.session_of(key)
    conversation = workspace.conversation(host, session)
    entries = forks.own_entries(state, conversation) if conversation else []
    tombstones.leave_for_key(workspace.folder, key, entries=entries)
    for checkpoint in _checkpoints(workspace, host, session):
        workspace.writer.remove(Key.parse(checkpoint.key), "forget", routine=True)
        workspace.journal.erase(Key.parse(checkpoint.key), checkpoint.id)
    cleared, sharing = _settle_forks(workspace, host, conversation) if conversation else ([], [])
    activity.erase(state, workspace.project.id, host, session)
    messages.remove(workspace.index, key)
    notes = [
        note.key
        for note in catalog.with_field(workspace.index, "sources")
        if (host, session) in (MessageSource.parse(s).conversation for s in note.fields["sources"])
    ]
    notes += failures.derive_again(workspace)
    kept = {
        "Notes from that session were kept": notes,
        "Its forks were kept, without their copy of it": cleared,
        "These began with the same messages, and were kept whole": sharing,
    }
    warnings = [f"{what}: {', '.join(keys)}." for what, keys in kept.items() if keys]
    if conversation and conversation.copied:
        warnings.append("It began with another conversation's messages, which were kept there.")
    return warnings


def _settle_forks(
    workspace: Workspace, host: str, original: Conversation
) -> tuple[list[str], list[str]]:
    """Erase or hand over each fork's copy. Returns the keys of the former, and of the latter."""
    cleared, sharing = [], []
    for fork in forks.of(workspace.state, original):
        if fork.is_sequel:
            _clear_fork(workspace, host, fork)
            cleared.append(messages.key_of(host, fork.session))
        else:
            forks.adopt_copies(workspace.state, fork, original)
            sharing.append(messages.key_of(host, fork.session))
    return cleared, sharing


def _clear_fork(workspace: Workspace, host: str, fork: forks.Fork) -> None:
    """Erase the copy in a fork and its checkpoints, and have the worker write those again."""
    checkpoints = _checkpoints(workspace, host, fork.session)
    for checkpoint in checkpoints:
        key, writer = Key.parse(checkpoint.key), workspace.writer
        left = writer.change(key, without_conversation, "forget", routine=True, keeps_date=True)
        if not left.note.body:
            writer.remove(key, "forget", routine=True)
        workspace.journal.erase(key, checkpoint.id)
        injections.erase_texts(workspace.state, workspace.project.id, checkpoint.key)
    with workspace.state.transaction():
        forks.erase_copies(workspace.state, host, fork)
        if checkpoints:
            schedule.request(workspace, "checkpoint", host=host, session=fork.session)


def without_conversation(checkpoint: Note | None) -> Note:
    """The checkpoint with only what a person wrote in it, and nothing from its conversation."""
    note = checkpoint or Note()
    body = blocks.replace(blocks.replace(note.body, EVIDENCE, ""), HANDOFF, "")
    return note.with_fields(dict.fromkeys(_FROM_THE_CONVERSATION)).with_body(body)
