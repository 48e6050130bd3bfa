"""Recognises entries made while memory was off or read-only, so that none is ever stored.

A paused session's hooks read its transcript, and keep only a mark of each entry. The marks hold
wherever the entries turn up later: when the session is resumed, imported or forked.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from rememo import hosts
from rememo.core.config.options import MODES
from rememo.core.database import Database
from rememo.core.entries import Entry
from rememo.core.events import Event
from rememo.core.format.json_values import Json
from rememo.core.text import digest, one_line
from rememo.errors import RememoError
from rememo.hosts.transcripts import speech
from rememo.sessions import file_edits
from rememo.sessions.transcript import bookmark, news
from rememo.store.state import conversations, pauses
from rememo.store.state.pauses import Pause

_SHORTEST_ID = 8  # characters; shorter ids are numbers, which every conversation repeats
_OPEN_WHILE_IDLE = 24 * 3600  # seconds
_SECONDS_FOR_A_FORK = 0.7


def switch_in(prompt: str) -> str:
    """The mode that the prompt's first line asks for, if it does."""
    words = speech.typed(prompt).partition("\n")[0].lower().strip(" \r`'\".!/").split()
    return next((mode for mode in MODES if words == ["rememo", mode]), "")


def switch_of_fork(state: Database, host: str, transcript: str) -> str:
    """The typed mode in which a fork's copy ends. A long transcript is left to the recorder."""
    stop, mode = time.monotonic() + _SECONDS_FOR_A_FORK, ""
    parents = [p for p in pauses.latest(state, host) if p.origin == "prompt" and p.switch]
    for parent in parents:
        _mark(state, parent, _read_news(parent)[0])
    with suppress(RememoError, OSError):
        for entry in news(hosts.reader(host), Path(transcript), {}) if transcript else ():
            if time.monotonic() > stop:
                return ""
            if entry.kind == "user":  # After a `/clear`, the switch is not in the transcript.
                inherited = (p.switch for p in parents if _was_said_in(state, p, entry))
                mode = switch_in(entry.text) or mode or next(inherited, "")
    return mode


def record_paused_event(state: Database, pause: Pause, event: Event) -> None:
    """Record an event of a session that is paused, or that it pauses."""
    is_over = event.moment in ("turn_end", "end")
    pause = pause._replace(is_in_turn=True, open_until=time.time() + _stays_open(pause, event))
    is_new = pause.position is None
    if is_new:
        recorded = conversations.position_of(state, pause.host, pause.session)
        pause = pause._replace(position=bookmark(recorded))
    pauses.save(state, pause)  # First, since a hook that is killed must leave the session paused.
    if is_new and event.moment in ("start", "prompt"):  # What came before was not paused.
        entries, position = _read_news(pause)
        entries = entries[_place_of_prompt(entries, event) :]
    elif is_over:
        entries, position = _read_news(pause)
    else:
        return
    _withhold(state, pause._replace(is_in_turn=not is_over), entries, position)


def end(state: Database, pause: Pause, event: Event) -> None:
    """Record an event at which memory is on again."""
    entries = _read_news(pause)[0]
    if pause.is_in_turn:
        entries = entries[: _place_of_prompt(entries, event)]
    else:  # A host may write a turn's last answer after it has reported the turn's end.
        entries = list(takewhile(lambda entry: entry.kind != "user", entries))
    _withhold(state, pause, entries, None)


class Paused:
    """Tells which of one session's entries were made in a pause."""

    def __init__(self, state: Database, host: str, session: str) -> None:
        self._state, self._identity = state, (host, session)
        self._marks = 0
        self._is_known_to_hooks = False

    def catch_up(self, *, may_be_fork: bool) -> bool:
        """Mark what paused sessions have said since their last hook. True if any mark is new."""
        own = pauses.find(self._state, *self._identity)
        self._is_known_to_hooks = own is not None
        others = pauses.latest(self._state, self._identity[0]) if may_be_fork else []
        for pause in filter(None, [own, *others]):
            _mark(self._state, pause, _read_news(pause)[0])
        known, self._marks = self._marks, pauses.count_marks(self._state)
        return self._marks != known

    def holds(self, entry: Entry, position: Json) -> bool:
        """A typed pause that no hook saw, as on another machine, is followed in `position`."""
        if entry.kind == "user" and (mode := switch_in(entry.text)):
            position["switch"] = mode
        if position.get("switch", "on") != "on" and not self._is_known_to_hooks:
            return entry.kind != "anchor"
        marks = _marks_of(entry, *self._identity) if self._marks else []
        return bool(marks) and pauses.has_mark(self._state, marks)

    def said_openly(self) -> Iterator[str]:
        """The texts that are stored of the session."""
        query = """SELECT text FROM entries WHERE text != '' AND conversation IN
                   (SELECT id FROM conversations WHERE host = ? AND session = ?)"""
        yield from self._state.column(query, self._identity)


def _stays_open(pause: Pause, event: Event) -> float:
    """A shared server reports a `/clear` only with the next prompt, however late that comes."""
    if (host := hosts.get(pause.host)).server_argument:
        from rememo.hosts import terminals

        if event.moment != "end" or terminals.is_open_in(host, pause.directory):
            return float("inf")
    return pauses.OPEN_AFTER_END if event.moment == "end" else _OPEN_WHILE_IDLE


def _read_news(pause: Pause) -> tuple[list[Entry], Json | None]:
    """The entries that the paused session has gained, and the position after them."""
    if pause.position is None or not pause.transcript:
        return [], pause.position
    entries, position = list[Entry](), bookmark(pause.position)
    with suppress(RememoError, OSError):  # Then the recorder cannot read it either.
        for entry in news(hosts.reader(pause.host), Path(pause.transcript), position):
            entries.append(entry._replace(detail=""))
    return entries, bookmark(position)


def _place_of_prompt(entries: list[Entry], event: Event) -> int:
    """Where the prompt that fired the event is, if the host has written it already; or the end."""
    said = [place for place, entry in enumerate(entries) if entry.kind in ("user", "assistant")]
    prompt = one_line(speech.typed(event.text)) if event.moment == "prompt" else None
    return said[-1] if said and one_line(entries[said[-1]].text) == prompt else len(entries)


def _withhold(state: Database, pause: Pause, entries: list[Entry], position: Json | None) -> None:
    """Mark the entries, and move the pause on to the position after them."""
    _mark(state, pause, entries)
    pauses.save(state, pause._replace(position=position))
    file_edits.after_pause(pause.host, Path(pause.directory), entries)


def _mark(state: Database, pause: Pause, entries: list[Entry]) -> None:
    pauses.add_marks(state, (mark for entry in entries for mark in _marks_of(entry, *pause[:2])))


def _was_said_in(state: Database, pause: Pause, entry: Entry) -> bool:
    return pauses.has_mark(state, _marks_of(entry, pause.host, pause.session)[:1])


def _marks_of(entry: Entry, host: str, session: str) -> list[str]:
    """Two digests: one finds the entry in its own session, the other a fork's copy of it."""
    if entry.kind == "anchor":
        return []
    unique = entry.id if len(entry.id) >= _SHORTEST_ID else f"{entry.id} {entry.time}"
    own = [digest(f"{host} {session} {entry.id}")] if entry.id else []
    return [*own, digest(f"{unique} {entry.text}")]
