"""Which notes supersede which."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from rememo.core.format import links
from rememo.core.format.keys import MOUNTED, SCOPES, Key
from rememo.store.index import catalog
from rememo.store.index.documents import Index

if TYPE_CHECKING:  # The prompt hook uses this module, and must not load YAML.
    from rememo.core.format.note import Note


# Whether a `supersedes` link, whose target is a note's key, path or id, means that note. An id is
# followed to another key only once the named note has left, since a copy of its file has it too.
_MEANS_NOTE = """(named = notes.key OR target = notes.id AND NOT EXISTS
    (SELECT 1 FROM notes original WHERE original.key = named AND original.id = target))"""
# A file from the repository or from a host cannot retire a note that the user has pinned.
_SUPERSEDES = f"""relation = 'supersedes' AND source != notes.key AND {_MEANS_NOTE}
    AND NOT (notes.pinned AND notes.scope != 'team'
             AND (source GLOB 'team:*' OR source GLOB 'project:{MOUNTED}*'))"""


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


def update_states(index: Index, names: Iterable[str]) -> None:
    """Works out again the state of each note that has one of these keys, paths or ids."""
    is_superseded = f"""EXISTS (SELECT 1 FROM links
        WHERE target IN (notes.key, notes.path, notes.id) AND {_SUPERSEDES})"""
    index.db.run_each(
        f"""UPDATE notes
            SET state = CASE WHEN {is_superseded} THEN 'superseded'
                             WHEN status = 'retired' THEN 'retired' ELSE 'current' END
            WHERE key = ?1 OR path = ?1 OR id = ?1""",
        [(name,) for name in names],
    )


def superseded_as(index: Index, target: str, named: str) -> list[str]:
    """The keys of the notes that a `supersedes` link with these columns means."""
    query = f"""SELECT key FROM (SELECT ?1 AS target, ?2 AS named) CROSS JOIN notes
                WHERE (key = ?1 OR path = ?1 OR id = ?1) AND {_MEANS_NOTE}"""
    return index.db.column(query, [target, named])


def predecessors(index: Index, key: Key, note: "Note | None") -> set[str]:
    """The keys of the notes that this text supersedes, in its header or by a link in its body."""
    superseding = [link for link in links_in(key, note) if link.named] if note else []
    return {old for link in superseding for old in superseded_as(index, *link[1:])}


def successors(index: Index, key: str) -> list[str]:
    """The keys of the notes that supersede this one, newest first."""
    sources = f"""SELECT source FROM notes CROSS JOIN links ON target IN (key, path, id)
                  WHERE key = ? AND {_SUPERSEDES}"""
    query = f"SELECT key FROM notes WHERE key IN ({sources}) ORDER BY date DESC"
    return index.db.column(query, [key])


def latest(index: Index, key: str) -> str:
    """The key at the end of the chain of notes that supersede this one; its own if none does."""
    chain = [key]
    while later := [other for other in successors(index, chain[-1]) if other not in chain]:
        chain.append(later[0])
    return chain[-1]


def current(index: Index, key: str) -> catalog.Listed | None:
    """The note, or the one that has taken its place. None if that is retired or gone."""
    return catalog.find(index, latest(index, key), states=catalog.CURRENT)
