"""Redacts a secret where it is repeated without the words that first showed it to be one."""

from collections.abc import Mapping

from rememo.core.secrets.redaction import Redacted, redact, secrets_in
from rememo.core.secrets.scan import MARK
from rememo.core.secrets.values import Grade, grade

_SHORTEST = 8  # characters
_MOST_KEPT = 50  # secrets, since every later text is searched for each


class Repeats:
    """Redacts a series of texts. The secrets that it has met are kept in memory only."""

    def __init__(self, patterns: Mapping[str, str]) -> None:
        self._patterns = patterns
        self._kinds: dict[str, str] = {}  # by secret, oldest first

    def redact(self, text: str) -> Redacted:
        clean, kinds = redact(text, extra=self._patterns)
        if kinds:
            self._learn(text)
        for secret in sorted(filter(clean.__contains__, self._kinds), key=len, reverse=True):
            clean = clean.replace(secret, f"{MARK}{self._kinds[secret]}]")
        return Redacted(clean, kinds)

    def clear(self) -> None:
        self._kinds.clear()

    def _learn(self, text: str) -> None:
        """A password that is a plain word is left out, as the word has other uses."""
        for secret, kind in secrets_in(text, self._patterns).items():
            if len(secret) >= _SHORTEST and grade(secret) >= Grade.MIXED:
                self._kinds[secret] = kind
        self._kinds = dict(list(self._kinds.items())[-_MOST_KEPT:])
