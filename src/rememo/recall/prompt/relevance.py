"""The chance that a candidate is worth sending: a few signals, weighed by logistic regression.

Two kinds of evidence count although few words are shared: a line that answers a short prompt, and
the name of a file or function. `python -m benchmarks.fit` finds the weights in `weights.py`.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from rememo.recall.prompt.candidates import Candidate
from rememo.recall.prompt.overlap import Overlap, has_question_mark, overlaps
from rememo.recall.prompt.weights import WEIGHTS
from rememo.store.index import embeddable
from rememo.store.index.query import Query
from rememo.store.meaning import Cosines

# The least chance for which a candidate is sent, set so that 9 in 10 other prompts get nothing.
ENOUGH = {
    "note by words": 0.37,
    "note by meaning": 0.3,
    "history by words": 0.37,
    "history by meaning": 0.44,
}
_ENOUGH_WITHOUT_WHEN = ENOUGH | {"note by words": 0.29, "note by meaning": 0.38}
_ENOUGH_IF_NAMED = 0.05  # for history that names the same rare file or identifier as the prompt
_ANSWER = 0.5  # the least chance of what answers a short prompt in one line
# History must share this much, or any "commit and push" and any pasted log would bring some.
_LEAST_WEIGHT, _LEAST_SHARE = 1.8, 0.2
# A longer exchange shares more words by chance, so its `shared` is divided by a power of that.
_USUAL_EXCHANGE, _LENGTH_EXPONENT = 1500, 0.4
# A rival's cosine counts within these. Below, any text is as close; above, both are on the subject.
_UNRELATED, _ON_THE_SUBJECT = 0.25, 0.5
_MOST_PAIRS = 2  # that count


class Signals(NamedTuple):
    """A word's weight is its rarity. Sums of weights are given as `log(1 + sum)`."""

    shared: float  # the prompt's words that the candidate holds
    share: float  # `shared`, as a share of the whole prompt
    line_shared: float  # the prompt's words in the best line: a subject, not a passing mention
    heading_said: float  # the share of a title, first sentence or `when` line that the prompt says
    pairs: float  # neighbouring words of the prompt that are in one line
    is_question: bool
    has_when: bool
    cosine: float  # with the whole text; 0 without a vector
    when_cosine: float  # with the closest `when` line, or else with the whole
    # The best of the other notes, since in a large store something is always close.
    rival_shared: float
    rival_cosine: float


class _Rival(NamedTuple):
    key: str
    weight: float  # of the prompt's words in it
    cosine: float


class Match(NamedTuple):
    """How one candidate matches the prompt."""

    candidate: Candidate
    shared: set[str]  # the prompt's words in it
    signals: Signals
    formula: str  # its row in `WEIGHTS`
    is_answer: bool  # one of its lines answers a short prompt
    is_named: bool  # it is history, and names a rare file or identifier that the prompt names
    closest_line: str  # in meaning

    @property
    def is_routine(self) -> bool:
        """Whether it is history that shares only common words, as any "commit and push" does."""
        return self.candidate.kind != "note" and self.signals.shared < math.log1p(_LEAST_WEIGHT)

    @property
    def enough(self) -> float:
        """The least chance for which it is sent."""
        if self.is_named:
            return _ENOUGH_IF_NAMED
        return (ENOUGH if self.signals.has_when else _ENOUGH_WITHOUT_WHEN)[self.formula]

    def chance(self, weights: Mapping[str, Mapping[str, float]] = WEIGHTS) -> float:
        """From 0 to 1. The weight named `base` belongs to no signal, and always counts."""
        own = weights[self.formula].items()
        odds = sum(weight * getattr(self.signals, name, 1) for name, weight in own)
        is_sliver = self.candidate.kind != "note" and self.signals.share < _LEAST_SHARE
        is_slight = (self.is_routine or is_sliver) and not self.is_named
        chance = 0 if is_slight else 1 / (1 + math.exp(-odds))
        return _ANSWER + chance * (1 - _ANSWER) if self.is_answer else chance


def matches(
    query: Query, candidates: list[Candidate], cosines: Mapping[int, Cosines]
) -> list[Match]:
    """Each candidate with its signals. `cosines` are by document id, for those with a vector."""
    found = [
        (
            overlap,
            max(filter(None, (cosines.get(d.id) for d in overlap.candidate.docs)), default=None),
        )
        for overlap in overlaps(query, candidates)
    ]
    notes = [
        _Rival(overlap.candidate.key, query.mass(overlap.shared), close.whole if close else 0)
        for overlap, close in found
        if overlap.candidate.kind == "note"
    ]
    return [_match(query, overlap, close, notes) for overlap, close in found]


def _match(query: Query, overlap: Overlap, close: Cosines | None, notes: list[_Rival]) -> Match:
    candidate, doc = overlap.candidate, overlap.candidate.docs[0]
    weight, whole = query.mass(overlap.shared), query.mass() or 1
    length = len(candidate.text) if candidate.kind == "message" else 0
    cosine, parts = close or (0, [])
    rivals = [note for note in notes if note.key != candidate.key]
    rival_weight = max([_LEAST_SHARE * whole, *(rival.weight for rival in rivals)])
    signals = Signals(
        shared=math.log1p(weight / max(length / _USUAL_EXCHANGE, 1) ** _LENGTH_EXPONENT),
        share=weight / whole,
        line_shared=math.log1p(overlap.best_line),
        heading_said=overlap.heading_said,
        pairs=min(overlap.pairs, _MOST_PAIRS),
        is_question=has_question_mark(query.text),
        has_when=bool(doc.when_lines),
        cosine=cosine,
        when_cosine=max(parts[: len(doc.when_lines.splitlines())], default=cosine),
        rival_shared=math.log1p(rival_weight),
        rival_cosine=min(max([_UNRELATED, *(rival.cosine for rival in rivals)]), _ON_THE_SUBJECT),
    )
    lines = zip(parts, embeddable.parts(doc), strict=False) if parts else ()
    line_cosine, closest_line = max(lines, default=(cosine, ""))
    # With no vector, a word in a heading is the only sign of the subject.
    is_close = line_cosine >= _ON_THE_SUBJECT if close else overlap.heading_said > 0
    group = "note" if candidate.kind == "note" else "history"
    # A pasted log or plan names many things in passing.
    may_be_named = group == "history" and candidate.explains and signals.share >= _LEAST_SHARE / 2
    return Match(
        candidate,
        overlap.shared,
        signals,
        formula=f"{group} by {'meaning' if close else 'words'}",
        is_answer=overlap.answers(is_on_subject=is_close),
        is_named=may_be_named and overlap.shares_a_name,
        closest_line=closest_line,
    )
