"""Takes what must not be stored out of all text, other than a note that the user saves.

That is every secret, a repeat of a secret or of private text that it has met, and what was purged.
It holds the secrets that it has met in memory only; `sessions.secrets` reloads them.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import groupby

from rememo.core.database import Database
from rememo.core.format.note import Note
from rememo.core.secrets.phrases import Phrase, Phrases, repeats_of
from rememo.core.secrets.redaction import Redacted, redact, secrets_in
from rememo.store.state import purged


class Gate:
    def __init__(self, state: Database, project: str, patterns: Mapping[str, str]) -> None:
        self._state, self._project, self._patterns = state, project, patterns
        # Each entry of a conversation names its branch again.
        self._redact = lru_cache(maxsize=8)(partial(redact, extra=patterns))
        self.met: set[str] = set()  # the secrets, and the private texts
        self._secrets, self._private, self._purged = Phrases(), Phrases(), Phrases()
        self._stored: list[Phrase] = []

    def clean(self, text: str, *, is_path: bool = False) -> Redacted:
        """The text as it may be stored. A path keeps a repeated secret, which may name a folder."""
        clean, kinds = self._redact(text)
        if kinds:
            self.learn(text)
        clean = self._private.masked(self._purged.masked(clean))
        return Redacted(clean if is_path else self._secrets.masked(clean), kinds)

    def masked(self, text: str) -> str:
        """The text without what was purged or met before. New secrets are left to redaction."""
        self.learn_purges()
        return self._secrets.masked(self._private.masked(self._purged.masked(text)))

    def masked_note(self, new: Note, old: Note | None) -> Note:
        """`masked`, for the lines and the worded fields that a write brings in."""
        given = _worded_fields(new, old)
        fields = {
            name: [*map(self.masked, value)] if isinstance(value, list) else self.masked(value)
            for name, value in given.items()
        }
        runs = (self.masked(text) if is_new else text for is_new, text in _runs_of_lines(new, old))
        changed = {name: v for name, v in fields.items() if v != given[name]}
        body = "\n".join(runs)
        return new.with_fields(changed).with_body(body) if changed or body != new.body else new

    def learn(self, text: str) -> None:
        """Note the text's secrets, so that they are caught when they stand alone."""
        for secret, kind in secrets_in(text, self._patterns).items():
            if secret not in self.met and (repeats := repeats_of(secret, kind)):
                self.met.add(secret)
                (self._private if kind == "private" else self._secrets).add(repeats)

    def learn_purges(self) -> bool:
        """Load the purged phrases. True if they have changed since the last call."""
        stored, known = purged.of(self._state, self._project), self._stored
        self._stored, self._purged = stored, Phrases(stored)
        return stored != known

    def lift_purges(self, new: Note, old: Note | None) -> None:
        """Let in again the purged phrases that the user has now chosen to save."""
        self.learn_purges()
        for is_new, text in _runs_of_lines(new, old) if self._stored else ():
            purged.remove(self._state, self._purged.found_in(text) if is_new else ())


def _runs_of_lines(new: Note, old: Note | None) -> Iterator[tuple[bool, str]]:
    """The body in runs of lines, each with whether its lines are new."""
    had = set(old.body.split("\n")) if old else set()
    for is_new, lines in groupby(new.body.split("\n"), lambda line: line not in had):
        yield is_new, "\n".join(lines)


def _worded_fields(new: Note, old: Note | None) -> dict[str, str | list[str]]:
    names = ("name", "description", "when", "tags")
    changed = (n for n in names if new.fields.get(n) != (old.fields.get(n) if old else None))
    return {
        n: [*new.items(n)] if isinstance(new.fields.get(n), list) else new.text(n) for n in changed
    }
