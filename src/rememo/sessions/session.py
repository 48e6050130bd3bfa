"""Captures a live session: its transcript first, then its checkpoint."""

import time
from functools import partial
from pathlib import Path

from rememo import hosts
from rememo.core import clock, error_log
from rememo.core.events import Actor, Moment
from rememo.core.format.json_values import Json
from rememo.errors import BadInput, BrokenFile
from rememo.sessions import checkpoint, file_edits, turns
from rememo.sessions.recorder import Recorder
from rememo.sessions.transcript import has_news, news
from rememo.sessions.turns import Turn
from rememo.store import schedule
from rememo.store.state import audit, sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

SECONDS_IN_A_HOOK = 0.7
_SECONDS_FOR_OTHERS = 0.2  # for all their transcripts together, at a session's start
_MOST_RECOVERED = 5


def read(workspace: Workspace, session: Session, seconds: float | None = None) -> None:
    """Records what is new in the transcript, and leaves to the worker what needs more time."""
    if not session.transcript:
        return
    recorder = Recorder(workspace, session.host, session.id, Path(session.directory))
    hold = partial(file_edits.after_recording, workspace, Actor(session.host, "agent", session.id))
    if not recorder.follow(hosts.reader(session.host), Path(session.transcript), seconds, hold):
        schedule.request_for(workspace, "capture", session)
    if kinds := ", ".join(sorted(recorder.redacted)):
        audit.record(workspace.state, workspace.project.id, workspace.actor, "redact", detail=kinds)


def read_in_hook(workspace: Workspace, session: Session, moment: Moment) -> None:
    """Reads the transcript at a turn's end, a compaction or the session's end."""
    if moment == "turn_end" and session.transcript:
        offset = _position(workspace, session).get("offset", 0)
        hosts.reader(session.host).wait_for_turn(Path(session.transcript), offset)
    # A session may end without ever having had a transcript.
    if moment != "end" or is_behind(workspace, session):
        read(workspace, session, SECONDS_IN_A_HOOK)


def turns_so_far(workspace: Workspace, session: Session) -> list[Turn]:
    """The session's turns up to now. Where its words are not stored, they are only read."""
    if not (workspace.mode == "on" and workspace.settings.flag("conversations.enabled")):
        reader, path = hosts.reader(session.host), Path(session.transcript)
        return turns.divide(news(reader, path, {}) if session.transcript else ())
    if is_behind(workspace, session):
        read(workspace, session, SECONDS_IN_A_HOOK)
    conversation = workspace.conversation(session.host, session.id)
    return turns.divide(conversation.entries() if conversation else ())


def is_behind(workspace: Workspace, session: Session) -> bool:
    """Whether the transcript holds anything that has not been recorded."""
    path, position = Path(session.transcript), _position(workspace, session)
    return bool(session.transcript) and has_news(hosts.reader(session.host), path, position)


def _position(workspace: Workspace, session: Session) -> Json:
    conversation = workspace.conversation(session.host, session.id)
    return conversation.position if conversation else {}


def recover(workspace: Workspace, current: Session) -> None:
    """Checkpoint the sessions here that were killed, or are still working, in mid-turn."""
    since = clock.days_ago(workspace.settings.number("checkpoint.recent_days"))
    stop = time.monotonic() + _SECONDS_FOR_OTHERS
    for other in sessions.recent(workspace.state, workspace.project.id, since)[:_MOST_RECOVERED]:
        is_here = Path(other.directory).is_relative_to(workspace.worktree)
        if other[:2] == current[:2] or not is_here or other.ended:
            continue
        try:
            if not is_behind(workspace, other):
                continue
            if (seconds := stop - time.monotonic()) <= 0:
                schedule.request_for(workspace, "capture", other)
                continue
            read(workspace, other, seconds)
            if workspace.settings.flag("checkpoint.turn_end"):
                checkpoint.save(workspace, other, late=True)
        except (OSError, BadInput, BrokenFile) as error:  # The other sessions are still read.
            error_log.record(workspace.home, f"{other.host} recovery", other.id, str(error))
