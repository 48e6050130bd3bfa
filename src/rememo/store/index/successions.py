"""Which notes supersede which."""

from typing import TYPE_CHECKING, NamedTuple

from rememo.core.format import links
from rememo.core.format.keys import SCOPES, Key
from rememo.store.index import catalog
from rememo.store.index.documents import Index

if TYPE_CHECKING:  # The prompt hook uses this module, and must not load YAML.
    from rememo.core.format.note import Note


class IndexedLink(NamedTuple):
    relation: str
    target: str
    named: str = ""  # the full key that a `supersedes` was written for


def links_in(key: Key, note: "Note") -> list[IndexedLink]:
    """Each link in the body, and one for each note that the header supersedes.

    Those are named by their id where it is known, since an id outlasts a rename.
    """
    found = [
        _superseding(key, links.readings(link.target)[-1])
        if link.relation == "supersedes"
        else IndexedLink(link.relation, link.target)
        for link in (links.find(note.body) if _may_have_links(key, note) else ())
        if not links.is_path(link.target) or _may_lead_to_a_note(key, link.target)
    ]
    ids = note.mapping("supersedes_ids")
    found += [_superseding(key, old, ids.get(old)) for old in note.items("supersedes")]
    return list(dict.fromkeys(found))


def _superseding(key: Key, written: str, note_id: object = None) -> IndexedLink:
    """A key with no scope is one in the superseding note's own."""
    has_scope = written.startswith(tuple(f"{scope}:" for scope in SCOPES))
    named = written if has_scope else f"{key.scope}:{written}"
    return IndexedLink("supersedes", str(note_id or written), named)


def _may_have_links(key: Key, note: "Note") -> bool:
    return "[[" in note.body or not key.is_checkpoint


def _may_lead_to_a_note(key: Key, path: str) -> bool:
    """A checkpoint quotes its conversation, where a path is one in the repository."""
    return not key.is_checkpoint and links.key_at(key, path) is not None


def predecessors(index: Index, key: Key, note: "Note | None") -> set[str]:
    """The keys of the notes that this text supersedes, in its header or by a link in its body."""
    superseding = [link for link in links_in(key, note) if link.named] if note else []
    return {old for link in superseding for old in catalog.superseded_as(index, *link[1:])}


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
    return catalog.find(index, latest(index, key), states=catalog.CURRENT)
