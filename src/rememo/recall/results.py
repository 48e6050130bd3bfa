"""The results of `search`, `recall` and `brief`, as the records that the API returns."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from rememo.core.error_signature import signature
from rememo.core.file_history import FileHistory
from rememo.core.text import encodable
from rememo.recall.filters import NO_FILTERS, Filters, check_limit
from rememo.recall.packer import Packed
from rememo.recall.search import first_shown, fragments_in, search
from rememo.records import Context, Hit, Hits, Judgement
from rememo.sessions.resume import resume_command
from rememo.store import meaning, refresh
from rememo.store.index import catalog, messages, selection
from rememo.store.index.documents import Doc
from rememo.store.index.query import Query
from rememo.store.state.messages import ERROR
from rememo.store.workspace import Workspace

_NEAREST = 200  # documents that are considered for their meaning
_MOST_HITS = 10**6
_AT_ONCE = 200  # documents read from the index at a time
_ENOUGH_WORDS, _CLOSE = 0.4, 0.4  # a share of the query's weight, and a cosine: below both is weak


def hits(workspace: Workspace, query: str, limit: int, filters: Filters = NO_FILTERS) -> Hits:
    """The best matches or, with filters and no query, the newest of what passes them."""
    check_limit(limit)
    found = _found(workspace, encodable(query), min(limit, _MOST_HITS), filters)
    warnings = tuple(_warnings(workspace, filters, found))
    return Hits(tuple(found), meaning.method(workspace), warnings)


def context(packed: Packed, *, explain: bool = False) -> Context:
    candidates = tuple(Judgement(*verdict) for verdict in packed.verdicts) if explain else ()
    return Context(packed.text, packed.keys, packed.omitted, candidates)


def _found(workspace: Workspace, text: str, limit: int, filters: Filters) -> list[Hit]:
    passing = filters.documents(workspace)
    if not text.strip():
        newest = first_shown(workspace, _docs(workspace, passing or []), limit)
        return [_hit(workspace, doc, 1.0, is_weak=False) for doc in newest]
    only = None if passing is None else set(passing)
    cosines = meaning.nearest(workspace, text, _NEAREST, only=only)
    ranked = search(workspace, text, limit, cosines, only)
    weak = _weak(workspace, text, [doc for doc, _ in ranked], cosines)
    return [_hit(workspace, doc, score, is_weak=doc in weak) for doc, score in ranked]


def _weak(
    workspace: Workspace, text: str, docs: list[Doc], cosines: Mapping[int, float]
) -> set[Doc]:
    """The documents that hold little of the query, and are not close to it in meaning."""
    query = Query(workspace.index, text, literal=True)
    texts = ["\n".join((doc.title, doc.text, doc.extra, doc.when_lines)) for doc in docs]
    return {
        doc
        for doc, held in zip(docs, query.matches(texts), strict=True)
        if query.mass(held) < _ENOUGH_WORDS * query.mass()
        and cosines.get(doc.id, 0) < _CLOSE
        and not _is_literal(doc, text)
    }


def _docs(workspace: Workspace, ids: list[int]) -> Iterator[Doc]:
    for start in range(0, len(ids), _AT_ONCE):
        yield from selection.in_order(workspace.index, ids[start : start + _AT_ONCE])


def _is_literal(doc: Doc, text: str) -> bool:
    """Whether it is the commit that was named, an error that was pasted, or all that was typed."""
    held, fragments = f"{doc.title} {doc.text}".casefold(), fragments_in(text.casefold())
    if doc.kind == "commit" and doc.ref[:7] in text.lower():
        return True
    if doc.role == ERROR and (line := signature(text).partition("\n")[0]) and line in doc.text:
        return True
    return bool(fragments) and all(fragment in held for fragment in fragments)


def _hit(workspace: Workspace, doc: Doc, score: float, *, is_weak: bool) -> Hit:
    hit = Hit(doc.key, doc.kind, doc.ref, doc.text, round(score, 4), doc.time, "", not doc.whole)
    if doc.kind == "commit":
        return replace(hit, weak=is_weak, author=doc.role, files=tuple(doc.extra.splitlines()))
    if doc.kind == "message":
        resume = resume_command(workspace, *messages.session_of(doc.key))
        return replace(hit, weak=is_weak, name=doc.title or doc.role, resume=resume)
    return replace(hit, weak=is_weak, name=catalog.name_of(workspace.index, doc.key))


def _warnings(workspace: Workspace, filters: Filters, found: list[Hit]) -> Iterator[str]:
    yield from refresh.gaps(workspace)
    lacks_commits = filters.kind in (None, "commit") and all(hit.kind != "commit" for hit in found)
    if filters.path and lacks_commits and workspace.head().commit:
        history = FileHistory(workspace.worktree, filters.path)
        if history.changes() is None:
            yield history.failure()
