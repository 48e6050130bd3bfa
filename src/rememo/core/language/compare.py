"""Whether two statements say the same, going by their words."""

import re

from rememo.core.language.stems import stem
from rememo.core.language.vocabulary import content_words
from rememo.core.language.words import lowered, words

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
_MOSTLY = 0.7  # of its words, that an echo shares


def repeats(new: str, old: str) -> bool:
    """Whether `new` says nothing that `old` does not, give or take a word."""
    ours, theirs = _terms(new), _terms(old)
    added = set(ours) - set(theirs)
    is_reworded = len(added) == 1 and len(theirs) > 2 and set(theirs) <= set(ours)
    if not ours or _has_number(added) or (added and not is_reworded):
        return False
    if (ordering := _ORDERING & set(ours)) != _ORDERING & set(theirs):
        return False
    # "Tabs, not spaces" has the words of "spaces, not tabs".
    return not ordering or [t for t in ours if t in theirs] == [t for t in theirs if t in ours]


def echoes(new: str, old: str) -> bool:
    """Looser than `repeats`: `new` may be `old` in a model's own words."""
    return is_negated(new) == is_negated(old) and rests_on(new, old, _MOSTLY)


def rests_on(claim: str, source: str, share: float) -> bool:
    """Whether the source has that share of the claim's words, and all of its numbers."""
    terms = set(_terms(claim))
    missing = terms - set(_terms(source))
    return bool(terms) and len(missing) <= (1 - share) * len(terms) and not _has_number(missing)


def is_negated(text: str) -> bool:
    return re.search(_NEGATION, lowered(text)) is not None


def _terms(text: str) -> list[str]:
    """Distinct stems, in order, with every negation as `not`."""
    plain = re.sub(_NEGATION, " not ", lowered(text))
    kept = (word for word in words(plain) if word not in _FILLER)
    return list(dict.fromkeys(word if word in _ORDERING else stem(word) for word in kept))


def _has_number(terms: set[str]) -> bool:
    return any(character.isdigit() for term in terms for character in term)


def subject(text: str) -> frozenset[str]:
    """The stems of its content words, by which a reworded line is known again."""
    return frozenset(map(stem, content_words(text)))


def same_step(step: str) -> frozenset[str]:
    """Equal for two wordings of one step."""
    return subject(step) or frozenset([step.casefold()])
