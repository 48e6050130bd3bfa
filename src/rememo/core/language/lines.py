"""A text line by line: a page's single statements, and what was typed around a paste."""

import re
from itertools import filterfalse

from rememo.core.text import COLONS, QUESTION_MARKS, sentences, unwrapped

_HEADING = r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?"
_LABEL = r"(?:[-*+] |\d+[.)] )?\*\*([^*]+)\*\*"  # bold words that open a paragraph
_MOST_TYPED_LINES, _MOST_TYPED = 2, 500  # and characters; a longer message is mostly pasted
_LAID_OUT = r"^(?: {4}|\t)|\S(?: {3}|\t)"  # indented, or in columns
_NO_WORD = r"[\d_/\\=|<>{}\[\]]|\w[.:]\w|[a-z][A-Z]|^\W\W+$"
LIST_ITEM = r"(?:[-*+•]|\d+[.)]) "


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
    return "\n".join(filterfalse(looks_pasted, lines)) if has_paste(message) else message


def looks_pasted(line: str) -> bool:
    """Whether the line is laid out, or mostly not words, as code, logs and tables are."""
    bare = line.strip()
    if bare.startswith("|") or (re.search(_LAID_OUT, line) and not re.match(LIST_ITEM, bare)):
        return True
    prose = re.sub(r"`[^`]*`|https?://\S+", "", re.sub(f"^{LIST_ITEM}", "", bare))
    are_words = [not re.search(_NO_WORD, piece) for piece in prose.split()]
    return 2 * sum(are_words) < len(are_words) and not bare.endswith((*COLONS, *QUESTION_MARKS))


def _has_words(sentence: str) -> bool:
    return any(map(str.isalnum, sentence))
