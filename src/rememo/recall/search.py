"""Ranked search over notes, single messages and commits."""

from rememo.index import catalog
from rememo.index.documents import Doc
from rememo.recall.query import Query
from rememo.workspace import Workspace

_POSTINGS = 200_000


def search(workspace: Workspace, text: str, limit: int) -> list[tuple[Doc, float]]:
    query = Query(workspace.index, text, literal=True)
    found: dict[tuple[str, str], tuple[Doc, float]] = {}
    for doc, score in query.ranked(limit * 3 + 50, _POSTINGS):
        if len(found) < limit and _is_current(workspace, doc):
            found.setdefault((doc.key, doc.ref), (doc, score))
    return list(found.values())


def _is_current(workspace: Workspace, doc: Doc) -> bool:
    note = catalog.find(workspace.index, doc.key) if doc.kind == "note" else None
    return not note or note.status != "retired"
