"""Finds known phrases in a text by their digests, so that what remembers one need not hold it."""

import os
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple
from urllib.parse import quote

from rememo.core.language.vocabulary import EVERYDAY_WORDS, content_words
from rememo.core.secrets.scan import MARK, lower, replaced
from rememo.core.secrets.values import Grade, grade
from rememo.core.text import digest, sentences

# `exact`: these characters, anywhere. `words`: these words in this order, whatever the case,
# spacing or emphasis. `sentence`: the same, but not as part of a longer sentence.
Form = Literal["exact", "words", "sentence"]

MASK = "[forgotten]"
SHORTEST_EXACT = 4  # characters
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
WORD = rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+"  # In such scripts, each character is one.
_MARKS = r"\[forgotten\]|\[redacted [\w-]+\]"
_FEW_CLUES = 40  # Up to here, looking for each is quicker than splitting the text into words.
_LONGEST_GAP = 12  # characters between two words
# What stands before and after a sentence that is not part of a longer one.
_OPENS = r"(?:^|[\n.!?:;。！？：\"“'(\]]|^\s*[-*])[\s*`]*$"
_CLOSES = r"[*`]*(?:$|[\n.!?;。！？\"”')…])"
_LONG_SECRET = 8  # characters, from which a secret counts even inside a longer word
_SHORTEST = 4  # characters
_RUN = 4  # words of a private text that give it away; and the most that are taken for a name


class Phrase(NamedTuple):
    """The first five fields may be stored. Both hashes are so short that many texts share them."""

    form: Form
    head: int  # a hash of its first characters or its first word
    length: int  # in characters or words
    salt: str
    digest: str
    mark: str = MASK  # what takes its place
    clue: str = ""  # where the text is at hand, its longest word: a text without it is not searched

    @classmethod
    def of(cls, text: str, form: Form, mark: str = MASK) -> "Phrase":
        words, salt = re.findall(WORD, lower(text)), os.urandom(8).hex()
        if form == "exact":
            head, length, whole = text[:SHORTEST_EXACT], len(text), text
        else:
            head, length, whole = "".join(words[:1]), len(words), " ".join(words)
        return cls(form, _hash(head), length, salt, digest(salt + whole, 10), mark, clue_of(text))

    def matches(self, text: str) -> bool:
        return digest(self.salt + text, 10) == self.digest


class Phrases:
    def __init__(self, phrases: Iterable[Phrase] = ()) -> None:
        self._by_clue: dict[str, list[Phrase]] = {}
        self._without_clue: list[Phrase] = []
        self.add(phrases)

    def add(self, phrases: Iterable[Phrase]) -> None:
        for phrase in phrases:
            if phrase.clue:
                self._by_clue.setdefault(phrase.clue, []).append(phrase)
            else:
                self._without_clue.append(phrase)

    def remove(self, phrases: Iterable[Phrase]) -> None:
        for phrase in phrases:
            self._by_clue.get(phrase.clue, self._without_clue).remove(phrase)

    def masked(self, text: str) -> str:
        """The text without the phrases. One of them may hold the mark that another leaves."""
        for _ in range(2 if self._by_clue or self._without_clue else 0):
            if not (spans := sorted((*span, phrase.mark) for span, phrase in self._find(text))):
                break
            text = replaced(text, spans)
        return text

    def found_in(self, text: str) -> set[Phrase]:
        return {phrase for _, phrase in self._find(text)}

    def _find(self, text: str) -> Iterator[tuple[tuple[int, int], Phrase]]:
        clues = clues_in(self._by_clue, lower(text)) if self._by_clue else ()
        exact, worded = defaultdict[int, list[Phrase]](list), defaultdict[int, list[Phrase]](list)
        for phrase in [*self._without_clue, *(p for clue in clues for p in self._by_clue[clue])]:
            (exact if phrase.form == "exact" else worded)[phrase.head].append(phrase)
        found = [*_exactly(exact, text), *_by_words(worded, lower(text))] if exact or worded else []
        marks = [mark.span() for mark in re.finditer(_MARKS, text)] if found else []
        for (start, end), phrase in found:
            if not any(first <= start and end <= last for first, last in marks):
                yield (start, end), phrase


