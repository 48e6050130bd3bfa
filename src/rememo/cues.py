"""English wording that marks a sentence as a rule, a correction, a decision or a claim."""

import re

from rememo.text import sentences

_PATTERNS = {
    "rule": r"\b(?:never|always|must|mustn't|do not|don't|shouldn't|should not|avoid|only|without"
    r"|make sure|ensure|keep|leave|stick to|prefer|from now on|has to|have to|needs? to stay"
    r"|not allowed|constraint|requirement|important|no new|at most|at least|remember)\b",
    "standing": r"\b(?:from now on|from here on|going forward|in (?:the )?future,|don't ever)"
    r"|^(?:(?:and|also|please|you should|you must|we),? )*(?:always|never) (?!mind|seen|heard)\w"
    r"|^(?:please )?remember(?: that |: )|^(?:whenever|every time) you\b",
    "passing": r"\b(?:for now|this time|today|(?:for|in) this (?:task|session|change|pr|fix))\b"
    r"|^(?:always|never) (?:\w+ed|\w+[^su\W]s|had|was|been|got|did|knew|thought)\b(?<!eed)",
    "everywhere": r"\b(?:(?:all|any) (?:of )?(?:my )?(?:projects?|repos?|repositories)"
    r"|every (?:project|repo|repository))\b",
    "correction": r"^(?:no|nope|not|wrong|stop|wait|actually|careful|close|almost)\b"
    r"|\b(?:instead|rather than|that's (?:wrong|not)|i (?:said|meant|told you)|except|, not)\b",
    "decision": r"\b(?:decided?|decision|settled|agreed|going with|go with|let's use|chose"
    r"|we(?:'ll| will) use|switch(?:ed|ing)? to|final (?:rule|answer|plan))\b",
    "claim": r"\b(?:tests?|checks?|suite|build|lint|ci)\b.{0,40}\b(?:pass(?:es|ed|ing)?|green"
    r"|succeed(?:s|ed)?|clean)\b|\b(?:fixed|verified|works now|now works)\b",
    "unfinished": r"\b(?:still (?:fails?|failing|needs?|to do|open|broken|missing)|not yet|todo"
    r"|remaining|remains|left to|haven't|have not|unfinished|couldn't|could not|blocked)\b",
    "next": r"^next\b|\b(?:next step|next,|i(?:'ll| will) (?:now|next|then)|then i(?:'ll| will))",
}


def has(cue: str, sentence: str) -> bool:
    return re.search(_PATTERNS[cue], sentence.lower().replace("\u2019", "'")) is not None


def prose(text: str) -> list[str]:
    """The sentences outside code fences."""
    return [sentence for part in text.split("```")[::2] for sentence in sentences(part)]
