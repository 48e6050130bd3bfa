"""What a session was about, from where its work went and what it was called."""

from collections.abc import Sequence

from rememo.core.format import exchange
from rememo.core.format.checkpoint import ANSWERED, DELIVERED, FOLLOWED
from rememo.core.format.exchange import AGENT, Utterance
from rememo.core.text import COLONS, headline, one_line

ROOM = 570  # characters for all lines
_FIRST_ROOM, _OTHER_ROOM = 260, 170
_GREETING = 12  # bytes; "hi" and "continue" name no work


def aims(
    title: str, said: Sequence[Utterance], work: Sequence[int], made: Sequence[str]
) -> tuple[str, ...]:
    """The lines of a checkpoint's objective, of which the first makes sense alone.

    `work` has the number of edits that each message led to, and `made` the commits and pull
    requests.
    """
    requests = [at for at, message in enumerate(said) if message.speaker != AGENT]
    if not requests:
        return ()
    first = next((at for at in requests if not _is_greeting(said[at].text)), requests[0])
    busiest = max(requests, key=lambda at: work[at])
    # A "yes" stands for the last request that said something.
    telling = (at for at in reversed(requests) if not exchange.is_short(said[at].text))
    asked = next((at for at in telling if at <= busiest), first)
    lines = [headline(title, _OTHER_ROOM)] if title else []
    lines.append(_opening(said[first], _FIRST_ROOM))
    if subjects := [subject for line in made if (subject := _subject(line))]:
        lines.append(f"{DELIVERED}{headline('; '.join(dict.fromkeys(subjects)), _OTHER_ROOM)}")
    if asked != first and work[busiest] > work[first]:
        lines.append(f"{FOLLOWED}{_opening(said[asked], _OTHER_ROOM)}")
    main = busiest if work[busiest] else first
    if answer := _answer_to(said, main):
        lines.append(f"{ANSWERED}{_opening(answer, _OTHER_ROOM)}")
    return _within_room(lines)


def _is_greeting(text: str) -> bool:
    return len(text.encode()) <= _GREETING and not text.startswith("/")


def _opening(message: Utterance, room: int) -> str:
    return headline(one_line(exchange.abridged(message.text, room, message.speaker)), room + 60)


def _subject(made: str) -> str:
    """The subject of a line in `made`; empty for a merge, which delivers nothing new."""
    subject = "".join(made.removeprefix("pull ").split(" ", 2)[2:])
    return "" if subject.startswith("Merge ") else subject


def _answer_to(said: Sequence[Utterance], request: int) -> Utterance | None:
    """The first answer after the request that is more than a few words or a lead-in."""
    answers = (m for m in said[request:] if m.speaker == AGENT and not m.text.endswith(COLONS))
    return next((answer for answer in answers if not exchange.is_short(answer.text)), None)


def _within_room(lines: list[str]) -> tuple[str, ...]:
    kept, room = [], ROOM
    for line in lines:
        if len(line) + 3 <= room:
            kept.append(line)
            room -= len(line) + 3
    return tuple(kept)
