"""What a purge looks for. Masking cannot be undone, so only text peculiar to a note is a trace."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.language.vocabulary import EVERYDAY_WORDS, content_words
from rememo.core.language.words import is_unspaced
from rememo.core.secrets.redaction import secrets_in
from rememo.core.secrets.values import Grade, grade, is_expression
from rememo.core.text import sentences

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")  # In such scripts, each character is one.
_LONG_SENTENCE = 4  # words
_CHARACTERS_A_WORD = 2  # in scripts without spaces
_SHORTEST_TOKEN = 8  # characters
_SHORTEST_RARE_WORD = 5  # characters; one fewer for a word with a digit
_MOST_RARE_WORDS = 30
# Public, however random: a commit's hash, a ticket, a date, a file, a release, an issue.
_PUBLIC = r"(?=\d*[a-f])(?:[0-9a-f]{7,12}|[0-9a-f]{40})$|[A-Z]+-\d+$|\d{4}-\d\d|.*\.[a-z]{1,5}$"
_PUBLIC += r"|[a-z-]+\d\d?(?:\.\d+)*$|.*[@#]v?\d[\d.]*$(?<=\.\d)"


class Traces(NamedTuple):
    """Plain values, so that a purge can be written down and finished by another process."""

    literals: Sequence[str] = ()  # masked exactly, and in file names as they are spelled there
    secrets: Sequence[str] = ()  # masked wherever redaction would mask them
    sentences: Sequence[str] = ()  # masked wherever their words stand in that order
    short_sentences: Sequence[str] = ()  # masked only as a whole sentence
    labels: Sequence[str] = ()  # masked only in text that is known to quote the note
    rare_words: Sequence[str] = ()  # never masked, but named if they remain
    key: str = ""


def of_note(key: Key, versions: Sequence[Note]) -> Traces:
    """The traces of all of a note's versions."""
    texts = [
        text
        for note in versions
        for text in (note.name, note.text("description"), *note.when, _body(note))
    ]
    kinds: dict[str, list[str]] = {"sentences": [], "short_sentences": [], "labels": []}
    for part in dict.fromkeys(part for text in texts for part in sentences(text)):
        if sentence := re.sub(r"^(?:[-*+#>\s]|\d+[.)] |\[.\] )+", "", part).rstrip(".!?。！？ "):
            kinds[_kind_of(sentence)].append(sentence)
    whole = "\n".join(texts)
    tokens = sorted({*_tokens(whole), *filter(is_telling, secrets_in(whole))})
    return Traces(tokens, key=str(key), rare_words=_rare_words(f"{whole} {key.name}"), **kinds)


def is_telling(secret: str) -> bool:
    """Whether a secret is so unlike other text that it can be masked with no context."""
    return len(secret) >= _SHORTEST_TOKEN and grade(secret) >= Grade.STRONG


def _body(note: Note) -> str:
    return blocks.without_markers(note.body)


def _kind_of(sentence: str) -> str:
    """The field of `Traces` that a sentence belongs in, by how surely it is the note's own.

    A heading such as "Next steps" could be anyone's, and "use pnpm" part of any sentence.
    """
    size = sum(1 / _CHARACTERS_A_WORD if is_unspaced(w) else 1 for w in WORD.findall(sentence))
    if size >= _LONG_SENTENCE:
        return "sentences"
    is_particular = not EVERYDAY_WORDS.issuperset(content_words(sentence))
    return "short_sentences" if size >= 2 and is_particular else "labels"


def _tokens(text: str) -> list[str]:
    """The tokens that look like a secret: generated, or a password, or a long number."""
    found = (token.strip(".-_*?") for token in re.findall(r"(?a)[\w!@#$%^&*+.?-]+", text))
    return [
        token
        for token in found
        if not re.match(_PUBLIC, token) and not is_expression(token)
        if is_telling(token) or re.fullmatch(r"\d{9,}", token)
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
