"""Binds an event to its session's project, and routes it."""

from contextlib import closing

from rememo import background, refresh
from rememo.events import Actor, Event
from rememo.home import Home
from rememo.hosts.base import Host, Json
from rememo.recall.packing import Packed
from rememo.state import audit, sessions
from rememo.state.schema import open_state
from rememo.state.sessions import Session
from rememo.text import encodable
from rememo.workspace import Workspace

_PATIENCE = 1.0  # seconds to wait for a lock


def handle(host: Host, event: Event) -> Json | None:
    home = Home().open()
    with closing(open_state(home, _PATIENCE)) as state:
        bound = sessions.find(state, host.name, event.session)
        directory = bound.directory if bound else event.directory
        actor = Actor(host.name, "agent", event.session)
        with closing(Workspace(directory, actor, home=home, patience=_PATIENCE)) as workspace:
            if workspace.mode == "off":
                return None
            context = refresh.healing(workspace, lambda: _respond(workspace, event))
            background.start_worker(workspace)
    return host.reply(event, context) if context else None


def _respond(workspace: Workspace, event: Event) -> str:
    session = Session(
        workspace.actor.agent,
        event.session,
        str(workspace.directory),
        workspace.project.id,
        event.transcript if workspace.mode == "on" and event.moment != "subagent" else "",
    )
    session = sessions.see(workspace.state, session, ended=event.moment == "end")
    if event.moment == "prompt":
        from rememo.hooks.prompt import on_prompt

        packed = on_prompt(workspace, session, encodable(event.text))
    else:
        from rememo.hooks.lifecycle import on_event

        packed = on_event(workspace, session, event)
    if packed.text:
        _record(workspace, session, event, packed)
    return packed.text


def _record(workspace: Workspace, session: Session, event: Event, packed: Packed) -> None:
    reasons = [f"{verdict.key}: {verdict.reason}" for verdict in packed.verdicts if verdict.sent]
    with workspace.state.transaction():
        if event.moment != "subagent":  # It has a context window of its own.
            sessions.mark_sent(workspace.state, session, packed.delivered)
        audit.record(
            workspace.state,
            workspace.project.id,
            workspace.actor,
            "recall" if event.moment == "prompt" else "brief",
            key=" ".join(packed.keys),
            detail="\n".join(reasons) or event.source or event.moment,
            text=packed.text,
        )
