"""Notes on the same subject as a text."""

from rememo.index import catalog
from rememo.index.catalog import Listed
from rememo.index.vocabulary import content_words
from rememo.recall.query import Query
from rememo.workspace import Workspace

SAME_SUBJECT = 0.5
_MOST = 3


def similar(workspace: Workspace, text: str, *, but: str = "") -> list[tuple[Listed, float]]:
    """Current notes, best first, each with the share of words in common, from 0 to 1."""
    query = Query(workspace.index, text)
    docs = [doc for doc, _ in query.ranked(12) if doc.kind == "note" and doc.key != but]
    found: dict[str, tuple[Listed, float]] = {}
    for doc, shared in zip(docs, query.matches([doc.text for doc in docs]), strict=True):
        sizes = len(query.weights) + len(content_words(doc.text))
        overlap = min(2 * len(shared) / sizes, 1.0)
        note = catalog.find(workspace.index, doc.key) if overlap >= SAME_SUBJECT else None
        if note and note.status != "retired" and note.type not in ("checkpoint", "slot"):
            found.setdefault(note.key, (note, overlap))
    return sorted(found.values(), key=lambda pair: -pair[1])[:_MOST]
