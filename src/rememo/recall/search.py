"""Ranked search over notes, single messages and commits."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping

from rememo.core.error_signature import signature
from rememo.core.text import encodable
from rememo.recall.screen import Screen
from rememo.store.index import catalog, selection
from rememo.store.index.documents import Doc, Index
from rememo.store.index.query import Query
from rememo.store.state.messages import ERROR
from rememo.store.workspace import Workspace

_POSTINGS = 200_000  # matches that BM25 may score; the commonest words are dropped beyond that
_POOL, _SPARE = 180, 20  # documents fetched beyond the limit, with and without reordering
_EXPANDED = 50  # the best messages, whose neighbours are considered too
# An answer seldom repeats the words of its question, so a message borrows from those around it.
_BORROWED = {-2: 0.25, -1: 0.35, 1: 0.2, 2: 0.1}
_WHOLE_CONVERSATION = 0.5  # of the best score in its conversation, added to each message
_NAMED_SPEAKER = 1.7  # times the score, when the query names who spoke
_PARTIAL_HISTORY = 0.9  # times the score, so that notes lead among partial matches
_MOST_FRAGMENTS, _LONGEST_PARTIAL = 5, 200  # words and characters; a partial match scans all text
_MEANING = 0.45  # of the best score by words
_RELATED = 0.25  # a cosine that texts on different subjects seldom reach


def search(
    workspace: Workspace,
    text: str,
    limit: int,
    meaning: Mapping[int, float] | None = None,
    only: Collection[int] | None = None,
) -> list[tuple[Doc, float]]:
    """Best first, each with its score relative to the best.

    `meaning` holds the nearest documents by embedding, each with its cosine. `only` holds the ids
    of the documents that may be found; without it, all may be but checkpoints.
    """
    index, screen, text = workspace.index, Screen(workspace), encodable(text)
    query = Query(index, text, literal=True)
    # Context and meaning can lift a document from far down; with neither, the order stands.
    is_reordered = meaning or index.has_history_since("")
    pool = 2 * limit + (_POOL if is_reordered else _SPARE)
    kinds = catalog.SHOWN_BY_DEFAULT if only is None else catalog.ANY_KIND
    by_words = dict(query.ranked(pool, _POSTINGS, catalog.hidden_docs(index, kinds), only=only))
    scores = _with_meaning(index, by_words, meaning or {})
    scores = {doc: score for doc, score in scores.items() if screen.admits(doc)}
    if len(query.weights) > 1:  # One word is a look-up, not a question.
        scores = _with_context(index, query, scores)
    scores = _with_partial_words(index, query, text, scores, limit, only)
    scores = _with_exact_matches(index, text, scores)
    ranked = sorted(scores, key=lambda doc: (scores[doc], doc.time), reverse=True)
    allowed = (doc for doc in ranked if only is None or doc.id in only)
    current = (doc for doc in allowed if not _is_outdated_talk(screen, doc))
    found = first_shown(workspace, current, limit)
    return [(doc, scores[doc] / scores[found[0]]) for doc in found]


def first_shown(workspace: Workspace, docs: Iterable[Doc], limit: int) -> list[Doc]:
    """The first documents that may be shown, with one passage of each note, message or commit."""
    screen = Screen(workspace)
    found: dict[tuple[str, str], Doc] = {}
    for doc in docs:
        if len(found) == limit:
            break
        if screen.admits(doc) and not catalog.is_retired(workspace.index, doc.key):
            found.setdefault((doc.key, doc.ref), doc)
    return list(found.values())


def fragments_in(text: str) -> list[str]:
    """The words of a query that is short enough for some of them to be unfinished."""
    fragments = [word for word in text.split() if any(map(str.isalnum, word))]
    is_short = len(fragments) <= _MOST_FRAGMENTS and len(text) <= _LONGEST_PARTIAL
    return fragments if is_short else []


def _is_outdated_talk(screen: Screen, doc: Doc) -> bool:
    return doc.kind == "message" and any(screen.withdrawn.superseded_in(doc.text))


def _with_partial_words(
    index: Index,
    query: Query,
    text: str,
    scores: dict[Doc, float],
    limit: int,
    only: Collection[int] | None,
) -> dict[Doc, float]:
    """Adds the texts that hold every fragment of the query, even inside a word.

    They lead if some fragment is no whole word in the index, and otherwise only fill the limit.
    """
    is_unfinished = not all(query.frequencies.values())
    if not (fragments := fragments_in(text)) or not (is_unfinished or len(scores) < limit):
        return scores
    holders = selection.holding(index, fragments, limit + _POOL, only)
    best, worst = max(scores.values(), default=1), min(scores.values(), default=1)
    given = 2 * best if is_unfinished else worst / 2
    partial = {doc: given * (1 if doc.kind == "note" else _PARTIAL_HISTORY) for doc in holders}
    return scores | partial if is_unfinished else partial | scores


def _with_exact_matches(index: Index, text: str, scores: dict[Doc, float]) -> dict[Doc, float]:
    """A commit whose hash is given, or an error that is pasted, comes before talk of it."""
    hashes = re.findall(rf"\b{selection.HASH}\b", text)[:_MOST_FRAGMENTS]
    exact = [doc for start in hashes for doc in selection.with_hash(index, start)]
    if line := signature(text).partition("\n")[0]:
        exact += selection.with_role_holding(index, ERROR, line)
    return scores | dict.fromkeys(exact, 2 * max(scores.values(), default=1))


def _with_meaning(
    index: Index, by_words: dict[Doc, float], cosines: Mapping[int, float]
) -> dict[Doc, float]:
    """The scores by words with a share for closeness in meaning added, best first."""
    best, nearest = max(by_words.values(), default=1), max(cosines.values(), default=0)
    if not by_words:  # Something is always nearest; alone, it has to be near.
        cosines = {doc: cosine for doc, cosine in cosines.items() if cosine >= _RELATED}
    floor = min(cosines.values(), default=0) - 0.01
    scores = dict(by_words)
    for doc in index.docs(cosines).values():
        if doc in by_words or doc.kind == "message" or cosines[doc.id] >= _RELATED:
            share = (cosines[doc.id] - floor) / (nearest - floor)
            scores[doc] = scores.get(doc, 0) + _MEANING * best * share
    return dict(sorted(scores.items(), key=lambda pair: -pair[1]))


def _with_context(index: Index, query: Query, own: dict[Doc, float]) -> dict[Doc, float]:
    """The scores with what each message gains from its neighbours, conversation and speaker."""
    hits = [doc for doc in own if doc.kind == "message"][:_EXPANDED]
    if not hits:
        return own
    borrowed: dict[Doc, dict[int, float]] = defaultdict(dict)
    for hit in hits:
        window = index.around(hit, 2, 2)
        centre = window.index(hit) if hit in window else 0
        for place, doc in enumerate(window):
            borrowed[doc][hit.id] = _BORROWED.get(centre - place, 0) * own[hit]
    best_in: dict[str, float] = {}
    for doc, score in own.items():
        best_in.setdefault(doc.key, score)
    scores = {}
    for doc in {*own, *borrowed}:
        score = (
            own.get(doc, 0) + sum(borrowed[doc].values()) + _WHOLE_CONVERSATION * best_in[doc.key]
        )
        is_named = doc.kind == "message" and doc.title.lower() in query.weights
        scores[doc] = score * _NAMED_SPEAKER if is_named else score
    return scores
