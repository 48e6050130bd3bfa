"""Has a gate learn a session's secrets and paused messages, so that it catches their repeats.

No secret is stored, not even as a digest. A conversation's position lists the stretches of the
transcript in which a new one came up, and those are read again.
"""

from contextlib import suppress
from pathlib import Path

from rememo import hosts
from rememo.core.entries import Entry
from rememo.core.format.json_values import Json, strings_in
from rememo.core.text import both_ends
from rememo.errors import RememoError
from rememo.hosts.transcripts.base import Reader
from rememo.sessions.outcome import READ_OF_OUTPUT
from rememo.sessions.pauses import Paused
from rememo.sessions.transcript import Transcript, bookmark
from rememo.store.gate import Gate
from rememo.store.state import conversations, sessions
from rememo.store.workspace import Workspace

_LONGEST_TURN = 16 * 1024 * 1024  # bytes


def add_stretch(start: Json, position: Json, at_most: int) -> None:
    """Record in `position` that a new secret came up between `start` and there."""
    size = position["offset"] - start.get("offset", 0) if "seal" in position else 0
    position["secrets"] = [*position.get("secrets", ()), [start, size if size > 0 else at_most]]


def size_of_stretches(position: Json) -> int:
    return sum(size for _, size in position.get("secrets", ()))


def learn_from_message(gate: Gate, entry: Entry, *, is_paused: bool) -> None:
    if entry.kind == "user" and is_paused:
        gate.learn_paused(entry.text)
    elif entry.kind == "user":
        gate.allow([entry.text])
    elif entry.kind in ("assistant", "report") and is_paused:
        gate.learn_paused_answer(entry.text)


def learn_from_earlier_turns(
    gate: Gate, paused: Paused, reader: Reader, path: Path, position: Json
) -> None:
    gate.allow(paused.said_openly())
    for start, size in position.get("secrets", ()):
        _learn_from(gate, paused, reader, path, bookmark(start), size)


def learn_from_writers_session(workspace: Workspace) -> None:
    """Before an agent saves a note, read its session's secrets, the current turn's included.

    An agent that does not say which session is its own is taken to be in the latest.
    """
    state, (agent, _, session_id) = workspace.state, workspace.actor
    if session_id:
        session = sessions.find(state, agent, session_id)
    else:
        recent = sessions.recent(state, workspace.project.id)
        session = next((other for other in recent if other.host == agent), None)
    if session and session.transcript and session.host in hosts.NAMES:
        reader, path = hosts.reader(session.host), Path(session.transcript)
        position = conversations.position_of(state, session.host, session.id)
        paused = Paused(state, session.host, session.id)
        paused.catch_up(may_be_fork=False)
        with suppress(RememoError, OSError):  # The host may not have written it yet.
            learn_from_earlier_turns(workspace.gate, paused, reader, path, position)
            _learn_from(workspace.gate, paused, reader, path, bookmark(position), _LONGEST_TURN)


def _learn_from(
    gate: Gate, paused: Paused, reader: Reader, path: Path, position: Json, size: int
) -> None:
    for entry in Transcript(reader, path, position).read(size):
        learn_from_message(gate, entry, is_paused=paused.holds(entry, position))
        gate.learn(entry.text)
        if entry.exit_status:
            gate.learn(both_ends(entry.detail, READ_OF_OUTPUT))
    gate.learn(strings_in(position.get("memo")))
