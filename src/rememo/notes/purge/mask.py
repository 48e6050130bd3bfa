"""Replaces a purge's traces in one text, key or JSON value."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from rememo.core.format.keys import RESERVED, Key
from rememo.core.secrets.redaction import redact
from rememo.core.text import slug
from rememo.notes.purge.sentences import Sentences, clue_of, clues_in, lower
from rememo.notes.purge.traces import WORD, Traces, is_telling
from rememo.store.files.tombstones import MASK

IN_A_NAME = MASK.strip("[]")  # the mask as it stands in a file name
_SHORTEST_CUT = 8  # characters of a literal's start, before an ellipsis
_SHORTEST_SLUG = _SHORTEST_LABEL = 4  # characters
# A key with its scope, a [[link]], or the target of a Markdown link to a note.
_NAMES_A_NOTE = (
    r"(?:(?<=project:)|(?<=personal:)|(?<=team:))[^\s\])\"'`,]+|(?<=\[\[)[^\]\[|#\n]+"
    r"|(?<=\]\()[^\s)]+\.md"
)


class Mask:
    """Finds and replaces traces. `patterns` are add-ons' patterns for secrets.

    A key names the purged note only `at_home`, in its own project. A `quoting` mask is for text
    that is known to quote the note, and also takes its short sentences and labels wherever they
    stand.
    """

    def __init__(
        self,
        traces: Traces,
        patterns: Mapping[str, str],
        *,
        at_home: bool = True,
        quoting: bool = False,
    ) -> None:
        self._patterns = patterns
        self._secrets = set(traces.secrets)
        self._literals: dict[str, list[str]] = {}  # by clue
        literals = [*traces.literals, *filter(is_telling, traces.secrets)]
        for literal in sorted(literals, key=len, reverse=True):
            self._literals.setdefault(clue_of(literal), []).append(literal)
        self._in_names = _name_pattern(literals)
        self._key = _key_pattern(Key.parse(traces.key), at_home, quoting) if traces.key else ""
        short = [*traces.short_sentences, *(x for x in traces.labels if len(x) >= _SHORTEST_LABEL)]
        self._sentences = (
            Sentences([*traces.sentences, *short])
            if quoting
            else Sentences(traces.sentences, traces.short_sentences)
        )
        spellings = [*literals, *traces.secrets, *map(slug, literals), *_spellings(traces.key)]
        self._clues = {*self._sentences.clues, *map(clue_of, filter(None, spellings))}

    def may_find(self, text: str) -> bool:
        """A quick test, false only if the text surely holds no trace."""
        return "…" in text or bool(clues_in(self._clues, lower(text)))

    def finds(self, text: str) -> bool:
        return self.text(text) != text

    def text(self, text: str) -> str:
        if not self.may_find(text):
            return text
        if self._key:
            text = re.sub(self._key, MASK, text)
        text = _replaced(text, sorted(self._sentences.spans(lower(text))))
        if any(secret in text for secret in self._secrets):
            text = MASK if text in self._secrets else redact(text, extra=self._patterns).text
        if self._in_names:
            text = re.sub(_NAMES_A_NOTE, lambda key: self.path(key[0]), text)
        for clue in self._literals if "…" in text else clues_in(self._literals, lower(text)):
            for literal in self._literals[clue]:
                text = _without(literal, text)
        return text

    def path(self, path: str) -> str:
        """A note's path, masked. Paths that rememo names itself stay as they are."""
        if not self._in_names or path.startswith(tuple(RESERVED)):
            return path
        return re.sub(self._in_names, IN_A_NAME, path)

    def key(self, key: str) -> str:
        scope, colon, path = key.partition(":")
        return f"{scope}{colon}{self.path(path)}"

    def json(self, value: Any) -> Any:
        """A JSON value, masked. So are its names, unless they look like rememo's own fields.

        Older stores have commands as names.
        """
        if isinstance(value, dict):
            return {
                name if re.fullmatch(r"[a-z_]*", str(name)) else self.json(name): self.json(item)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.json(item) for item in value]
        return self.text(value) if isinstance(value, str) else value


def _replaced(text: str, spans: list[tuple[int, int]]) -> str:
    """The text with a mask in place of each of the sorted spans, which may overlap."""
    parts, position = [], 0
    for start, end in spans:
        if start >= position:
            parts += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*parts, text[position:]])


def _without(literal: str, text: str) -> str:
    """The text with the literal masked, also where it is cut short by an ellipsis."""
    text = MASK.join(part.replace(literal, MASK) for part in text.split(MASK))
    if "…" in text and literal[:_SHORTEST_CUT] in text:
        for length in range(len(literal) - 1, _SHORTEST_CUT - 1, -1):
            text = text.replace(f"{literal[:length]}…", f"{MASK}…")
    return text


def _name_pattern(literals: list[str]) -> str:
    """A pattern for the literals in file names: as they are, as slugs, or a telling part."""
    forms = set()
    for literal in literals:
        parts = filter(is_telling, WORD.findall(literal))
        slugs = (slug(text) for text in (literal, *parts))
        forms |= {rf"(?<![a-z0-9]){s}(?![a-z0-9])" for s in slugs if len(s) >= _SHORTEST_SLUG}
        forms |= {re.escape(literal)} if literal not in IN_A_NAME else set()
    return "|".join(sorted(forms, key=len, reverse=True))


def _spellings(key: str) -> set[str]:
    path = key.partition(":")[2]
    return {path, quote(path)}


def _key_pattern(key: Key, at_home: bool, quoting: bool) -> str:
    """A pattern for the places where a text names the purged note.

    A key such as `plan` is also a plain word, and in another project another note. So it counts
    only with its scope or as a link, unless it has a generated suffix.
    """
    is_generated = re.search(r"-[0-9a-f]{6}$", key.path)
    is_ours = at_home or key.scope == "personal"
    forms = []
    for path in map(re.escape, _spellings(str(key))):
        if quoting:  # The log says after a key which of the note's words had matched.
            forms.append(rf"(?m:(?<=^{key.scope}:){path}: .*)")
        if is_generated:
            forms.append(rf"(?<![\w-]){path}(?![\w/-])")
        elif is_ours:
            forms.append(rf"(?<={key.scope}:){path}(?![\w/-])")
            forms.append(rf"(?<=\]\(){path}(?=\.md\))|(?<=\[\[){path}(?=\]\])")
    return "|".join(forms)
