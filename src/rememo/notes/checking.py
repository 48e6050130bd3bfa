"""check: are the things that notes cite still as they were?"""

from rememo.citations import verify
from rememo.index import catalog
from rememo.index.catalog import Listed
from rememo.records import CitationState
from rememo.workspace import Workspace

_WORST_LAST = ("fresh", "moved", "changed", "gone")


def citation_states(workspace: Workspace) -> tuple[CitationState, ...]:
    where = f"json_extract(fields, '$.cites') IS NOT NULL AND {catalog.CURRENT} ORDER BY key"
    return tuple(state_of(workspace, note) for note in catalog.select(workspace.index, where))


def state_of(workspace: Workspace, note: Listed) -> CitationState:
    seals = note.fields.get("seals", {})
    verdicts = {
        citation: verify(workspace.worktree, citation, str(seals.get(citation, "")) or None)
        for citation in note.fields.get("cites", ())
    }
    details = tuple(
        f"{citation} {verdict.state}" + (f" to {verdict.now_at}" if verdict.now_at else "")
        for citation, verdict in verdicts.items()
        if verdict.state != "fresh"
    )
    worst = max((v.state for v in verdicts.values()), key=_WORST_LAST.index, default="fresh")
    return CitationState(note.key, worst, details)
