"""A checkpoint as a brief shows it: in full, as an earlier part of the same work, or as a line."""

from collections.abc import Sequence

from rememo.core import shell
from rememo.core.format import exchange
from rememo.core.format.checkpoint import BEGAN, CLOSED, DELIVERED, Checkpoint
from rememo.core.format.exchange import AGENT, SUBAGENT, Utterance
from rememo.core.language.compare import same_step
from rememo.core.text import headline, one_line, sentences

_MOST_FILES, _MOST_MADE, _MOST_CHECKS, _MOST_CLOSED, _MOST_OPEN = 12, 4, 4, 6, 12
_MOST_LEFT = 6  # unfinished items of an earlier session
_FILES_ROOM = 320  # characters
_SMALL = 1500  # characters; with less room beside the user's words, the lists give way
_ABOUT, _CONCLUDED = 130, 170  # characters of a session's line
_HEADING_ROOM = 35  # characters for the exchange's heading and its count of what was left out
_GREETING = 6  # bytes; a first sentence this short needs the second
_LEADING = "## A model's handoff, which covers the whole session"
_OLDER = "## A model's handoff, from before the last turns above"
_SUMMARY, _LEFT = "A model's summary", "Left unfinished"
# Sections of a summarizer's handoff: those that a further turn outdates; those that a line gives.
_SOON_OUTDATED = ("Unfinished work", "Next action")
_SUMMARIZED = {"Objective": "", "Decisions": "Decided: "}


