"""The chance that a candidate is worth sending: a few signals, weighed by logistic regression.

`python -m benchmarks.fit` finds the weights, which are in `weights.py`.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from rememo.core.language.vocabulary import STOP_WORDS, prior
from rememo.core.language.words import words
from rememo.core.text import QUESTION_MARKS, sentences
from rememo.recall.prompt.candidates import Candidate
from rememo.recall.prompt.weights import WEIGHTS
from rememo.store.index.query import Query
from rememo.store.meaning import Cosines

# A rival's cosine counts within these. Below, any text is as close; above, both are on the subject.
_UNRELATED, _ON_THE_SUBJECT = 0.25, 0.5
_ROUTINE = 1.8  # a weight: less than two rare words
_SLIVER = 0.2  # of the prompt's weight
# A longer exchange shares more words by chance, so its `shared` is divided by a power of that.
_USUAL_EXCHANGE, _LENGTH_EXPONENT = 1500, 0.4
_LEAST_NAME = 1.5  # telling words, of which an everyday one is a quarter
_BY_CHANCE = 0.2  # of the prompt's weight: the least that a rival counts as sharing


class Signals(NamedTuple):
    """A word's weight is its rarity. Sums of weights are given as `log(1 + sum)`."""

    shared: float  # the prompt's words that the candidate holds
    together: float  # those in its best sentence, which tells a subject from a passing mention
    unshared: float  # the prompt's other words
    covered: float  # `shared`, as a share of the whole prompt
    headed: float  # the share of a title, first sentence or `when` line that the prompt says
    pairs: float  # neighbouring words of the prompt that are in one sentence, up to two
    is_question: bool
    has_when: bool
    cosine: float  # with the whole text; 0 without a vector
    when_cosine: float  # with the closest `when` line, or else with the text
    # The best of the other notes, since in a large store something is always close.
    rival: float = 0  # its `shared`
    rival_cosine: float = 0


class Match(NamedTuple):
    """How one candidate matches the prompt."""

    candidate: Candidate
    words: frozenset[str]  # of the prompt, that it holds
    is_named: bool  # the prompt says all of its title, its first sentence or a `when` line
    signals: Signals
    formula: str  # its row in `WEIGHTS`

    @property
    def is_routine(self) -> bool:
        """Whether it is history that shares only common words, as any "commit and push" does."""
        return self.candidate.kind != "note" and self.signals.shared < math.log1p(_ROUTINE)

    @property
    def chance(self) -> float:
        # A pasted log or plan shares a little with some conversation or other.
        is_sliver = self.candidate.kind != "note" and self.signals.covered < _SLIVER
        return 0 if self.is_routine or is_sliver else chance(self.signals, WEIGHTS[self.formula])


def chance(signals: Signals, weights: Mapping[str, float]) -> float:
    """From 0 to 1. The weight named `base` belongs to no signal, and always counts."""
    odds = sum(weight * getattr(signals, name, 1) for name, weight in weights.items())
    return 1 / (1 + math.exp(-odds))


def matches(
    query: Query, candidates: Sequence[Candidate], cosines: Mapping[int, Cosines]
) -> list[Match]:
    """Each candidate with its signals. `cosines` are by document id, for those with a vector."""
    lines = [(_heads(candidate), _rest(candidate)) for candidate in candidates]
    found = iter(query.matches([line for heads, rest in lines for line in (*heads, *rest)]))
    alone = [
        _match(query, candidate, heads, [next(found) for _ in (*heads, *rest)], cosines)
        for candidate, (heads, rest) in zip(candidates, lines, strict=True)
    ]
    notes = [(m.candidate.key, m.signals) for m in alone if m.candidate.kind == "note"]
    least = math.log1p(_BY_CHANCE * query.mass())
    return [_among_rivals(match, notes, least) for match in alone]


def _match(
    query: Query,
    candidate: Candidate,
    heads: list[str],
    by_line: list[set[str]],
    cosines: Mapping[int, Cosines],
) -> Match:
    """`by_line` has the prompt's words in each of its lines, starting with the `heads`."""
    shared = frozenset().union(*by_line)
    mass, whole = query.mass(shared), query.mass()
    said = [(held, _size(head)) for head, held in zip(heads, by_line, strict=False) if held]
    close = max((cosines[doc.id] for doc in candidate.docs if doc.id in cosines), default=None)
    length = len(candidate.text) if candidate.kind == "message" else 0
    signals = Signals(
        shared=math.log1p(mass / max(length / _USUAL_EXCHANGE, 1) ** _LENGTH_EXPONENT),
        together=math.log1p(max((query.mass(held) for held in by_line if held), default=0)),
        unshared=math.log1p(max(whole - mass, 0)),
        covered=mass / (whole or 1),
        headed=min(max((query.mass(held) / max(size, 1) for held, size in said), default=0), 1),
        pairs=min(_pairs(query, by_line), 2),
        is_question=any(mark in query.text for mark in QUESTION_MARKS),
        has_when=bool(candidate.docs[0].when_lines),
        cosine=close.whole if close else 0,
        when_cosine=close.when if close else 0,
    )
    is_named = any(sum(map(prior, held)) >= max(size, _LEAST_NAME) for held, size in said)
    group = "note" if candidate.kind == "note" else "history"
    return Match(
        candidate, shared, is_named, signals, f"{group} by {'meaning' if close else 'words'}"
    )


def _among_rivals(match: Match, notes: list[tuple[str, Signals]], least: float) -> Match:
    own = match.candidate.key
    rivals = [signals for key, signals in notes if key != own]
    closest = max([_UNRELATED, *(rival.cosine for rival in rivals)])
    signals = match.signals._replace(
        rival=max([least, *(rival.shared for rival in rivals)]),
        rival_cosine=min(closest, _ON_THE_SUBJECT),
    )
    return match._replace(signals=signals)


def _heads(candidate: Candidate) -> list[str]:
    """The lines that say what it is about. A message has none: its title is the speaker."""
    doc = candidate.docs[0]
    if candidate.kind == "message":
        return []
    return [*doc.title.splitlines(), *doc.when_lines.splitlines(), *sentences(doc.text[:400])[:1]]


def _rest(candidate: Candidate) -> list[str]:
    """Its sentences and paths. A message's `extra` is its date, which matches only by accident."""
    paths = [] if candidate.kind == "message" else candidate.docs[0].extra.split()
    return [*sentences(candidate.text), *paths]


def _pairs(query: Query, by_line: list[set[str]]) -> float:
    """Sums the prompt's word pairs that share a line, each by the rarity of its commoner word."""
    lines = [held for held in by_line if len(held) > 1]
    if not lines:
        return 0
    pairs = (pair for pair in pairwise(query.weights) if any(s.issuperset(pair) for s in lines))
    return sum(min(query.rarities[word] for word in pair) for pair in pairs)


def _size(line: str) -> float:
    """How many telling words the line has. An everyday word counts as a part of one."""
    return sum(prior(word) for word in words(line) if word not in STOP_WORDS)
