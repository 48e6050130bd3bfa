"""What a session was about: the work that is open, or else the largest."""

from collections.abc import Sequence
from typing import NamedTuple

from rememo.core.entries import Entry
from rememo.core.format import exchange
from rememo.core.format.checkpoint import ANSWERED, BEGAN, DELIVERED, FOLLOWED
from rememo.core.text import headline, one_line
from rememo.sessions.turns import Turn, closes_turn, entries_of, quote, said_in

_ROOM = 570  # characters for all lines
_FIRST_ROOM, _OTHER_ROOM = 260, 170
# A request was a chore if it got a short answer, and under this share of another's edits.
_FULL_ANSWER, _SMALL_SHARE = 600, 0.3


class _Request(NamedTuple):
    """A request, with its turn and those that only carried it on."""

    entry: Entry
    turns: list[Turn]

    @property
    def edits(self) -> int:
        return sum(turn.files.total() for turn in self.turns)

    @property
    def answers(self) -> list[Entry]:
        return [e for e in said_in(self.turns) if closes_turn(e) and not exchange.is_short(e.text)]


def aims(turns: Sequence[Turn], made: Sequence[str], *, is_open: bool) -> tuple[str, ...]:
    """The lines of a checkpoint's objective, of which the first makes sense alone.

    `made` has the commits and pull requests. `is_open` says that the latest work is unfinished.
    """
    if not (tasks := _tasks_in(turns)):
        return ()
    unfinished = [request for task in tasks for request in task if request.edits and is_open][-1:]
    task = max(tasks, key=lambda task: (any(r in unfinished for r in task), _edits(task)))
    busiest = max(task, key=lambda request: request.edits)
    opening = next((request for request in task if not _is_chore(request, busiest)), task[0])
    main = unfinished[0] if unfinished else opening
    title = [headline(e.text, _OTHER_ROOM) for e in entries_of(turns) if e.kind == "title"][-1:]
    lines = [_opening(main.entry, _FIRST_ROOM), *title]
    if opening is not main:
        lines.append(BEGAN + _opening(opening.entry, _OTHER_ROOM))
    if subjects := "; ".join(dict.fromkeys(filter(None, map(_subject, made)))):
        lines.append(DELIVERED + headline(subjects, _OTHER_ROOM))
    if busiest.edits > max(main.edits, opening.edits):
        lines.append(FOLLOWED + _opening(busiest.entry, _OTHER_ROOM))
    answers = (busiest if busiest.edits else main).answers
    return _within_room([*lines, *(ANSWERED + _opening(a, _OTHER_ROOM) for a in answers[:1])])


def _tasks_in(turns: Sequence[Turn]) -> list[list[_Request]]:
    """The requests, grouped. Each follows up on the one before, until the work is committed."""
    tasks: list[list[_Request]] = []
    is_committed = True
    for turn in turns:
        if tasks and not turn.names_work:
            tasks[-1][-1].turns.append(turn)
        elif request := turn.request:
            tasks += [[]] if is_committed else []
            tasks[-1].append(_Request(request, [turn]))
            is_committed = False
        is_committed |= bool(turn.made)
    return tasks


def _edits(task: list[_Request]) -> int:
    return sum(request.edits for request in task)


def _is_chore(request: _Request, busiest: _Request) -> bool:
    is_brief = all(len(answer.text) < _FULL_ANSWER for answer in request.answers)
    return is_brief and request.edits < _SMALL_SHARE * busiest.edits


def _opening(message: Entry, room: int) -> str:
    speaker, text = quote(message)
    return headline(one_line(exchange.abridged(text, room, speaker)), room + 60)


def _subject(made: str) -> str:
    """The subject of a commit, or the title of a pull request."""
    return "".join(made.removeprefix("pull ").split(" ", 2)[2:])


def _within_room(lines: list[str]) -> tuple[str, ...]:
    kept, room = [], _ROOM
    for line in lines:
        if len(line) + 3 <= room:
            kept.append(line)
            room -= len(line) + 3
    return tuple(kept)
