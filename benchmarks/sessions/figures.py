"""Holds what one session was given against its label."""

import re

from rememo.core.format import blocks
from rememo.core.text import one_line

LONGEST_OBJECTIVE, LONGEST_HANDOFF, LONGEST_OPENING = 600, 6500, 2500
LONGEST_RECALL = 1500
# For each kind of hook: the label's list of what memory should bring, and the two figures.
RECALL = {
    "prompt": ("helps", "prompts that were helped", "other prompts left alone"),
    "error": ("errors", "known errors that were helped", "other errors left alone"),
}


def judged(results, label, labels):
    """Yields (figure, whether it holds, what was looked for)."""
    handoff, checkpoint = results[-2]["context"], results[-1]["checkpoint"]
    for rule in label["rules"]:
        yield "rules in the handoff", _folded(rule) in _folded(handoff), rule
    for finding in label["findings"]:
        yield "findings in the handoff", _has(handoff, finding), finding
    objective = _section(checkpoint, "Objective")
    is_named = all(_has(objective, pattern) for pattern in label["about"])
    yield "objective", is_named and len(objective) <= LONGEST_OBJECTIVE, objective
    yield "short handoffs", len(handoff) <= LONGEST_HANDOFF, len(handoff)
    if label["open"]:
        yield "open work", _has(handoff, label["open"]), label["open"]
    else:
        claimed = _section(checkpoint, "Unfinished") + _section(checkpoint, "Next action")
        yield "finished stays finished", not claimed, claimed
    first = next((result for result in results if "prompt" in result), results[0])
    opening = "".join(result["context"] for result in results[: results.index(first) + 1])
    if earlier := labels.get(label.get("continues")):
        for rule in earlier["rules"]:
            yield "continued work", _folded(rule) in _folded(opening), rule
        for finding in earlier["findings"]:
            yield "continued work", _has(opening, finding), finding
    elif label.get("continues") is False:
        yield "short openings", len(opening) <= LONGEST_OPENING, len(opening)
    is_handoff = earlier and len(first["context"]) > LONGEST_RECALL
    yield from _recall(results, label, first if is_handoff else None)


def _recall(results, label, handoff):
    """A need is met by anything that the session had been told by then."""
    told = ""
    for result in results:
        told += result["context"]
        for field, (name, helped, left_alone) in RECALL.items():
            if said := result.get(field):
                needs = [n["must"] for n in label[name] if _folded(n[field]) in _folded(said)]
                yield from ((helped, _has(told, need), said) for need in needs)
                if not needs and result is not handoff:
                    yield left_alone, not result["context"], said


def _section(checkpoint, heading):
    sections = f"\n{blocks.without_markers(checkpoint)}".split("\n## ")
    return "\n".join(s.partition("\n")[2].strip() for s in sections if s.startswith(heading))


def _has(text, pattern):
    return bool(re.search(pattern, text, re.I))


def _folded(text):
    return one_line(text).lower()