def clue_of(text: str) -> str:
    """The text's longest word in lower case. Another text that lacks it cannot hold the text."""
    return max(re.findall(WORD, lower(text)), key=len, default=lower(text))


def clues_in(clues: Collection[str], lowered: str) -> list[str]:
    """Those of the clues that the lower-case text has."""
    if len(clues) <= _FEW_CLUES:
        return [clue for clue in clues if clue in lowered]
    return [word for word in set(re.findall(WORD, lowered)) if word in clues]


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) & 0xFFF


def _exactly(
    by_head: dict[int, list[Phrase]], text: str
) -> Iterator[tuple[tuple[int, int], Phrase]]:
    heads = set(re.findall(f"(?s)(?=(.{{{SHORTEST_EXACT}}}))", text)) if by_head else ()
    for head in heads:
        for phrase in by_head.get(_hash(head), ()):
            start = -1
            while (start := text.find(head, start + 1)) >= 0:
                if phrase.matches(text[start : start + phrase.length]):
                    yield (start, start + phrase.length), phrase


def _by_words(
    by_head: dict[int, list[Phrase]], lowered: str
) -> Iterator[tuple[tuple[int, int], Phrase]]:
    found = list(re.finditer(WORD, lowered)) if by_head else []
    words = [match[0] for match in found]
    starting = {word: by_head.get(_hash(word), ()) for word in set(words)}
    for first, word in enumerate(words):
        for phrase in starting[word]:
            if phrase.matches(" ".join(words[first : first + phrase.length])):
                run = found[first : first + phrase.length]
                start, end = run[0].start(), run[-1].end()
                gaps = (b.start() - a.end() for a, b in pairwise(run))
                is_whole = phrase.form == "words" or _stands_alone(lowered, start, end)
                if is_whole and max(gaps, default=0) <= _LONGEST_GAP:
                    yield (start, end), phrase


def _stands_alone(text: str, start: int, end: int) -> bool:
    before = text[max(start - 2 * len(MASK), 0) : start]
    return bool(re.search(_OPENS, before) and re.match(_CLOSES, text[end : end + 4]))


def repeats_of(secret: str, kind: str) -> list[Phrase]:
    """The phrases by which a secret, or a private text, is known when it is repeated."""
    mark = f"{MARK}{kind}]"
    if kind == "private":
        parts = _parts_of(re.sub(r"(?i)</?private>", "\n", secret))
        return [Phrase.of(part, "words", mark) for part in dict.fromkeys(parts)]
    if len(secret) < _SHORTEST or secret.lower() in EVERYDAY_WORDS:
        return []
    if len(secret) < _LONG_SECRET or is_plain(secret):
        return [Phrase.of(secret, "words", mark)]
    # An agent escapes it for a URL or a shell.
    forms = {secret, quote(secret, safe=""), re.sub(r"[^\w@%+=:,./-]", r"\\\g<0>", secret)}
    return [Phrase.of(form, "exact", mark) for form in forms]


def is_plain(secret: str) -> bool:
    """Whether it is only a word or two, which may have other uses."""
    return grade(secret) <= Grade.WORDS and len(re.findall(WORD, secret)) < 3


def _parts_of(private: str) -> Iterator[str]:
    """Its sentences, its runs of words, and each name or number. None is all everyday words."""
    for sentence in sentences(private):
        words = re.findall(WORD, sentence)
        runs = (" ".join(words[at : at + _RUN]) for at in range(len(words) - _RUN + 1))
        # In a longer sentence, the first word's capital says nothing.
        names = (word for word in words[len(words) > _RUN :] if not word.islower())
        for part in (sentence, *runs, *(name for name in names if len(name) >= _SHORTEST)):
            if len(part) >= 3 and not EVERYDAY_WORDS.issuperset(content_words(part)):
                yield part
