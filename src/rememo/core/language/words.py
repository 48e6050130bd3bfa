"""Turns text into the words that are indexed and searched."""

import re
import unicodedata

_JOINT = r"[a-z0-9][A-Z]|[A-Z]{2}[a-z]{2}|\w_\w"  # between two parts of an identifier
_PLAIN_WORD = r"[A-Z]?+[a-z]*+(?!\w)"  # most are, and are quickly passed over
_COMPOUND = rf"\b(?!{_PLAIN_WORD})(?=\w{{0,80}}?(?:{_JOINT}))\w{{1,80}}\b"
_PART = r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*|\d+"
# Scripts without spaces are searched by pairs of neighbouring characters.
_CJK = "[\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff]+"
_SOUTHEAST_ASIAN = "[\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3]+"  # Thai, Lao, Burmese, Khmer
# Marks that one writer types and the next does not: Hebrew and Arabic vowels, and emoji styles.
_OPTIONAL_MARKS = "[\u0591-\u05bd\u05c1\u05c2\u064b-\u0652\u0640\u0670\ufe00-\ufe0f]"


def searchable(text: str) -> str:
    """The text with what a plain tokenizer would miss: parts of identifiers, `C++`, and CJK.

    The index removes a text by these words, so a change here needs a new `SCHEMA_VERSION`.
    """
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        if any(map(_is_beyond_europe, set(text))):
            text = re.sub(_OPTIONAL_MARKS, "", text)
            text = re.sub(_CJK, _characters_and_pairs, text)
            text = re.sub(_SOUTHEAST_ASIAN, _letter_pairs, text)
    if "++" in text or "#" in text:
        text = re.sub(r"(?i)\b([cg])\+\+", r"\1plusplus ", text)
        text = re.sub(r"(?i)\b([cf])#", r"\1sharp ", text)
    compounds = re.findall(_COMPOUND, text) if re.search(_JOINT, text) else ()
    return " ".join([text, *map(_other_spelling, compounds)])


def words(text: str) -> list[str]:
    """Distinct lower-case words, in order."""
    text = searchable(text).replace("İ", "i").lower()
    marks = "" if text.isascii() else "".join(sorted(filter(_is_mark, set(text))))
    word = rf"[^\W_](?:[^\W_]|[{marks}])*" if marks else r"[^\W_]+"
    return list(dict.fromkeys(re.findall(word, text)))


def lowered(text: str) -> str:
    """In lower case and with straight apostrophes, as patterns of English wording expect."""
    return text.lower().replace("\u2019", "'")


def is_unspaced(word: str) -> bool:
    """Whether it is a piece of a script without spaces, and so perhaps only part of a word."""
    return word[0] >= "\u0e01" and re.match(f"{_CJK}|{_SOUTHEAST_ASIAN}", word) is not None


def _is_beyond_europe(character: str) -> bool:
    """Whether it may need the patterns for scripts, which are slow to compile. Emoji do not."""
    return character >= "\u0591" and unicodedata.category(character)[0] in "LM"


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M"


def _other_spelling(identifier: str) -> str:
    """Its parts, so that `cache_key`, `cacheKey` and "cache key" all find each other."""
    parts = " ".join(re.findall(_PART, identifier))
    return f"{identifier.replace('_', '')} {parts}" if "_" in identifier else parts


def _characters_and_pairs(run: re.Match[str]) -> str:
    text = run[0]
    return f" {' '.join([*text, *(text[i : i + 2] for i in range(len(text) - 1))])} "


def _letter_pairs(run: re.Match[str]) -> str:
    """Each pair of neighbouring letters, with their marks. A single letter says nothing."""
    letters: list[str] = []
    for character in run[0]:
        letters.append(letters.pop() + character if letters and _is_mark(character) else character)
    return f" {' '.join(map(str.__add__, letters, letters[1:])) or run[0]} "
