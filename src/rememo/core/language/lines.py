"""A text line by line: a page's single statements, and what was typed around a paste."""

import re

from rememo.core.text import sentences, unwrapped

_HEADING = r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?"
_LABEL = r"(?:[-*+] |\d+[.)] )?\*\*([^*]+)\*\*"  # bold words that open a paragraph
_MOST_TYPED_LINES, _MOST_TYPED = 2, 500  # and characters; a longer message is mostly pasted
_LAID_OUT = r"^(?: {4}|\t)|\S(?: {3}|\t)"  # indented, or in columns
_NO_WORD = r"[\d_/\\=|<>{}\[\]]|\w[.:]\w|[a-z][A-Z]|^\W\W+$"


def statements(text: str) -> list[str]:
    """Each sentence, list item or table row, after the heading or label that it stands under."""
    found, heading, is_code = [], "", False
    for line in map(str.strip, unwrapped(text).split("\n")):
        if line.startswith("```"):
            is_code = not is_code
        elif not is_code and (match := re.fullmatch(_HEADING, line)):
            heading = match[1] or match[2]
        else:
            label = re.match(_LABEL, line)
            for sentence in filter(_has_words, sentences(line)):
                above = label[1] if label and label[1] not in sentence else heading
                found.append(f"{above}: {sentence}" if above else sentence)
    return found or sentences(text)


def has_paste(message: str) -> bool:
    """Whether it is long enough to hold a log, a review or a plan."""
    return message.count("\n") >= _MOST_TYPED_LINES or len(message) > _MOST_TYPED


def without_output(message: str) -> str:
    """The message without the pasted lines that a program wrote."""
    lines = message.split("\n")
    return "\n".join(filter(_is_prose, lines)) if has_paste(message) else message


def _is_prose(line: str) -> bool:
    are_words = [not re.search(_NO_WORD, piece) for piece in line.split()]
    return 2 * sum(are_words) >= len(are_words) and not re.search(_LAID_OUT, line)


def _has_words(sentence: str) -> bool:
    return any(map(str.isalnum, sentence))
