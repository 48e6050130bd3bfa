"""A query's words, each weighted by how much it says about the subject."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence

from rememo.core.language import stems
from rememo.core.language.vocabulary import EVERYDAY_WORDS, content_words, prior
from rememo.core.language.words import words
from rememo.core.text import both_ends
from rememo.store.index.documents import Doc, Index
from rememo.store.index.fulltext import COUNTED, Among

_MOST_WORDS = 60
_MOST_CHARACTERS = 6000  # of a long prompt, its two ends say what is wanted
_RANKED_POSTINGS = COUNTED + 500  # BM25 scores every match, so only the rarest words are asked
_COMMON_WORDS_ASKED = 3  # where every word is too common to rank, the newest with these few win
_POOL = 300  # documents, among which the best of each kind are looked for
_BACKGROUND = 300  # imagined documents, which keep a small store's statistics modest
_WORDS_IN_A_NAME = 2.5  # the most words that a path or an identifier counts as
_RARE = 0.6  # the least rarity of a word that few documents hold


class Query:
    def __init__(self, index: Index, text: str, *, literal: bool = False) -> None:
        """A `literal` query of nothing but stop words searches for those."""
        self._index = index
        self.text = text = both_ends(text, _MOST_CHARACTERS // 2)
        found = content_words(text) or (words(text) if literal else [])
        kept = set(sorted(found, key=EVERYDAY_WORDS.__contains__)[:_MOST_WORDS])
        found = self._one_per_stem([word for word in found if word in kept])
        total = index.size() if found else 0
        self.frequencies = {word: index.text.frequency(word, total) for word in found}
        self.rarities = {word: _rarity(count, total) for word, count in self.frequencies.items()}
        shares = _shares_of_names(text)
        self.weights = {w: prior(w) * shares.get(w, 1) * self.rarities[w] for w in found}

    def ranked(
        self,
        limit: int,
        postings: int = _RANKED_POSTINGS,
        but: Sequence[int] = (),
        only: Collection[int] | None = None,
    ) -> list[tuple[Doc, float]]:
        """The best documents by BM25 over the rarest words. `but` and `only` hold their ids."""
        scores = self._scores(limit, postings, Among(but, only))
        docs = self._index.docs(scores)
        return [(docs[doc], score) for doc, score in scores.items() if doc in docs]

    def best_of_each_kind(
        self, limits: Mapping[str, int], but: Sequence[int] = (), since: str = ""
    ) -> list[Doc]:
        """The best documents, limited by kind, so that a long history cannot crowd out notes."""
        pool = _POOL if self._index.has_history_since("") else limits.get("note", 0)
        ranked = self._scores(pool, _RANKED_POSTINGS, Among(but))
        kinds, room = self._index.kinds(ranked, since), dict(limits)
        chosen = []
        for doc in ranked:
            if room.get(kind := kinds.get(doc, ""), 0):
                room[kind] -= 1
                chosen.append(doc)
        docs = self._index.docs(chosen)
        return [docs[doc] for doc in chosen if doc in docs]

    def _scores(self, limit: int, postings: int, among: Among) -> dict[int, float]:
        counts = self.frequencies
        present = sorted(filter(counts.get, counts), key=counts.__getitem__)
        affordable = [word for word in present if (postings := postings - counts[word]) >= 0]
        if affordable:
            return dict(self._index.text.best(affordable, limit, among))
        rarest = present[:_COMMON_WORDS_ASKED]
        newest = self._index.text.newest_with_all(rarest, limit, among) if rarest else []
        return dict.fromkeys(newest, 1.0)

    def matches(self, texts: Sequence[str]) -> list[set[str]]:
        """For each text, the query's words that it holds."""
        found: list[set[str]] = [set() for _ in texts]
        present = [word for word, count in self.frequencies.items() if count]
        for word, holders in stems.holders(texts, present).items():
            for position in holders:
                found[position].add(word)
        return found

    def mass(self, matched: Collection[str] | None = None) -> float:
        """The summed weight of those words, or of the whole query."""
        return sum(self.weights[word] for word in (self.weights if matched is None else matched))

    def rare(self, matched: Iterable[str]) -> list[str]:
        """Those of the words that few documents hold."""
        return [word for word in matched if prior(word) * self.rarities[word] >= _RARE]

    def _one_per_stem(self, found: list[str]) -> list[str]:
        """The first word of each stem: of "retry" and "retries", only "retry"."""
        holders = stems.holders(found, found) if len(found) > 1 else {}
        return [word for i, word in enumerate(found) if min(holders.get(word) or [i]) == i]


def _shares_of_names(text: str) -> dict[str, float]:
    """Each word's share of its path or identifier, which as a whole is one piece of evidence."""
    shares: dict[str, float] = {}
    for token in set(text.split()):
        parts = [token.lower()] if token.isalpha() and token[1:].islower() else words(token)
        most = 1 if "://" in token else _WORDS_IN_A_NAME  # Most of a URL is in every other one.
        for part in parts if token.isascii() else ():
            shares[part] = max(shares.get(part, 0), min(most / len(parts), 1))
    return shares


def _rarity(frequency: int, total: int) -> float:
    """How rare a word is, from 0 for one in every document to 1."""
    size = total + _BACKGROUND
    return math.log(size / max(frequency, 1)) / math.log(size)
