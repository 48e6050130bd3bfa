"""Recognises entries made while memory was off or read-only, so that none is ever stored.

A paused session's hooks read its transcript, and keep only a mark of each entry. The marks hold
wherever the entries turn up later: when the session is resumed, imported or forked.
"""

from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from rememo import hosts
from rememo.core.database import Database
from rememo.core.entries import Entry
from rememo.core.events import Event
from rememo.core.format.json_values import Json
from rememo.core.text import digest, one_line
from rememo.errors import RememoError
from rememo.hosts.transcripts import speech
from rememo.sessions.transcript import bookmark, news
from rememo.store.state import conversations, pauses
from rememo.store.state.pauses import Pause

_SHORTEST_ID = 8  # characters; shorter ids are numbers, which every conversation repeats


def record_paused_event(state: Database, pause: Pause, event: Event) -> None:
    """Record an event of a session that is paused, or that it pauses."""
    is_over = event.moment in ("turn_end", "end")
    pause = pause._replace(is_in_turn=not is_over)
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
    _mark(state, pause, entries)
    pauses.save(state, pause._replace(position=position))


def end(state: Database, pause: Pause, event: Event) -> None:
    """Record an event at which memory is on again."""
    entries = _read_news(pause)[0]
    if pause.is_in_turn:
        entries = entries[: _place_of_prompt(entries, event)]
    else:  # A host may write a turn's last answer after it has reported the turn's end.
        entries = list(takewhile(lambda entry: entry.kind != "user", entries))
    _mark(state, pause, entries)
    pauses.save(state, pause._replace(position=None))


class Paused:
    """Tells which of one session's entries were made in a pause."""

    def __init__(self, state: Database, host: str, session: str) -> None:
        self._state, self._identity = state, (host, session)
        self._marks = 0

    def catch_up(self, *, may_be_fork: bool) -> bool:
        """Mark what paused sessions have said since their last hook. True if any mark is new."""
        others = pauses.latest(self._state, self._identity[0]) if may_be_fork else []
        for pause in filter(None, [pauses.find(self._state, *self._identity), *others]):
            _mark(self._state, pause, _read_news(pause)[0])
        known, self._marks = self._marks, pauses.count_marks(self._state)
        return self._marks != known

    def holds(self, entry: Entry) -> bool:
        marks = _marks_of(entry, *self._identity) if self._marks else []
        return bool(marks) and pauses.has_mark(self._state, marks)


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


def _mark(state: Database, pause: Pause, entries: list[Entry]) -> None:
    pauses.add_marks(state, (mark for entry in entries for mark in _marks_of(entry, *pause[:2])))


def _marks_of(entry: Entry, host: str, session: str) -> list[str]:
    """Two digests: one finds the entry in its own session, the other a fork's copy of it."""
    if entry.kind == "anchor":
        return []
    unique = entry.id if len(entry.id) >= _SHORTEST_ID else f"{entry.id} {entry.time}"
    own = [digest(f"{host} {session} {entry.id}")] if entry.id else []
    return [*own, digest(f"{unique} {entry.text}")]
