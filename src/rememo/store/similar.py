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

_MOST = 3  # notes in an answer
_COMPARED = 12  # of the best by words, and again by meaning
_SENTENCES_TRACED, _MESSAGES_COMPARED = 10, 30  # of one text, and with each of its sentences
# (word overlap, cosine): either makes a note worth showing. A reworded change shares little with
# what it changes, except in its `when` lines. A wrong guess costs a line, and a miss costs a
# wrong answer later, so these are low.
_WITH_WHEN, _WITHOUT_WHEN = (0.14, 0.4), (0.055, 0.27)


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
    nearest = nearest_notes(workspace, _all_of(new), has_when=bool(new.when_lines))
    return [other for other in nearest if other != key][:_MOST]


def nearest_notes(workspace: Workspace, text: str, *, has_when: bool = False) -> list[str]:
    """The keys of the current notes on the text's subject, by words and meaning, nearest first.

    `has_when` says that the text includes `when` lines.
    """
    index = workspace.index
    query, hidden = Query(index, text), catalog.hidden_docs(index, KNOWLEDGE)
    meaning.embed_a_few(workspace)
    close = meaning.nearest_in(workspace, "notes", query.text, _COMPARED, but=hidden)
    hits = [*query.best_of_each_kind({"note": _COMPARED}, hidden), *index.docs(close).values()]
    docs = list(dict.fromkeys(hits))
    texts = [_all_of(doc) for doc in docs]
    own_size = sum(map(prior, query.weights))
    nearness: dict[str, float] = {}
    for doc, theirs, shared in zip(docs, texts, query.matches(texts), strict=True):
        sizes = own_size * sum(map(prior, content_words(theirs)))
        overlap, cosine = query.mass(shared) / math.sqrt(sizes or 1), close.get(doc.id, 0)
        least = _WITH_WHEN if has_when and doc.when_lines else _WITHOUT_WHEN
        if overlap >= least[0] or cosine >= least[1]:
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


def _exact_form(text: str) -> tuple[str, list[str]]:
    """Equal for a text and its repeat. Case counts in a flag and in code: `-f` is not `-F`."""
    return fingerprint(text), re.findall(r"(?<![\w-])--?\w+|`[^`]+`", one_line(text))


def _all_of(doc: Doc) -> str:
    return "\n".join(filter(None, (doc.when_lines, doc.title, doc.text)))
