"""What a prompt and a candidate have in common, line by line."""

import re
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from rememo.core.language.lines import statements, without_output
from rememo.core.language.mentions import code_names, has_name
from rememo.core.language.vocabulary import STOP_WORDS, prior
from rememo.core.language.words import words
from rememo.core.text import QUESTION_MARKS, sentences
from rememo.recall.prompt.candidates import Candidate
from rememo.store.index.query import Query

_SHORT_PROMPT = 5  # uncommon words
_FEW = 6  # documents
_ALL_OF_IT, _HALF_OF_IT = 0.75, 0.42  # shares of a weight; "what do we use for X?" is 0.8 X
_QUESTION_WORD = r"(?i)\W*(?:\w+, )?(?:how|what|whats|where|which|who|why|when)\b"


class _Line(NamedTuple):
    text: str
    shared: set[str]  # the prompt's words in it


class Overlap:
    def __init__(self, query: Query, candidate: Candidate, names: list[str], lines: list[_Line]):
        self.candidate = candidate
        self._query = query
        self._names = names
        self._lines = [line for line in lines if line.shared]
        self._headings = lines[: len(_headings(candidate))]
        self.shared: set[str] = set().union(*(line.shared for line in lines))

    @cached_property
    def best_line(self) -> float:
        """The weight of the prompt's words in one line."""
        return max((self._query.mass(line.shared) for line in self._lines), default=0)

    @cached_property
    def heading_said(self) -> float:
        """The share of a title, first sentence or `when` line that the prompt says."""
        return max((self._said(line) for line in self._headings if line.shared), default=0)

    @property
    def pairs(self) -> float:
        """Neighbouring words of the prompt in one line, each pair by its commoner word's rarity."""
        lines = [line.shared for line in self._lines if len(line.shared) > 1]
        pairs = [p for p in pairwise(self._query.weights) if any(s.issuperset(p) for s in lines)]
        return sum(min(self._query.rarities[word] for word in pair) for pair in pairs)

    @property
    def shares_a_name(self) -> bool:
        """Whether both name a file or identifier that few other documents do."""
        counts = self._query.frequencies
        return any(
            has_name(line.text, name)
            and any(counts[word] <= _FEW for word in line.shared.intersection(words(name)))
            for name in self._names
            for line in self._lines
        )

    def answers(self, *, is_on_subject: bool) -> bool:
        """Whether one line answers a short prompt, which has too few words to be weighed.

        It does if it holds all of the prompt. Half of a question will do, if it is on the subject.
        """
        query, candidate = self._query, self.candidate
        uncommon = sum(prior(word) == 1 for word in query.weights)
        if not self.shared or uncommon > _SHORT_PROMPT or not (uncommon or len(self.shared) > 1):
            return False
        share = self.best_line / query.mass()
        has_question_word = re.match(_QUESTION_WORD, query.text) is not None
        if candidate.kind == "message":
            return bool(query.rare(self.shared)) and has_question_word and share >= _ALL_OF_IT
        is_keywords = STOP_WORDS.isdisjoint(words(query.text))
        if candidate.kind == "commit":  # A bare "success?" is about the session, not the history.
            is_in_subject = bool(query.rare(self._headings[0].shared))
            if is_keywords or not (is_in_subject and candidate.explains):
                return False
        if candidate.docs[0].when_lines and len(self.shared) < len(query.weights):
            return False  # Its writer has said when it is wanted.
        if has_question_word or has_question_mark(query.text):
            return share >= (_HALF_OF_IT if is_on_subject else _ALL_OF_IT)
        return candidate.kind == "note" and share >= _ALL_OF_IT and (is_on_subject or is_keywords)

    def _said(self, line: _Line) -> float:
        size = sum(prior(word) for word in words(line.text) if word not in STOP_WORDS)
        return min(self._query.mass(line.shared) / max(size, 1), 1)


def overlaps(query: Query, candidates: list[Candidate]) -> list[Overlap]:
    names = code_names(without_output(query.text)) if candidates else []
    texts = [[*_headings(candidate), *_body(candidate, names)] for candidate in candidates]
    shared = iter(query.matches([text for own in texts for text in own]))
    return [
        Overlap(query, candidate, names, [_Line(text, next(shared)) for text in own])
        for candidate, own in zip(candidates, texts, strict=True)
    ]


def has_question_mark(text: str) -> bool:
    return any(mark in text for mark in QUESTION_MARKS)


def _headings(candidate: Candidate) -> list[str]:
    """The lines that say what it is about. A message has none: its title is the speaker."""
    doc = candidate.docs[0]
    if candidate.kind == "message":
        return []
    return [*doc.title.splitlines(), *doc.when_lines.splitlines(), *sentences(doc.text[:400])[:1]]


def _body(candidate: Candidate, names: list[str]) -> list[str]:
    """Its sentences, with a note's paths and tags, or those of a commit's files that are named."""
    paths = candidate.docs[0].extra.split()
    if candidate.kind == "note":
        return [*statements(candidate.text), *paths]
    named = [path for path in paths if any(has_name(path, name) for name in names)]
    return [*sentences(candidate.text), *named]
