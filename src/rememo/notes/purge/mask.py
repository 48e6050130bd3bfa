"""Replaces a purge's traces in one text, key, JSON value or note's file."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote

from rememo.core.format import blocks
from rememo.core.format.exchange import AGENT, PLAN, SUBAGENT, SUMMARY, USER
from rememo.core.format.keys import RESERVED, Key
from rememo.core.format.note import Note
from rememo.core.secrets import phrases
from rememo.core.secrets.phrases import MASK, WORD, Phrase, Phrases
from rememo.core.secrets.redaction import redact, secrets_in
from rememo.core.secrets.scan import Found, lower, replaced
from rememo.core.text import decode, rewritten, slug
from rememo.notes.purge.traces import GENERATED_KEY, Traces, is_distinctive
from rememo.store.files import authorship

IN_A_NAME = MASK.strip("[]")  # the mask as it stands in a file name
_SHORTEST_CUT = 8  # characters of a trace's start, before an ellipsis; more if it has spaces
_LONGEST_CUT = 400
_SHORTEST_SLUG = 4
# A key with its scope, a [[link]], or the target of a Markdown link to a note.
_NAMES_A_NOTE = (
    r"(?:(?<=project:)|(?<=personal:)|(?<=team:))[^\s\])\"'`,]+|(?<=\[\[)[^\]\[|#\n]+"
    r"|(?<=\]\()[^\s)]+\.md"
)
# What rememo writes in a note: fields, markers, and the headings and labels of a checkpoint.
_OWN_FIELDS = {
    *("id", "type", "status", "origin", "created", "updated", "expires", "sources", "seals"),
    *("host", "session", "started", "continues", "conversation", "siblings", "machine", "commit"),
    *("worktree", authorship.FIELD),
}
_MARKER = r"^<!-- /?rememo:.* -->$"
_LABELS = (
    rf"^## .*|^- (?:(?:{USER}|{AGENT}|{PLAN}|{SUMMARY}|{SUBAGENT})"
    r"(?:, (?:refusing|answering|unattended))?"
    r"(?=[: ])|commit(?= )|pull request(?= ))|(?<=`): exit .*|(?<=`) fails \(exit.*"
    r"|\(\d+ (?:edits|more left out|more are in the conversation)\)"
)
_BLOCK = r"(?ms)^<!-- rememo:(\S+) -->\n(.*?)^<!-- /rememo:\1 ([0-9a-f ]*)-->$"


class Mask:
    """Masks the phrases that the gate keeps out, and the forms that only stored text gives them.

    Those are labels that were cut short, file names, and keys. `patterns` are add-ons' patterns
    for secrets.
    """

    def __init__(self, traces: Traces, patterns: Mapping[str, str]) -> None:
        self._patterns, self._secrets = patterns, set(traces.secrets)
        distinctive = list(filter(is_distinctive, traces.secrets))
        literals = [*traces.literals, *distinctive]
        self._phrases = Phrases([*traces.phrases(), *(Phrase.of(s, "exact") for s in distinctive)])
        self._in_names = _name_pattern(literals)
        self._key = _key_pattern(Key.parse(traces.key)) if traces.key else ""
        texts = [*traces.texts, *distinctive]
        self._by_start: dict[str, list[str]] = {}
        for words in (" ".join(re.findall(WORD, lower(text))) for text in texts):
            self._by_start.setdefault(words[:_SHORTEST_CUT], []).append(words)
        path = traces.key.partition(":")[2]
        spellings = [*texts, *traces.secrets, *map(slug, literals), path, quote(path)]
        self._clues = set(map(phrases.clue_of, filter(None, spellings)))

    def may_find(self, text: str) -> bool:
        """A quick test, false only if the text surely holds no trace."""
        return "…" in text or bool(phrases.clues_in(self._clues, lower(text)))

    def finds(self, text: str) -> bool:
        return self.text(text) != text

    def text(self, text: str) -> str:
        if not self.may_find(text):
            return text
        if self._key:
            text = re.sub(self._key, MASK, text)
        if any(secret in text for secret in self._secrets):
            text = MASK if text in self._secrets else redact(text, extra=self._patterns).text
        if self._in_names:
            text = re.sub(_NAMES_A_NOTE, lambda key: self.path(key[0]), text)
        return self._phrases.masked(replaced(text, self._shortened_traces(lower(text))))

    def path(self, path: str) -> str:
        """A note's path, masked. Paths that rememo names itself stay as they are."""
        if not self._in_names or path.startswith(tuple(RESERVED)):
            return path
        return re.sub(self._in_names, IN_A_NAME, path)

    def key(self, key: str) -> str:
        scope, colon, path = key.rpartition(":")
        return f"{scope}{colon}{self.path(path)}"

    def json(self, value: Any) -> Any:
        """A JSON value, masked. So are its names, unless they look like rememo's own fields."""
        if isinstance(value, dict):
            return {
                name if re.fullmatch(r"[a-z_]*", str(name)) else self.json(name): self.json(item)
                for name, item in value.items()
            }
        if isinstance(value, list):
            return [self.json(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def note(self, data: bytes, *, is_checkpoint: bool = False) -> bytes:
        """A note's file with only the users' text masked. The same bytes if it holds no trace."""
        if not self.may_find(decode(data)):
            return data
        if (note := Note.parse(data)).problem:
            return rewritten(data, self.text)
        fields = {
            name: new
            for name, old in note.fields.items()
            if name not in _OWN_FIELDS and (new := self._field(name, old)) != old
        }
        own = f"(?m)({_MARKER}|{_LABELS})" if is_checkpoint else f"(?m)({_MARKER})"
        parts = re.split(own, note.body)
        parts[::2] = map(self.text, parts[::2])
        header = note.with_fields(fields).header
        header = re.sub(r"(?m)^\s*#.*", lambda comment: self.text(comment[0]), header)
        if (header, body := "".join(parts)) == (note.header, note.body):
            return data
        masked = Note(self._with_new_marks(note.body, body), header, crlf=note.crlf)
        return authorship.mark_after_masking(note, masked).to_bytes()

    def _field(self, name: str, value: object) -> object:
        if name.startswith("supersedes") and isinstance(value, list):
            return [self.key(str(key)) for key in value]
        return self.json(value)

    def _with_new_marks(self, old: str, new: str) -> str:
        """The masked body with new line marks, or rememo's masked lines would look hand-written."""
        added = {
            self.text(line)
            for _, lines, marks in re.findall(_BLOCK, old)
            for line in lines.split("\n")
            if blocks.line_mark(line) not in marks.split()
        }

        def marked(block: re.Match[str]) -> str:
            ours = (line for line in block[2].split("\n") if line.strip() and line not in added)
            head = block[0][: block.start(3) - block.start()]
            return f"{head}{' '.join(map(blocks.line_mark, ours))} -->"

        return new if old == new else re.sub(_BLOCK, marked, new)

    def _shortened_traces(self, lowered: str) -> Iterator[Found]:
        """Where the start of a trace stands before an ellipsis."""
        for end in (cut.start() for cut in re.finditer(r"[^\w\n]{0,4}…", lowered)):
            found = list(re.compile(WORD).finditer(lowered, max(end - _LONGEST_CUT, 0), end))
            for first in range(len(found)):
                start = " ".join(word[0] for word in found[first:])
                is_long = len(start) >= _SHORTEST_CUT * (1.5 if " " in start else 1)
                traces = self._by_start.get(start[:_SHORTEST_CUT], ()) if is_long else ()
                if any(trace.startswith(start) and trace != start for trace in traces):
                    yield found[first].start(), end, MASK
                    break


class SecretSearch(Mask):
    """A mask that only collects secrets, so that a search reads just what a purge would."""

    def __init__(self, patterns: Mapping[str, str], at_most: float) -> None:
        super().__init__(Traces(), patterns)
        self.found: dict[str, str] = {}  # the kind of each secret
        self._room = at_most  # characters

    @property
    def is_complete(self) -> bool:
        return self._room >= 0

    def may_find(self, text: str) -> bool:
        return self.is_complete

    def text(self, text: str) -> str:
        if text and self.is_complete:
            self._room -= len(text)
            self.found |= secrets_in(text, self._patterns)
        return text


def _name_pattern(literals: list[str]) -> str:
    """A pattern for the literals in file names: as they are, as slugs, or a distinctive part."""
    forms = set()
    for literal in literals:
        slugs = map(slug, (literal, *filter(is_distinctive, re.findall(WORD, literal))))
        forms |= {rf"(?<![a-z0-9]){s}(?![a-z0-9])" for s in slugs if len(s) >= _SHORTEST_SLUG}
        forms |= {re.escape(literal)} if literal not in IN_A_NAME else set()
    return "|".join(sorted(forms, key=len, reverse=True))


def _key_pattern(key: Key) -> str:
    """A pattern for the places where a text names the purged note.

    A key such as `plan` is also a plain word, so it counts only with its scope or as a link.
    """
    path = f"(?:{re.escape(key.path)}|{re.escape(quote(key.path))})"
    if re.match(GENERATED_KEY, key.path):
        return rf"(?<![\w-]){path}(?![\w/-])"
    return rf"(?<={key.scope}:){path}(?![\w/-])|(?<=\]\(){path}(?=\.md\))|(?<=\[\[){path}(?=\]\])"
