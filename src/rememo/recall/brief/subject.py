"""Tells a prompt with a subject of its own from "carry on" and "that PR"."""

import re

from rememo.core.language.mentions import code_names
from rememo.core.language.vocabulary import (
    EVERYDAY_WORDS,
    STOP_WORDS,
    content_words,
    is_english,
    prior,
)
from rememo.core.language.words import is_unspaced, words

# "Go on" in the languages that are typed most. Without it, a prompt may only be shorter.
_GO_ON = (
    r"(?i)\b(?:contin[uú](?!ous)|resum[ei]|carry on|keep (?:going|at)|le(?:ft|ave) off|take over"
    r"|hand-?off|remaining|weiter|repren|ripren|retom|kontynu|devam|lanjut|tiếp|продолж|продовж"
    r"|जारी|تابع)\w*|继续|繼續|続[きけ]|계속|이어서|ทำต่อ"
)
# These stand for the work at hand, whatever that is.
_AT_HAND = r"(?i)\b(?:address|branch|ci|conflicts?|diff|lint\w*|merge|pr|push|rebase|status)\b"
_INFLECTION = r"(.)\1?(?:ed|ing)$"


def has_subject(prompt: str) -> bool:
    """False if the prompt names too little.

    Only English has a list of everyday verbs. Elsewhere the verb counts too, so more is allowed.
    """
    rest, says_go_on = re.subn(_GO_ON, " ", re.sub(_AT_HAND, "it", prompt))
    every, named = words(rest), naming_words(rest)
    listed = sum(word in STOP_WORDS or word in EVERYDAY_WORDS for word in every)
    if says_go_on:
        most = 3
    elif 3 * listed >= len(every) and is_english(prompt):
        most = 0 if content_words(rest)[1:] else 1  # "add pagination", but not "ship it"
    else:
        most = 3 if 2 * len(named) <= len(every) else 2
    size = sum(0.5 * prior(word) if is_unspaced(word) else 1 for word in named)
    return size > most or bool(code_names(prompt))


def naming_words(text: str) -> list[str]:
    """Its words, less function words and everyday ones."""
    stems = {word: re.sub(_INFLECTION, r"\1", word) for word in content_words(text)}
    return [word for word, stem in stems.items() if min(prior(word), prior(stem)) > prior("work")]
