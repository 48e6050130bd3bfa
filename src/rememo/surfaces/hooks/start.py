"""The start of a session or a subagent, its first prompts, and a new context window."""

import mmap
from contextlib import suppress

from rememo.core import error_log, frame
from rememo.core.environment import variables
from rememo.core.events import Event
from rememo.core.format.json_values import Json
from rememo.core.text import encodable
from rememo.errors import RememoError
from rememo.hosts.base import Host
from rememo.hosts.transcripts.speech import typed
from rememo.recall.brief import compaction
from rememo.recall.brief.build import Brief
from rememo.recall.packer import Packed
from rememo.sessions import checkpoint, silence
from rememo.sessions import session as capture
from rememo.store import refresh, schedule
from rememo.store.contents import update_contents
from rememo.store.index import catalog
from rememo.store.state import sessions
from rememo.store.state.sessions import HANDOFF_DUE, Session, Window
from rememo.store.workspace import Workspace

_NEW = ("startup", "clear", "new")  # sources of a start that has no conversation behind it
_SUMMARIZED = "summary"  # the source of a brief that has waited for a compaction's summary
_FIRST_PROMPTS = 3  # with which a handoff can come


def on_start(
    workspace: Workspace, session: Session, host: Host, event: Event, memo: Json
) -> Packed:
    """The brief, after saving what earlier hooks missed.

    A `fork` or an `attach` gets the rules anew, and is not sent again what it had recalled.
    """
    source = event.source
    is_kept = source == _SUMMARIZED or (source == "resume" and _holds_our_text(event, session))
    was_instructed = Window(workspace.state, session).holds(compaction.INSTRUCTED)
    if source in ("startup", "resume", "clear", "compact") and not is_kept:
        Window(workspace.state, session).empty()
    if workspace.mode == "on":
        _catch_up(workspace, session, event)
        silence.tell_once(workspace, host)
    # A background agent has its brief in its first prompt.
    is_briefed = source == "startup" and variables().get("REMEMO_AGENT")
    if is_briefed or not workspace.settings.flag("brief.enabled"):
        return Packed()
    refresh.for_a_brief(workspace)
    update_contents(workspace)
    held = sessions.already_sent(workspace.state, session) if is_kept else ()
    brief = Brief(workspace, session, held=held)
    if source in _NEW or (source == "attach" and not _has_spoken(workspace, session)):
        packed = _for_new_session(brief, host, event)
        is_due = "prompt" in host.brief_moments and not brief.continues
        if is_due and catalog.checkpoints(workspace.index, limit=1):
            was_prompted = event.moment == "prompt" or bool(event.first_prompt)
            memo[HANDOFF_DUE] = _FIRST_PROMPTS - was_prompted
        _note_uptake(workspace, session, brief)
        return packed
    summary = compaction.still_held(workspace, session, is_fresh=source == "compact")
    if source == _SUMMARIZED:
        return brief.for_same_session(summary or "", compaction.only_answers)
    if source == "compact":
        memo.pop(HANDOFF_DUE, None)
        if was_instructed and not summary:  # Claude Code writes it only after this hook.
            memo["due"] = _SUMMARIZED
            return brief.for_same_session("", compaction.without_answers)
    return brief.for_same_session(None if is_kept else summary)


def on_first_prompts(workspace: Workspace, session: Session, event: Event, memo: Json) -> Packed:
    """The handoff, if this prompt takes up earlier work."""
    if not (prompt := typed(encodable(event.text))):
        return Packed()
    brief = Brief(workspace, session, held=sessions.already_sent(workspace.state, session))
    packed = brief.for_prompt(prompt, is_first=memo[HANDOFF_DUE] == _FIRST_PROMPTS)
    memo[HANDOFF_DUE] = 0 if brief.continues else memo[HANDOFF_DUE] - 1
    _note_uptake(workspace, session, brief)
    return packed


def on_subagent(workspace: Workspace) -> Packed:
    if not workspace.settings.flag("brief.enabled"):
        return Packed()
    refresh.for_a_brief(workspace)
    return Brief(workspace).for_subagent()


def _for_new_session(brief: Brief, host: Host, event: Event) -> Packed:
    is_start = event.moment == "start"
    topic, prompt = (event.text, event.first_prompt) if is_start else ("", event.text)
    if "prompt" not in host.brief_moments:
        return brief.on_request(encodable(topic))
    was_cleared = event.source == "clear"
    return brief.for_start(typed(encodable(prompt)), encodable(topic), was_cleared=was_cleared)


def _has_spoken(workspace: Workspace, session: Session) -> bool:
    """Whether it has a conversation behind it. OpenCode attaches to new and old sessions alike."""
    talk = workspace.conversation(session.host, session.id)
    return bool(talk and any(talk.entries()))


def _note_uptake(workspace: Workspace, session: Session, brief: Brief) -> None:
    if brief.continues:
        sessions.set_continues(workspace.state, session, brief.continues)


def _holds_our_text(event: Event, session: Session) -> bool:
    """Whether the transcript, from which a host rebuilds a resumed session, has a frame of ours."""
    with (
        suppress(OSError, ValueError),
        open(event.transcript or session.transcript, "rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
    ):
        return content.find(frame.WARNING.encode()) >= 0
    return False


def _catch_up(workspace: Workspace, session: Session, event: Event) -> None:
    """Saves this session's unread turns, and those of sessions that ended without a hook."""
    try:
        goes_on = event.source in ("compact", "resume", "attach", _SUMMARIZED)
        if is_behind := goes_on and capture.is_behind(workspace, session):
            capture.read(workspace, session, capture.SECONDS_IN_A_HOOK)
        trigger = "compaction" if event.source == "compact" else "turn_end" if is_behind else ""
        if trigger and workspace.settings.flag(f"checkpoint.{trigger}"):
            checkpoint.save(workspace, session)
        capture.recover(workspace, session)
    except (RememoError, OSError) as error:  # The brief needs no lock, so it still goes out.
        error_log.record(workspace.home, f"{session.host} {event.name}", session.id, str(error))
    schedule.after(workspace, session, "start")
