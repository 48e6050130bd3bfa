"""A page as its single statements, so that one of them can answer a question."""

import re

from rememo.core.text import sentences, unwrapped

_HEADING = r"#{1,6} +(.+)|\*\*([^*]+)\*\*:?"
_LABEL = r"(?:[-*+] |\d+[.)] )?\*\*([^*]+)\*\*"  # bold words that open a paragraph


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


def _has_words(sentence: str) -> bool:
    return any(map(str.isalnum, sentence))
