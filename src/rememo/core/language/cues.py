"""English wording by which a sentence is proposed for review as a standing instruction."""

import re

from rememo.core.language.words import lowered
from rememo.core.text import sentences

_PATTERNS = {
    "standing": r"\b(?:from now on|from here on|going forward|don't ever)"
    r"|(?:^|[,;:—-] |\b(?:and|also|but|so|please) )in (?:the )?future,"
    r"|^(?:(?:and|also|please|you should|you must|we),? )*(?:always|never) (?!mind|seen|heard)\w"
    r"|^(?:please )?remember(?: that |: )|^(?:whenever|every time) you\b",
    "passing": r"\b(?:for now|this time|today|(?:for|in) this (?:task|session|change|pr|fix))\b"
    r"|^(?:always|never) (?:\w+ed|\w+[^su\W]s|had|was|been|got|did|knew|thought)\b(?<!eed)",
    "everywhere": r"\b(?:(?:all|any) (?:of )?(?:my )?(?:projects?|repos?|repositories)"
    r"|every (?:project|repo|repository))\b",
}
_LONGEST_INSTRUCTION = 400
_LONGEST_TYPED = 4000  # a longer message is mostly pasted, and its rules are someone else's
# Indented, quoted, or a program's complaint: "FutureWarning: In the future, this will fail."
_PASTED_LINE = r"(?m)^(?: {4}|\t| *>|[\w.]+Error:|.*\wWarning:).*"


def has(cue: str, sentence: str) -> bool:
    return re.search(_PATTERNS[cue], lowered(sentence)) is not None


def sentences_outside_code(text: str) -> list[str]:
    """The sentences outside code fences."""
    return [sentence for part in text.split("```")[::2] for sentence in sentences(part)]


def instructions_in(prompt: str) -> list[str]:
    if len(prompt) > _LONGEST_TYPED:
        return []
    prose = sentences_outside_code(re.sub(_PASTED_LINE, "", prompt))
    bare = (re.sub(r"(?i)^[-* ]*(?:(?:and|also),? )*", "", sentence) for sentence in prose)
    return [sentence for sentence in bare if _is_instruction(sentence)]


def _is_instruction(sentence: str) -> bool:
    is_whole = len(sentence.split()) > 2 and not sentence.endswith(("?", ":"))
    is_standing = has("standing", sentence) and not has("passing", sentence)
    return is_standing and is_whole and len(sentence) <= _LONGEST_INSTRUCTION
