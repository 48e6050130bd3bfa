"""Finds what came, in one conversation, from text that the user has since withdrawn.

An agent repeats what it is sent, and promises what it is told. The store knows which notes a
session was sent and which messages a proposal rested on, so few words in common are enough here.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from rememo.core.entries import Entry
from rememo.core.language.compare import PARTLY, Statement, subject
from rememo.core.language.stems import stem
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.text import sentences
from rememo.store.state.injections import Injection, match_prompts


class Claim:
    """A withdrawn sentence. `replacement` is what is said in its place now, if anything."""

    def __init__(self, text: str, reason: str, replacement: str = "") -> None:
        self.text, self.reason, self.replacement = text, reason, replacement

    @cached_property
    def words(self) -> frozenset[str]:
        """The claim's uncommon words, unstemmed, which rule out most texts cheaply."""
        return frozenset(word for word in content_words(self.text) if prior(word) == 1)

    @cached_property
    def statement(self) -> Statement:
        return Statement(self.text)

    @cached_property
    def distinctive(self) -> frozenset[str]:
        """The stems of its uncommon words, except those that the replacement has too."""
        return frozenset(map(stem, self.words)) - subject(self.replacement)

    def is_repeated(self, said: frozenset[str], asked: frozenset[str], level: float) -> bool:
        """Whether a sentence covers the claim. A short answer may take words from the question."""
        coverage = self.statement.coverage
        if self.distinctive.isdisjoint(said) or coverage(said | asked) < level:
            return False
        return coverage(said) >= level or not (self.distinctive - asked).isdisjoint(said)

    def is_echoed(self, sentence: str, asked: frozenset[str]) -> bool:
        """A looser `is_repeated`, for an agent that was shown the claim and may shorten it."""
        own = Statement(sentence)
        said = frozenset(own.weights)
        is_shortened = len(self.distinctive & said) > 1 and own.coverage(self.distinctive) >= PARTLY
        return is_shortened or self.is_repeated(said, asked, PARTLY)


class Echo(NamedTuple):
    """What must not be sent of one message, and why."""

    reason: str
    sentences: set[frozenset[str]]  # each as its `subject`, which outlasts formatting


def find_echoes(
    entries: Sequence[Entry],
    sent: Sequence[tuple[Injection, list[Claim]]],
    taken_back: Mapping[str, Claim],
) -> dict[int, Echo]:
    """The echoes among a conversation's entries, by their `seq`.

    `sent` has each injection with the claims of its notes that no longer stand. `taken_back` has
    the withdrawn words of single messages, by the message's id.
    """
    prompts = match_prompts([one for one, _ in sent], (e for e in entries if e.kind == "user"))
    causes = {
        prompts[place].id: claim
        for place, (_, claims) in enumerate(sent)
        for claim in claims
        if place in prompts and not claim.replacement
    } | dict(taken_back)
    in_sight = [claim for _, claims in sent for claim in claims]
    echoes = {}
    for prompt, *rest in _exchanges(entries):
        if own := taken_back.get(prompt.id):
            in_sight += [Claim(sentence, own.reason) for sentence in sentences(own.text)]
        cause = None if any(entry.kind == "edit" for entry in rest) else causes.get(prompt.id)
        asked = subject(prompt.text)
        for answer in (entry for entry in rest if entry.kind == "assistant"):
            said = sentences(answer.text)
            # A message may have said more than what was taken back, and its answer be about that.
            is_aside = own and own.distinctive.isdisjoint(subject(answer.text))
            if cause and not is_aside:  # Having changed nothing, the agent had only this to report.
                echoes[answer.seq] = _echo_of(cause, said)
            elif found := {s: c for s in said for c in in_sight if c.is_echoed(s, asked)}:
                echoes[answer.seq] = _echo_of(next(iter(found.values())), found)
    for entry in entries:
        if own := taken_back.get(entry.id):
            echoes[entry.seq] = _echo_of(own, sentences(own.text))
    return echoes


def _echo_of(claim: Claim, said: Iterable[str]) -> Echo:
    return Echo(claim.reason, set(filter(None, map(subject, said))))


def _exchanges(entries: Sequence[Entry]) -> Iterator[Sequence[Entry]]:
    """Each message of the user's, with the entries up to their next."""
    starts = [place for place, entry in enumerate(entries) if entry.kind == "user"]
    return (entries[a:b] for a, b in zip(starts, [*starts[1:], len(entries)], strict=False))
