"""Recognises a secret's repeats, which lack the context that first gave it away."""

import re
from collections.abc import Iterator

from rememo.core.language.vocabulary import EVERYDAY_WORDS, content_words
from rememo.core.secrets.phrases import WORD, Phrase
from rememo.core.secrets.scan import MARK
from rememo.core.secrets.values import Grade, grade
from rememo.core.text import sentences

_LONG_SECRET = 8  # characters, from which a secret counts even inside a longer word
_SHORTEST = 4  # characters
_RUN = 4  # words of a private text that give it away; and the most that are taken for a name


def repeats_of(secret: str, kind: str) -> list[Phrase]:
    """The phrases to mask. A password that is one plain word has none: it has other uses."""
    mark = f"{MARK}{kind}]"
    if kind == "private":
        parts = _parts_of(re.sub(r"(?i)</?private>", "\n", secret))
        return [Phrase.of(part, "words", mark) for part in dict.fromkeys(parts)]
    is_plain = grade(secret) <= Grade.WORDS and len(re.findall(WORD, secret)) < 3
    if len(secret) < _SHORTEST or is_plain:
        return []
    return [Phrase.of(secret, "exact" if len(secret) >= _LONG_SECRET else "words", mark)]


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
