"""Takes what must not be stored out of all text, other than a note that the user saves.

That is every secret, what was purged, and a repeat of a secret, of private text or of a paused
message. It holds what it has met in memory only; `sessions.secrets` reloads that.
"""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import chain, groupby

from rememo.core.database import Database
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.secrets.phrases import Phrase, Phrases, is_plain, repeats_of
from rememo.core.secrets.redaction import Redacted, redact, secrets_in
from rememo.core.secrets.scan import MARK
from rememo.core.text import both_ends, sentences
from rememo.errors import BadInput
from rememo.store.state import purged

_READ_OF_A_PROMPT = 2000  # characters at either end; between them is a paste
_TELLING_SENTENCE = 30  # bytes; an agent says a shorter one, such as "Understood.", of anything


class Gate:
    def __init__(self, state: Database, project: str, patterns: Mapping[str, str]) -> None:
        self._state, self._project, self._patterns = state, project, patterns
        # Each entry of a conversation names its branch again.
        self._redact = lru_cache(maxsize=8)(partial(redact, extra=patterns))
        self.met: set[str] = set()  # the secrets, private texts and paused messages
        self._secrets, self._private, self._purged = Phrases(), Phrases(), Phrases()
        self._stored: list[Phrase] = []
        # Plain passwords and paused words have other uses. They pass once they are used openly.
        self._unless_open = Phrases()
        self._open: list[str] = []
        self._unread: list[Iterable[str]] = []

    def clean(self, text: str, *, is_path: bool = False) -> Redacted:
        """The text as it may be stored. A path keeps a repeated secret, which may name a folder."""
        clean, kinds = self._redact(text)
        if kinds:
            self.learn(text)
        clean = self._private.masked(self._purged.masked(clean))
        return Redacted(clean if is_path else self._without_secrets(clean), kinds)

    def masked(self, text: str) -> str:
        """The text without what was purged or met before. New secrets are left to redaction."""
        self.learn_purges()
        return self._without_secrets(self._private.masked(self._purged.masked(text)))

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

    def check_key(self, key: Key) -> None:
        """A new note's key cannot be masked, as its writer would not find it again."""
        if not key.is_slot and self.masked(key.path) != key.path:
            raise BadInput("That key holds secret, private or purged text. Choose another.")

    def learn(self, text: str) -> None:
        """Note the text's secrets, so that they are caught when they stand alone."""
        for secret, kind in secrets_in(text, self._patterns).items():
            if secret in self.met or not (repeats := repeats_of(secret, kind)):
                continue
            self.met.add(secret)
            if kind == "private":
                self._private.add(repeats)
            elif not is_plain(secret):
                self._secrets.add(repeats)
            elif not Phrases(repeats).found_in(self._redact(text).text):  # MYSQL_PASSWORD=mysql
                self._unless_open.add(repeats)

    def learn_paused(self, prompt: str) -> None:
        if prompt not in self.met:
            self.met.add(prompt)
            self._unless_open.add(repeats_of(both_ends(prompt, _READ_OF_A_PROMPT), "private"))

    def learn_paused_answer(self, answer: str) -> None:
        """Only its sentences: an agent's names and phrases come up in all of its work."""
        if answer not in self.met:
            self.met.add(answer)
            said = sentences(both_ends(answer, _READ_OF_A_PROMPT))
            long = (text for text in said if len(text.encode()) >= _TELLING_SENTENCE)
            self._unless_open.add(Phrase.of(text, "words", f"{MARK}private]") for text in long)

    def allow(self, texts: Iterable[str]) -> None:
        """Note what the session has said openly. It is read only if a repeat turns up."""
        self._unread.append(texts)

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

    def _without_secrets(self, text: str) -> str:
        text = self._secrets.masked(text)
        if not (repeats := self._unless_open.found_in(text)):
            return text
        self._open += [self._redact(said).text for said in chain(*self._unread)]
        self._unread.clear()
        self._unless_open.remove(set().union(*map(Phrases(repeats).found_in, self._open)))
        return self._unless_open.masked(text)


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
