"""English wording by which a sentence is proposed for review as a standing instruction."""

import re

from rememo.core.language.words import lowered
from rememo.core.text import sentences

_PATTERNS = {
    "standing": r"\b(?:from now on|from here on|going forward|in (?:the )?future,|don't ever)"
    r"|^(?:(?:and|also|please|you should|you must|we),? )*(?:always|never) (?!mind|seen|heard)\w"
    r"|^(?:please )?remember(?: that |: )|^(?:whenever|every time) you\b",
    "passing": r"\b(?:for now|this time|today|(?:for|in) this (?:task|session|change|pr|fix))\b"
    r"|^(?:always|never) (?:\w+ed|\w+[^su\W]s|had|was|been|got|did|knew|thought)\b(?<!eed)",
    "everywhere": r"\b(?:(?:all|any) (?:of )?(?:my )?(?:projects?|repos?|repositories)"
    r"|every (?:project|repo|repository))\b",
}
_LOG = (
    r"(?:[\w.]*\w(?:Error|Exception|Warning)(?: \[\w+\])?:|Traceback \(|File \".*\", line \d"
    r"|\[?\d{2,4}[-/]\w+[-/]\d+[ T:]\d\d:|\[?\d\d:\d\d:\d\d|\S+:\d+:(?:\d+:| (?:error|warning))"
    r"|at \S+ \(|npm (?:ERR|WARN)|(?:error|fatal|panic)(?:\[\w+\])?: |E {3}|FAILED |\$ "
    r"|\[?(?:ERROR|INFO|DEBUG|FATAL|TRACE)(?:[:\]]|  | \[| - )|Not Found:"
    r"|No such file|No module named)"
)
_LOG_OR_TYPED = r"\[?(?:WARN(?:ING)?|CRITICAL|[Ww]arning|Error)(?:[:\]]|  | \[| - )"


def has(cue: str, sentence: str) -> bool:
    return re.search(_PATTERNS[cue], lowered(sentence)) is not None


def typed(text: str) -> str:
    """The text without the lines of a pasted log. A lone "Warning:" line may have been typed."""
    lines = text.split("\n")
    if len(lines) == 1:
        return text if not re.match(_LOG, text) else " ".join(sentences(text)[1:])
    is_log = [re.match(_LOG, line.strip()) is not None for line in lines]
    has_log = any(is_log)
    for at, line in enumerate(lines):
        is_introduced = at > 0 and lines[at - 1].rstrip().endswith(":")
        is_continuation = at > 0 and is_log[at - 1] and re.match(r"\s+[^-*\s]", line)
        if is_continuation or ((has_log or is_introduced) and re.match(_LOG_OR_TYPED, line)):
            is_log[at] = True
    return "\n".join(line for line, pasted in zip(lines, is_log, strict=True) if not pasted)


def sentences_outside_code(text: str) -> list[str]:
    """The sentences outside code fences."""
    return [sentence for part in text.split("```")[::2] for sentence in sentences(part)]
