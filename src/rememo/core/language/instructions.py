"""Finds the sentences of a prompt that are worded as standing instructions, in English."""

import re

from rememo.core.language import cues

_LONGEST_INSTRUCTION = 400
_LONGEST_TYPED = 4000  # a longer message is mostly pasted, and its rules are someone else's
# Indented, quoted, or a program's complaint: "FutureWarning: In the future, this will fail."
_PASTED_LINE = r"(?m)^(?: {4}|\t| *>|[\w.]+Error:|.*\wWarning:).*"


def instructions_in(prompt: str) -> list[str]:
    if len(prompt) > _LONGEST_TYPED:
        return []
    prose = cues.sentences_outside_code(re.sub(_PASTED_LINE, "", prompt))
    bare = (re.sub(r"(?i)^[-* ]*(?:(?:and|also),? )*", "", sentence) for sentence in prose)
    return [sentence for sentence in bare if _is_instruction(sentence)]


def _is_instruction(sentence: str) -> bool:
    is_whole = len(sentence.split()) > 2 and not sentence.endswith(("?", ":"))
    is_standing = cues.has("standing", sentence) and not cues.has("passing", sentence)
    return is_standing and is_whole and len(sentence) <= _LONGEST_INSTRUCTION
