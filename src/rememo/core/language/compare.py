"""Whether a text says what a statement says, going by their words.

`core.text.fingerprint` knows an exact repeat, and `store.similar.nearest_notes` finds what is worth
comparing. In between there is one measure, `Statement.coverage`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from rememo.core.language.stems import stem
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.language.words import lowered, words

# Levels of coverage.
SAME = 0.75  # the statement, perhaps reworded
MOSTLY = 0.65  # the statement, perhaps with another value in it
PARTLY = 0.4  # enough where something else shows that the one came from the other

_FILLER = frozenset(
    """a all also always an and any are as at be by can d do does each every for forward from going
    has have here i in is it its just ll m me must my now of on our please project re remember repo
    s shall should so that the their there these this to us use used user uses using ve we when
    which will with would you your""".split()  # noqa: SIM905
)
_NEGATION = (
    r"n't\b|\b(?:no|not|never|cannot|without|avoid|stop(?:ped)?|dropped|removed|deprecated)\b"
)
_ORDERING = frozenset(("not", "before", "after", "instead", "than", "over", "only", "except"))


class Statement:
    """A text as the stems of its words, each weighted by how much it says."""

    def __init__(self, text: str, weights: Mapping[str, float] | None = None) -> None:
        """`weights`, by word, may come from an index. Otherwise only everyday words weigh less."""
        self.text = text
        weights = weights or {word: prior(word) for word in content_words(text)}
        self.weights = {stem(word): weight for word, weight in weights.items()}

    def coverage(self, stems: Collection[str]) -> float:
        """The share of its weight that a text with this `subject` holds, from 0 to 1."""
        held = sum(weight for word, weight in self.weights.items() if word in stems)
        return held / sum(self.weights.values()) if held else 0

    def likeness(self, other: "Statement") -> float:
        """The lesser of the two statements' coverage by each other."""
        return min(self.coverage(other.weights), other.coverage(self.weights))

    def without(self, stems: Collection[str]) -> "Statement":
        """What it says beyond these words."""
        rest = Statement("")
        rest.weights = {word: weight for word, weight in self.weights.items() if word not in stems}
        return rest

    def is_stated_in(self, text: str, level: float) -> bool:
        """Whether the text covers that much of it, and has all of its numbers."""
        stems = subject(text)
        return self.coverage(stems) >= level and not _has_number(self.weights.keys() - stems)

    def is_echo_of(self, sentence: str) -> bool:
        """Whether it may be that sentence in someone's own words."""
        return is_negated(self.text) == is_negated(sentence) and self.is_stated_in(sentence, MOSTLY)


class NearCopies:
    """Finds the texts that say the same, without a comparison of every pair."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._statements = [Statement(text) for text in texts]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for position, statement in enumerate(self._statements):
            for word in statement.weights:
                self._holders[word].append(position)

    def before(self, position: int) -> Iterator[int]:
        """The positions of the earlier texts that say the same as this one, in order."""
        statement = self._statements[position]
        rarest: set[str] = set()  # so many that a near copy cannot lack them all
        for word in sorted(statement.weights, key=lambda word: len(self._holders[word])):
            rarest.add(word)
            if statement.coverage(rarest) > 1 - SAME:
                break
        for other in sorted({o for word in rarest for o in self._holders[word] if o < position}):
            if statement.likeness(self._statements[other]) >= SAME:
                yield other


def repeats(new: str, old: str, *, may_add_a_word: bool = True) -> bool:
    """Whether `new` can be dropped in favour of `old`, with nothing lost.

    Coverage cannot tell: "tabs, not spaces" covers all of "spaces, not tabs".
    """
    ours, theirs = _terms(new), _terms(old)
    added = set(ours) - set(theirs)
    is_reworded = len(added) == 1 and len(theirs) > 2 and set(theirs) <= set(ours)
    if not ours or _has_number(added) or (added and not (is_reworded and may_add_a_word)):
        return False
    if (ordering := _ORDERING & set(ours)) != _ORDERING & set(theirs):
        return False
    return not ordering or [t for t in ours if t in theirs] == [t for t in theirs if t in ours]


def subject(text: str) -> frozenset[str]:
    """The stems of the text's content words, which a rewording mostly keeps."""
    return frozenset(map(stem, content_words(text)))


def step_identity(step: str) -> frozenset[str]:
    """A value that is equal for two wordings of one step of a todo list."""
    return subject(step) or frozenset([step.casefold()])


def is_negated(text: str) -> bool:
    return re.search(_NEGATION, lowered(text)) is not None


def _terms(text: str) -> list[str]:
    """Distinct stems, in order, with every negation as `not`."""
    plain = re.sub(_NEGATION, " not ", lowered(text))
    kept = (word for word in words(plain) if word not in _FILLER)
    return list(dict.fromkeys(word if word in _ORDERING else stem(word) for word in kept))


def _has_number(terms: set[str]) -> bool:
    return any(character.isdigit() for term in terms for character in term)
