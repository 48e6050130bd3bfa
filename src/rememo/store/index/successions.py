"""Which notes supersede which."""

from typing import TYPE_CHECKING

from rememo.store.index import catalog
from rememo.store.index.documents import Index

if TYPE_CHECKING:  # The prompt hook uses this module, and must not load YAML.
    from rememo.core.format.note import Note


def links_in(note: "Note") -> list[tuple[str, str]]:
    """(relation, target) for each link in the body, and for each note that the header supersedes.

    Those are named by their id where it is known, since an id outlasts a rename.
    """
    ids = note.mapping("supersedes_ids")
    replaced = [("supersedes", str(ids.get(old) or old)) for old in note.items("supersedes")]
    return [*note.links(), *replaced]


def predecessors(index: Index, note: "Note | None") -> set[str]:
    """The keys of the notes that this text supersedes, in its header or by a link in its body."""
    if not note:
        return set()
    targets = {target for relation, target in links_in(note) if relation == "supersedes"}
    query = "SELECT key FROM notes WHERE key = ?1 OR path = ?1 OR id = ?1"
    return {key for target in targets for key in index.db.column(query, [target])}


def successors(index: Index, key: str) -> list[str]:
    """The keys of the notes that supersede this one, newest first."""
    note = catalog.find(index, key)
    return [later.key for later in catalog.successors(index, note)] if note else []


def latest(index: Index, key: str) -> str:
    """The key at the end of the chain of notes that supersede this one; its own if none does."""
    chain = [key]
    while later := [other for other in successors(index, chain[-1]) if other not in chain]:
        chain.append(later[0])
    return chain[-1]


def current(index: Index, key: str) -> catalog.Listed | None:
    """The note, or the one that has taken its place. None if that is retired or gone."""
    note = catalog.find(index, latest(index, key))
    return note if note and note.status != "retired" else None