def full(checkpoint: Checkpoint, room: int, *, handoff_is_current: bool) -> str:
    """The checkpoint in `room` characters: what a person added, then the evidence and the handoff.

    A summarizer's handoff comes before the evidence only if it is current.
    """
    focus = checkpoint.focus and f"## Focus\n{exchange.abridged(checkpoint.focus, room // 4)}"
    share = room // 3 if checkpoint.exchange else room - len(focus)
    parts = [focus, exchange.abridged(checkpoint.remarks, share)]
    room -= sum(map(len, parts))
    sections = _sections(checkpoint.handoff)
    if handoff_is_current:
        handoff = _handoff(sections, _LEADING, room * 3 // 4)
        parts += [handoff, _evidence(checkpoint._replace(aims=()), room - len(handoff))]
    else:
        lasting = {name: lines for name, lines in sections.items() if name not in _SOON_OUTDATED}
        handoff = _handoff(lasting, _OLDER, room // 3)
        parts += [_evidence(checkpoint, room - len(handoff)), handoff]
    return "\n".join(filter(None, parts))


def earlier(checkpoint: Checkpoint, later: Sequence[Checkpoint], room: int) -> list[str]:
    """Lines with the user's words, the outcome, and the work that no later session has taken on."""
    closing = [f"- {_SUMMARY}: {summary}"] if (summary := _summary(checkpoint)) else []
    closing += [f"- {_LEFT}: {item}" for item in _still_open(checkpoint, later)[:_MOST_LEFT]]
    concluded = None if summary else Utterance(AGENT, checkpoint.conclusion)
    said = [
        Utterance(AGENT, _opening(message.text, _CONCLUDED)) if message == concluded else message
        for message in checkpoint.exchange
        if message.role not in (AGENT, SUBAGENT) or message == concluded
    ]
    kept = exchange.fitted(said, max(room - sum(map(len, closing)), room // 2))
    lines = [f"- {speaker}: {one_line(text)}" for speaker, text in kept]
    if not (lines or summary):
        lines = [line(checkpoint._replace(steps=(), checks=()))]
    return [*lines, *closing]


def line(checkpoint: Checkpoint) -> str:
    """What a session was about and how it ended, without the instructions that were its own."""
    said = checkpoint.aims[0] if checkpoint.aims else checkpoint.focus or checkpoint.remarks
    first, *rest = sentences(said) or [""]
    about = " ".join([first, *rest[:1]]) if len(first.encode()) <= _GREETING else first
    delivered = [headline(aim, _ABOUT) for aim in checkpoint.aims if aim.startswith(DELIVERED)]
    left = [f"{_LEFT}: {headline(item, _ABOUT)}" for item in checkpoint.unfinished[:1]]
    if summary := _summary(checkpoint):
        outcome = f"{_SUMMARY}: {summary}"
    else:
        answer = _opening(checkpoint.conclusion, _CONCLUDED // (1 + len(delivered)))
        verb = "Last said" if left or checkpoint.is_mid_turn else "Concluded"
        outcome = answer and f"{verb}: {answer}"
    return " · ".join(filter(None, [headline(about, _ABOUT), *delivered, outcome, *left]))


def _summary(checkpoint: Checkpoint) -> str:
    """The first line of each main section of a summarizer's handoff. Empty if there is none."""
    sections = _sections(checkpoint.handoff)
    return " · ".join(
        lead + headline(sections[name][0].removeprefix("- "), _ABOUT)
        for name, lead in _SUMMARIZED.items()
        if name in sections
    )


def _opening(answer: str, room: int) -> str:
    return headline(exchange.abridged(answer, room, AGENT), 2 * room)


def _evidence(checkpoint: Checkpoint, room: int) -> str:
    """What the transcript showed: short lists, and as much of the exchange as then fits."""
    said = checkpoint.exchange
    typed = sum(len(message.text) for message in said if message.role == exchange.USER)
    brief = _with_short_lists(checkpoint, is_tight=room - typed < _SMALL)
    aims = [aim.removeprefix(BEGAN) for aim in brief.aims]
    if said and said[0].speaker == exchange.USER and one_line(said[0].text) in aims:
        said = said[1:]  # The objective has just said it.
    kept = exchange.fitted(said, room - len(_compact(brief)) - _HEADING_ROOM)
    flat = tuple(message._replace(text=one_line(message.text)) for message in kept)
    more = checkpoint.more_messages + len(said) - len(kept)
    return _compact(brief._replace(exchange=flat, more_messages=more))


def _compact(checkpoint: Checkpoint) -> str:
    return checkpoint.render().replace("\n\n", "\n")


def _with_short_lists(checkpoint: Checkpoint, *, is_tight: bool) -> Checkpoint:
    """A copy with no exchange, and the most telling of each list. Closed steps need open ones."""

    def most(count: int) -> int:
        return max(count // 3, 1) if is_tight else count

    busiest = sorted(checkpoint.files, key=checkpoint.files.__getitem__)[-most(_MOST_FILES) :]
    while busiest[1:] and sum(map(len, busiest)) > _FILES_ROOM:
        del busiest[0]
    current = [check for check in checkpoint.checks if check.status or not check.is_stale]
    telling = sorted(current or checkpoint.checks[-2:], key=lambda check: check.is_open)
    open_steps = [step for step in checkpoint.steps if not step.startswith(CLOSED)]
    closed = [step for step in checkpoint.steps if step.startswith(CLOSED) and open_steps]
    return checkpoint._replace(
        aims=checkpoint.main_aims,
        exchange=(),
        more_messages=0,
        files={path: 1 for path in checkpoint.files if path in busiest},
        more_files=checkpoint.more_files + len(checkpoint.files) - len(busiest),
        made=checkpoint.made[-most(_MOST_MADE) :],
        checks=tuple(c for c in checkpoint.checks if c in telling[-most(_MOST_CHECKS) :]),
        steps=(*closed[-most(_MOST_CLOSED) :], *open_steps[: most(_MOST_OPEN)]),
    )


def _sections(handoff: str) -> dict[str, list[str]]:
    """The lines of a summarizer's handoff, by heading."""
    parts = (part.strip().split("\n") for part in f"\n{handoff}".split("\n## "))
    return {name: lines for name, *lines in parts if lines}


def _handoff(sections: dict[str, list[str]], heading: str, room: int) -> str:
    """The whole lines that fit: the first of every section, then the second of each, and so on."""
    kept: dict[str, list[str]] = {name: [] for name in sections}
    room -= len(heading)
    for row in range(max(map(len, sections.values()), default=0)):
        for name, lines in sections.items():
            if len(kept[name]) == row < len(lines):
                cost = len(f"\n  {lines[row]}" if row else f"\n  ## {name}\n {lines[row]}")
                if cost <= room:
                    kept[name].append(lines[row])
                    room -= cost
    shown = [line for name, lines in kept.items() if lines for line in (f"## {name}", *lines)]
    if shown and (left_out := sum(len(sections[name]) - len(kept[name]) for name in sections)):
        shown.append(f"({left_out} more left out)")
    return "\n".join([heading, *shown]) if shown else ""


def _still_open(checkpoint: Checkpoint, later: Sequence[Checkpoint]) -> list[str]:
    """The unfinished work, less the steps and checks that a later session has taken up."""
    taken_on = {same_step(step[4:]) for other in later for step in other.steps}
    rerun = [check.command for other in later for check in other.checks]
    return checkpoint._replace(
        steps=tuple(step for step in checkpoint.steps if same_step(step[4:]) not in taken_on),
        checks=tuple(
            check
            for check in checkpoint.checks
            if not any(shell.settles(command, check.command) for command in rerun)
        ),
    ).unfinished
