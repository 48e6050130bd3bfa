"""What plainly answers a prompt, although too few words are shared for their weight to show it.

"How do I run the tests?" is answered by whatever holds all of it.
"""

import re

from rememo.core.language.vocabulary import prior
from rememo.recall.prompt.relevance import Match
from rememo.store.index.query import Query

_MOST_WORDS = 5  # telling ones in a question; a longer one is judged by its weight
_MOTTO = 30  # characters in a note such as "Lint with ruff"
_HALF, _MOST_OF_IT = 0.45, 0.6  # shares of a text's weight
# People leave the question mark out, and put it after requests too ("can you…?").
_ASKS = r"(?i)\W*(?:\w+, )?(?:how|what|whats|where|which|who|why|when)\b"
_REMOVAL = r"(?i)(?:\S+: )?(?:revert|remove|drop|delete|retire|replace|stop|rip|get rid|kill)"


class LookUp:
    def __init__(self, query: Query) -> None:
        self._query = query
        self._telling = sum(prior(word) == 1 for word in query.weights)
        self._asks = self._telling <= _MOST_WORDS and re.match(_ASKS, query.text) is not None

    def is_answered_by(self, match: Match) -> bool:
        is_rare = bool(self._query.rare(match.words))
        if match.candidate.kind == "note":
            return self._holds_all(match) or (is_rare and self._names(match))
        if not is_rare or self._telling > _MOST_WORDS or match.signals.covered < _MOST_OF_IT:
            return False
        # The code no longer shows what a commit removed, so a question about it is for the commit.
        if match.candidate.kind == "commit" and re.match(_REMOVAL, match.candidate.text):
            return self._asks or match.signals.is_question
        return self._asks and match.signals.together == match.signals.shared

    def _holds_all(self, note: Match) -> bool:
        """Whether the note holds every word of a short prompt that is more than small talk."""
        if len(note.words) < len(self._query.weights) or self._telling > _MOST_WORDS:
            return False
        signals = note.signals
        is_question = self._asks or signals.is_question
        if len(note.words) == 1:  # "And now the rest" is not about a note that mentions a rest.
            is_alone = len(self._query.text.split()) == 1
            return self._telling > 0 and (is_question or is_alone or signals.headed > 0)
        return self._telling > 0 or is_question or signals.pairs > 0

    def _names(self, note: Match) -> bool:
        """Whether the prompt says its title, a `when` line or half a motto, or asks about it."""
        signals = note.signals
        is_motto = len(note.candidate.text) <= _MOTTO and signals.headed >= _HALF
        # Without meaning, nothing else links "How do we send X?" to "X goes out through Y".
        is_subject = signals.covered >= _HALF and signals.headed > 0 and not signals.cosine
        return note.is_named or is_motto or (self._asks and is_subject)
