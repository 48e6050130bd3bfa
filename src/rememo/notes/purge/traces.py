"""What a purge looks for. Masking cannot be undone, so only text peculiar to a note is a trace."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.language.vocabulary import EVERYDAY_WORDS, content_words
from rememo.core.language.words import is_unspaced
from rememo.core.secrets.phrases import SHORTEST_EXACT, WORD, Phrase
from rememo.core.secrets.redaction import secrets_in
from rememo.core.secrets.scan import lower
from rememo.core.secrets.values import Grade, grade, is_expression
from rememo.core.text import accent_forms, sentences
from rememo.errors import BadInput

_LONG_SENTENCE = 4  # words
_CHARACTERS_A_WORD = 2  # in scripts without spaces
_SHORTEST_TOKEN = 8  # characters
_SHORTEST_RARE_WORD = 5  # characters; one fewer for a word with a digit
_MOST_RARE_WORDS = 30
# Public, however random: a commit's hash, a ticket, a date, a file, a release, an issue.
_PUBLIC = r"(?=\d*[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})$|[A-Z]+-\d+$|\d{4}-\d\d|.*\.[a-z]{1,5}$"
_PUBLIC += r"|[a-z-]+\d\d?(?:\.\d+)*$|.*[@#]v?\d[\d.]*$(?<=\.\d)"
_PHRASE = r"\w+(?:['’-]\w+)*(?:[,.]?\s\w+(?:['’-]\w+)*)+"  # several words, and no other signs

GENERATED_KEY = r".*-[0-9a-f]{6}$"


class Traces(NamedTuple):
    """Plain values, so that a purge can be written down and finished by another process."""

    literals: Sequence[str] = ()  # masked exactly, and in file names as they are spelled there
    secrets: Sequence[str] = ()  # masked wherever redaction would mask them
    sentences: Sequence[str] = ()  # masked wherever their words stand in that order
    short_sentences: Sequence[str] = ()  # masked only as a whole sentence
    rare_words: Sequence[str] = ()  # never masked, but named if they remain
    key: str = ""

    @property
    def texts(self) -> list[str]:
        return [*self.literals, *self.sentences, *self.short_sentences]

    def is_of(self, key: str | None, match: str | None) -> bool:
        """Whether these are the traces of the note that a request names."""
        is_matched = match and match.lower() in "\n".join([*self.texts, *self.rare_words]).lower()
        return bool(self.key and (key in (self.key, self.key.partition(":")[2]) or is_matched))

    def in_other_projects(self) -> "Traces":
        """There, a key that was not generated names another note, unless it is personal."""
        is_same_note = self.key.startswith("personal:") or re.match(GENERATED_KEY, self.key)
        return self if is_same_note else self._replace(key="")

    def phrases(self) -> list[Phrase]:
        """What the gate keeps out from now on. It knows the secrets without being told."""
        return [
            *(Phrase.of(text, "exact") for text in self.literals),
            *(Phrase.of(text, "words") for text in self.sentences),
            *(Phrase.of(text, "sentence") for text in self.short_sentences),
        ]


def of_text(text: str) -> Traces:
    """The traces of a text, however its accents are encoded.

    A name or an address is the same in any case and spacing. One word, or code, may not be.
    """
    forms = sorted(accent_forms(text.strip()))
    if min(map(len, forms)) < SHORTEST_EXACT:
        raise BadInput(f"Give {SHORTEST_EXACT} characters or more: less is part of too much else.")
    phrases = forms if any(re.fullmatch(_PHRASE, form) for form in forms) else []
    return Traces(literals=forms, sentences=phrases, rare_words=[*map(lower, forms)])


def of_note(key: Key, versions: Sequence[Note]) -> Traces:
    """The traces of all of a note's versions."""
    whole = "\n".join(
        text
        for note in versions
        for text in (note.name, note.text("description"), *note.when, note.body)
    )
    whole = blocks.without_markers(whole)
    bare = (re.sub(r"^(?:[-*+#>\s]|\d+[.)] |\[.\] )+", "", part) for part in sentences(whole))
    sizes = {text: _size_of(text) for text in (part.rstrip(".!?。！？ ") for part in bare)}
    long = [text for text, size in sizes.items() if size >= _LONG_SENTENCE]
    # "Use pnpm" could be part of any sentence, and a heading such as "Next steps" anyone's.
    short = [
        text
        for text, size in sizes.items()
        if 2 <= size < _LONG_SENTENCE and not EVERYDAY_WORDS.issuperset(content_words(text))
    ]
    tokens = sorted({*_secret_like_tokens(whole), *filter(is_distinctive, secrets_in(whole))})
    return Traces(tokens, (), long, short, _rare_words(f"{whole} {key.name}"), str(key))


def is_distinctive(secret: str) -> bool:
    """Whether a secret is so unlike other text that it can be masked with no context."""
    return len(secret) >= _SHORTEST_TOKEN and grade(secret) >= Grade.STRONG


def _size_of(sentence: str) -> float:
    words = re.findall(WORD, sentence)
    return sum(1 / _CHARACTERS_A_WORD if is_unspaced(word) else 1 for word in words)


def _secret_like_tokens(text: str) -> list[str]:
    """The tokens that look like a secret: generated, or a password, or a long number."""
    found = (token.strip(".-_*?") for token in re.findall(r"(?a)[\w!@#$%^&*+.?-]+", text))
    return [
        token
        for token in found
        if not re.match(_PUBLIC, token) and not is_expression(token)
        if is_distinctive(token) or re.fullmatch(r"\d{9,}", token)
    ]


def _rare_words(text: str) -> list[str]:
    """The text's longest words that are not everyday ones, for want of a dictionary."""
    found = [
        word
        for word in content_words(text)
        if word not in EVERYDAY_WORDS and word in text.lower()
        if len(word) >= (2 if is_unspaced(word) else _SHORTEST_RARE_WORD - (not word.isalpha()))
    ]
    return sorted(found, key=len, reverse=True)[:_MOST_RARE_WORDS]
