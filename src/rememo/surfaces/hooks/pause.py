"""Keeps track of whether a session is paused, and tells its user.

A session is paused by REMEMO_MODE, by the setting `mode`, or by typing `rememo off` as a prompt.
"""

from contextlib import closing

from rememo.core import frame
from rememo.core.config.settings import MODE_VARIABLE, mode_from_environment
from rememo.core.database import Database
from rememo.core.events import Event
from rememo.core.format.json_values import Json
from rememo.core.home import Home
from rememo.hosts.base import Host
from rememo.store.state import conversations, pauses
from rememo.store.state.pauses import Pause
from rememo.store.state.schema import open_state

_PATIENCE = 3.0  # seconds to wait for the state
_EFFECTS = {
    "off": "nothing is stored or recalled",
    "read-only": "nothing is stored",
    "on": "what was said meanwhile stays out, unless the agent now rewords it",
}


def heed(state: Database, host: Host, event: Event, configured: str) -> str:
    """Note the session's mode, and return its switch. `configured` is the settings file's mode."""
    known = pauses.find(state, host.name, event.session) or Pause(host.name, event.session)
    pause = _switched(_inherited(state, known, event), host, event)
    is_paused = (pause.switch or configured) != "on"
    if not event.agent and (is_paused or pause.position is not None):
        from rememo.sessions.pauses import end, record_paused_event

        transcript = event.transcript or pause.transcript
        pause = pause._replace(transcript=transcript, directory=pause.directory or event.directory)
        (record_paused_event if is_paused else end)(state, pause, event)
    elif pause != known:
        pauses.save(state, pause)
    return pause.switch


def stays_off(host: Host, event: Event) -> bool:
    """`heed`, under REMEMO_MODE=off: no project is opened unless the session overrules that."""
    with closing(open_state(Home().open(), _PATIENCE)) as state:
        known = pauses.find(state, host.name, event.session) or Pause(host.name, event.session)
        return _switched(known, host, event).switch == "off" and bool(heed(state, host, event, ""))


def with_notice(
    reply: Json | None, host: Host, event: Event, mode: str, *, is_switched: bool
) -> Json | None:
    """The reply, which shows the user at each start and prompt that this session is paused."""
    is_typed, is_paused = bool(typed_mode(event)), is_switched and mode != "on"
    if not (is_typed or (is_paused and event.moment in ("start", "prompt"))):
        return reply
    news = f"Memory is {mode} in this session: {_EFFECTS[mode]}."
    if is_typed and "prompt" in host.brief_moments:  # Not every host shows a hook's message.
        told = f"rememo has done what the user typed. Run nothing, and tell them: {news}"
        reply = host.reply(event, frame.wrap([told]))
    return (reply or {}) | host.notice(f"rememo: {news}{' `rememo on` ends that.' * is_paused}")


def typed_mode(event: Event) -> str:
    """The mode that the prompt's first line asks for, if it does."""
    if event.moment != "prompt" or "rememo " not in event.text.lower():
        return ""
    from rememo.sessions.pauses import switch_in

    return switch_in(event.text)


def _inherited(state: Database, pause: Pause, event: Event) -> Pause:
    """A typed pause goes on in the session that a `/clear` or a fork makes of the paused one."""
    is_known = pause != Pause(pause.host, pause.session)
    if is_known or event.agent or event.moment not in ("start", "prompt"):
        return pause
    if not pauses.was_ever_typed(state, pause.host):
        return pause
    if event.source in ("clear", "new"):
        if not (cleared := pauses.just_cleared(state, pause.host, event.directory)):
            return pause
        pauses.save(state, cleared._replace(open_until=0))
        switch = cleared.switch
    elif recorded := conversations.position_of(state, pause.host, pause.session):
        switch = recorded.get("switch", "")
    else:
        from rememo.sessions.pauses import switch_of_fork

        switch = switch_of_fork(state, pause.host, event.transcript)
    return pause if switch in ("", "on") else pause._replace(switch=switch, origin="prompt")


def _switched(pause: Pause, host: Host, event: Event) -> Pause:
    """A typed pause lasts until `rememo on`. Otherwise, each launch of the host decides anew."""
    if typed := typed_mode(event):
        return pause._replace(switch="" if typed == "on" else typed, origin="prompt")
    is_launch = event.moment == "start" and event.source != "compact"
    is_typed_pause = pause.origin == "prompt" and bool(pause.switch)
    if is_typed_pause or (pause.origin != "variable" and not is_launch):
        return pause
    switch = mode_from_environment()
    own = _in_terminal(host, event) if is_launch and host.server_argument else None
    if own is None or own == switch:
        return pause._replace(switch=switch, origin="variable")
    return pause._replace(switch=own, origin="terminal")


def _in_terminal(host: Host, event: Event) -> str | None:
    """The strictest REMEMO_MODE of the terminals that may be the session's. None with none."""
    from rememo.hosts import terminals

    values = {v.strip().lower() for v in terminals.values_of(MODE_VARIABLE, host, event.directory)}
    return next((m for m in ("off", "read-only", "on") if m in values), "") if values else None
