"""The handoff: earlier work in full, as far as the room goes."""

from collections.abc import Callable

from rememo.core.format import exchange
from rememo.core.format.checkpoint import CLOSED, Checkpoint
from rememo.core.format.exchange import USER
from rememo.core.text import one_line
from rememo.recall.brief import changes
from rememo.recall.brief.compaction import Summary
from rememo.recall.brief.draft import EARLIER, LOST, OWN, Draft
from rememo.recall.brief.sections import add_linked
from rememo.recall.brief.still_open import unsettled, worked_on
from rememo.recall.brief.work import SavedWork, Work, handoff_token

# Shares of the budget: for a handoff, and beside a summary for all of it but the user's words.
_SHARE, _SHARE_BESIDE_A_SUMMARY = 0.69, 0.12
_TYPED = 500  # characters of a message that count as typed; a longer one is mostly pasted
_LEAST_ROOM = 400  # characters for a session before the last
_MOST_FILES, _MOST_MADE, _MOST_CHECKS, _MOST_CLOSED, _MOST_OPEN = 12, 4, 4, 6, 12
_FILES_ROOM = 320  # characters
_HEADING_ROOM = 35  # characters for the exchange's heading and its count of what was left out
_LEADING = "## A model's handoff, which covers the whole session"
_OLDER = "## A model's handoff, from before the last turns above"
# The sections of a summarizer's handoff that a further turn outdates.
_SOON_OUTDATED = ("Unfinished work", "Next action")

Part = Callable[[Checkpoint], Checkpoint]  # takes a part of a checkpoint


def add(
    draft: Draft, work: Work, *, is_own: bool = False, summary: str = "", select: Part | None = None
) -> None:
    """Hands the work over, its last session first, less what a host's `summary` has kept."""
    if not work:
        return
    parts = [_earlier(saved, work[:n]) if n else saved.content for n, saved in enumerate(work)]
    parts = list(map(select, parts)) if select else parts
    room = int(draft.budget * _SHARE)
    if summary:
        parts = list(map(Summary(summary).lost_from, parts))
        room = min(room, sum(map(_typed, parts)) + int(draft.budget * _SHARE_BESIDE_A_SUMMARY))
    share = 8 if is_own else 4  # The sessions before may claim one such part of the room.
    kept_free = max(draft.room(EARLIER) - room, 0)
    for place, (saved, part) in enumerate(zip(work, parts, strict=True)):
        heading = (LOST if summary else OWN) if is_own and not place else EARLIER
        room = draft.room(EARLIER) - kept_free
        room -= min(sum(_typed(p) + _LEAST_ROOM for p in parts[place + 1 :]), room // share)
        if place and room < _LEAST_ROOM:
            break
        add_session(draft, heading, saved, part, room, is_last=not place)
    add_linked(draft, work[0].key)


def add_session(
    draft: Draft, heading: str, saved: SavedWork, part: Checkpoint, room: int, *, is_last: bool
) -> None:
    """Adds that part of the checkpoint. The last session's comes with what has changed since."""
    moved = changes.moved_since(draft.workspace, saved) if is_last else ""
    tail = f"Since this checkpoint: {moved}" if moved else ""
    label, part = saved.label, saved.checked(part)
    room = min(room, draft.room(heading)) - len(label) - len(tail)
    title = "Checkpoint" if is_last else "Before that"
    is_current = bool(part.handoff) and saved.has_current_handoff
    while room > 0:  # Text that is not ASCII reaches the hosts' cap in bytes first.
        text = f"{_full(part, room, handoff_is_current=is_current)}\n{tail}".strip()
        text = text and draft.workspace.redact(f"{title}\n{text}")
        if not text or draft.add(heading, saved.key, label, text, handoff_token(saved.key)):
            draft.delivered += saved.answers_in(f"{text}\n")
            return
        room = room * 4 // 5
    draft.left_out.append(saved.key)


def _typed(checkpoint: Checkpoint) -> int:
    """The room that the user's words need."""
    return sum(
        min(len(m.text), _TYPED) + len(m.speaker) for m in checkpoint.exchange if m.role == USER
    )


def _earlier(saved: SavedWork, later: Work) -> Checkpoint:
    """What the later sessions have not overtaken."""
    left = unsettled(worked_on(saved.content, later), [other.content for other in later])
    return left._replace(files={}, more_files=0, repository=(), is_working=False)


def _full(checkpoint: Checkpoint, room: int, *, handoff_is_current: bool) -> str:
    """The checkpoint in `room` characters: what a person added, then the evidence and the handoff.

    A summarizer's handoff comes before the evidence only if it is current.
    """
    focus = checkpoint.focus and f"## Focus\n{exchange.abridged(checkpoint.focus, room // 4)}"
    share = room // 3 if checkpoint.exchange else room - len(focus)
    parts = [focus, exchange.abridged(checkpoint.remarks, share)]
    room -= sum(map(len, parts))
    sections = sections_of(checkpoint.handoff)
    if handoff_is_current:
        handoff = _handoff(sections, _LEADING, room * 3 // 4)
        parts += [handoff, _evidence(checkpoint._replace(aims=()), room - len(handoff))]
    else:
        lasting = {name: lines for name, lines in sections.items() if name not in _SOON_OUTDATED}
        handoff = _handoff(lasting, _OLDER, room // 3)
        parts += [_evidence(checkpoint, room - len(handoff)), handoff]
    return "\n".join(filter(None, parts))


def _evidence(checkpoint: Checkpoint, room: int) -> str:
    """What the transcript showed: short lists, and as much of the exchange as then fits."""
    said = checkpoint.exchange
    brief = _with_short_lists(checkpoint)
    if said and said[0].speaker == USER and one_line(said[0].text) in brief.aims:
        said = said[1:]  # The objective has just said it.
    kept = exchange.fitted(said, room - len(_compact(brief)) - _HEADING_ROOM)
    flat = tuple(message._replace(text=one_line(message.text)) for message in kept)
    more = checkpoint.more_messages + len(said) - len(kept)
    return _compact(brief._replace(exchange=flat, more_messages=more))


def _compact(checkpoint: Checkpoint) -> str:
    return checkpoint.render().replace("\n\n", "\n")


def _with_short_lists(checkpoint: Checkpoint) -> Checkpoint:
    """A copy with no exchange, and the most telling of each list. Closed steps need open ones."""
    busiest = sorted(checkpoint.files, key=checkpoint.files.__getitem__)[-_MOST_FILES:]
    while busiest[1:] and sum(map(len, busiest)) > _FILES_ROOM:
        del busiest[0]
    current = [check for check in checkpoint.checks if check.status or not check.is_stale]
    telling = sorted(current or checkpoint.checks[-2:], key=lambda check: check.is_open)
    open_steps = [step for step in checkpoint.steps if not step.startswith(CLOSED)]
    closed = [step for step in checkpoint.steps if step.startswith(CLOSED) and open_steps]
    return checkpoint._replace(
        aims=checkpoint.aims[:1],
        exchange=(),
        more_messages=0,
        files={path: 1 for path in checkpoint.files if path in busiest},
        more_files=checkpoint.more_files + len(checkpoint.files) - len(busiest),
        made=checkpoint.made[-_MOST_MADE:],
        checks=tuple(c for c in checkpoint.checks if c in telling[-_MOST_CHECKS:]),
        steps=(*closed[-_MOST_CLOSED:], *open_steps[:_MOST_OPEN]),
    )


def sections_of(handoff: str) -> dict[str, list[str]]:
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
