"""Decoding, hashing and splitting of plain text."""

import json
import os
import re
import unicodedata
from collections.abc import Callable, Sequence

QUESTION_MARKS, COLONS = ("?", "？", "؟"), (":", "：")

_WRAPPED_LINE = (
    r"(?m)^((?![#|])(?=.{45,120}\n)(?: *\S+ ){4}"  # prose of a screen's width; no heading or table
    r"(?:.*[a-z,]|.*[^\s.!?:;{}。！？](?!\n *[A-Z])))\n"  # it ends in a word, or no capital follows
    r"(?= *(?!\d+[.)] |```)[\w`(\"'“])"  # the next is no list item, heading or fence
    r"(?=  |(?:.|\n(?!\n)){0,400}?[.!?:](?:\s|$))"  # and it hangs, or the sentence soon ends
)


def decode(data: bytes) -> str:
    """The text, with `\\n` line ends. Bytes that are not Unicode may be misread."""
    return unix_newlines(data.decode(_encoding_of(data), "replace"))


def is_unicode(data: bytes) -> bool:
    """Whether the bytes are valid UTF-8, UTF-16 or UTF-32, and so can be read without a guess."""
    try:
        data.decode(json.detect_encoding(data))
    except UnicodeDecodeError:
        return False
    return True


def rewritten(data: bytes, mask: Callable[[str], str]) -> bytes:
    """A file's bytes with `mask` applied to its text; the same bytes if that changes nothing.

    A guessed encoding is kept, so that even a wrong guess gives the other characters' bytes back.
    """
    if (masked := mask(text := decode(data))) == text:
        return data
    return masked.encode("utf-8" if is_unicode(data) else _encoding_of(data), "replace")


def _encoding_of(data: bytes) -> str:
    if is_unicode(data):
        return json.detect_encoding(data)
    import chardet  # Slow to load, and seldom needed.

    return chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"] or "latin1"


def unix_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def without_escapes(text: str) -> str:
    """The text without the codes that colour it, or move the cursor, in a terminal."""
    return re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", text) if "\x1b" in text else text


def encodable(text: str) -> str:
    """The text without lone surrogates, which JSON and command lines can carry but UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def digest(data: bytes | str, length: int = 16) -> str:
    import hashlib  # OpenSSL takes milliseconds to load, and most prompts hash nothing.

    data = data.encode(errors="replace") if isinstance(data, str) else data
    return hashlib.sha256(data).hexdigest()[:length]


def fingerprint(text: str) -> str:
    """Equal for two texts that differ only in case, spacing, a bullet or a final stop."""
    return digest(one_line(text).casefold().removeprefix("- ").rstrip(".!。 "))


def accent_forms(text: str) -> set[str]:
    """The text, and each way in which a system may store its accents."""
    return {text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}


def folded(text: str) -> str:
    """The text in a form that ignores letter case, and how a system stores accents."""
    return unicodedata.normalize("NFC", text.casefold())


def one_line(text: str) -> str:
    return " ".join(text.split())


def headline(text: str, limit: int) -> str:
    """The text on one line, cut at a word if need be. For labels: stored text is never cut."""
    line = one_line(text)
    if len(line) <= limit:
        return line
    space = line.rfind(" ", limit // 2, limit - 1)  # A path or a script without spaces has none.
    return line[: space if space > 0 else limit - 1] + "…"


def both_ends(text: str, each: int, gap: str = "\n") -> str:
    """Up to `each` characters from either end of a long text, with `gap` in place of the rest.

    The cuts fall between words, since half of a secret would not be recognised as one.
    """
    if len(text) <= 2 * each:
        return text
    head, tail = text[:each].rsplit(maxsplit=1)[:1], text[-each:].split(maxsplit=1)[-1:]
    return gap.join([*head, *tail])


def counted(number: int, noun: str) -> str:
    """`1 note`, `1,200 notes`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 5) -> str:
    """`a, b`, or `a, b and 3 more` if there are more than `most`."""
    rest = len(names) - most
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def slug(text: str, limit: int = 40) -> str:
    """Lower-case ASCII words joined by dashes; empty if the text has none."""
    plain = unicodedata.normalize("NFKD", text[:400]).encode("ascii", "ignore").decode()
    joined = "-".join(re.findall(r"[a-z0-9]+", plain.lower().replace("'", "")))
    return joined if len(joined) <= limit else joined[: limit + 1].rsplit("-", 1)[0][:limit]


def unwrapped(text: str) -> str:
    """The text with a space for each line end that an editor or git put in mid-sentence.

    It is for choosing what to show of a text. It may join two lines that were meant apart, so
    whatever must find each statement, as forgetting does, goes by the lines as they are.
    """
    return re.sub(_WRAPPED_LINE, r"\1 ", text)


def sentences(text: str) -> list[str]:
    """Lines, split again after each full stop."""
    # Where each choice starts with a character, the search skips to those.
    boundary = r"\n| (?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. )(?<!vs\. )(?<!^\d\. ) *"
    boundary += "" if text.isascii() else "|(?<=[。！？])"
    return [part.strip() for part in re.split(boundary, text, flags=re.M) if part.strip()]


def shell_line(directory: str, command: str) -> str:
    """The command for the user to paste, led by a `cd` if it must run in another folder."""
    import shlex

    quoted = f'"{directory}"' if os.name == "nt" else shlex.quote(directory)
    return f"cd {quoted} && {command}" if directory else command
