"""Finds the notes that say the same as a text or share its subject, and messages that repeat it."""

import math
import re

from rememo.core.format.keys import Key
from rememo.core.language.compare import SAME, Statement, subject
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.text import fingerprint, one_line, sentences
from rememo.store import meaning
from rememo.store.index import catalog, messages
from rememo.store.index.catalog import KNOWLEDGE, Listed
from rememo.store.index.documents import Doc
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_MOST_REPLACED = 3  # notes that `may_replace` names
_COMPARED = 12  # notes that are nearest by words, and as many by meaning
_SENTENCES_TRACED = 10  # of one text
_MESSAGES_COMPARED = 30  # with each of those sentences
# A reworded change shares little with what it changes, except in its `when` lines. Without those,
# a low likeness in words or in meaning has to do, since a miss costs a wrong answer later.
_LEAST_OVERLAP, _LEAST_COSINE = 0.055, 0.3
# With them: the notes' overlap in words, plus the likeness of their `when` lines.
_LEAST_WITH_WHEN_LINES = {"words": 0.35, "meaning": 0.75}


def twin_of(
    workspace: Workspace, text: str, *, name: str | None = None, scope: str | None = None
) -> Listed | None:
    """The current note that already says the text, so that a repeat makes no second note.

    With a `name`, a note under another title does not count; nor does one outside a given `scope`.
    """
    for note in catalog.with_fingerprint(workspace.index, fingerprint(text)):
        has_same_title = not name or note.name in ("", one_line(name))
        if not note.problem and has_same_title and note.scope == (scope or note.scope):
            stored = workspace.files.load(Key.parse(note.key))  # It may be newer than the index.
            if stored and _exact_form(stored.note.body) == _exact_form(text):
                return note
    return None


def may_replace(workspace: Workspace, key: str) -> list[str]:
    """The keys of current notes that this indexed one may have made outdated, likeliest first.

    They are only the nearest: neither words nor vectors can tell a contradiction from a neighbour.
    """
    if not (new := next(iter(workspace.index.passages(key)), None)):
        return []
    nearest = nearest_notes(workspace, _whole_text(new), new.when_lines)
    return [other for other in nearest if other != key][:_MOST_REPLACED]


def nearest_notes(workspace: Workspace, text: str, when_lines: str = "") -> list[str]:
    """The keys of the current notes on the text's subject, by words and meaning, nearest first."""
    index = workspace.index
    query, hidden = Query(index, text), catalog.hidden_docs(index, KNOWLEDGE)
    meaning.embed_a_few(workspace)
    close = meaning.nearest_in(workspace, "notes", query.text, _COMPARED, but=hidden)
    hits = [*query.best_of_each_kind({"note": _COMPARED}, hidden), *index.docs(close).values()]
    docs = list(dict.fromkeys(hits))
    by_when = _compare_when_lines(workspace, when_lines, [doc for doc in docs if doc.when_lines])
    nearness: dict[str, float] = {}
    for doc, overlap in zip(
        docs, _overlaps(query, [_whole_text(doc) for doc in docs]), strict=True
    ):
        cosine = close.get(doc.id, 0)
        if doc in by_when:
            method, likeness = by_when[doc]
            is_near = overlap + likeness >= _LEAST_WITH_WHEN_LINES[method]
        else:
            is_near = cosine >= _LEAST_COSINE if doc.id in close else overlap >= _LEAST_OVERLAP
        if is_near:
            nearness[doc.key] = max(nearness.get(doc.key, 0), overlap + cosine)
    return sorted(nearness, key=lambda found: -nearness[found])


def messages_saying(workspace: Workspace, text: str) -> list[str]:
    """The messages that restate a sentence of the text, as `host:session#id` sources."""
    sources = []
    for sentence in sentences(text)[:_SENTENCES_TRACED]:
        query = Query(workspace.index, sentence)
        if len(query.weights) < 2:  # One word is too little to know a statement by.
            continue
        statement = Statement(sentence, query.weights)
        for doc in query.best_of_each_kind({"message": _MESSAGES_COMPARED}):
            if any(statement.coverage(subject(said)) >= SAME for said in sentences(doc.text)):
                sources.append(messages.source_of(doc))
    return sources


def _compare_when_lines(
    workspace: Workspace, when_lines: str, docs: list[Doc]
) -> dict[Doc, tuple[str, float]]:
    """How like these each note's `when` lines are, and whether by `words` or by `meaning`."""
    if not (when_lines and docs):
        return {}
    ids = [doc.id for doc in docs]
    by_line = [meaning.cosines(workspace, line, ids) for line in when_lines.splitlines()]
    by_words = _overlaps(Query(workspace.index, when_lines), [doc.when_lines for doc in docs])
    found = {}
    for doc, overlap in zip(docs, by_words, strict=True):
        count = len(doc.when_lines.splitlines())
        close = [c for known in by_line if doc.id in known for c in known[doc.id].parts[:count]]
        found[doc] = ("meaning", max(close)) if close else ("words", overlap)
    return found


def _overlaps(query: Query, texts: list[str]) -> list[float]:
    """The weight of the words that each text shares with the query, relative to both sizes."""
    size = sum(map(prior, query.weights))
    return [
        query.mass(shared) / math.sqrt(size * sum(map(prior, content_words(text))) or 1)
        for text, shared in zip(texts, query.matches(texts), strict=True)
    ]


def _exact_form(text: str) -> tuple[str, list[str]]:
    """Equal for a text and its repeat. Case counts in a flag and in code: `-f` is not `-F`."""
    return fingerprint(text), re.findall(r"(?<![\w-])--?\w+|`[^`]+`", one_line(text))


def _whole_text(doc: Doc) -> str:
    return "\n".join(filter(None, (doc.when_lines, doc.title, doc.text)))
