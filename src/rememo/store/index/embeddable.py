"""What the embedding model reads of each document, found by the digest of that text."""

import json
from collections.abc import Iterable
from typing import Literal

from rememo.store.index.documents import ASKED_KIND, Index

# Recall looks through all notes for each prompt, so they are kept apart from the long history.
Group = Literal["notes", "history"]
GROUPS: tuple[Group, ...] = ("notes", "history")
# A checkpoint is in neither: it is rewritten after every turn, and its conversation is embedded.
_GROUP = f"CASE {ASKED_KIND} WHEN 'note' THEN 'notes' WHEN 'checkpoint' THEN '' ELSE 'history' END"
_LISTED = "IN (SELECT value FROM json_each(?))"


def newest_id(index: Index) -> int:
    return index.db.value("SELECT max(id) FROM docs") or 0


def digests_after(index: Index, group: Group, doc: int, limit: int = -1) -> list[str]:
    """The digests of the group's documents with a higher id than `doc`, newest first."""
    query = f"SELECT digest FROM docs WHERE id > ? AND {_GROUP} = ? ORDER BY id DESC LIMIT ?"
    return index.db.column(query, [doc, group, limit])


def digests_of(index: Index, group: Group, docs: Iterable[int]) -> dict[int, str]:
    query = f"SELECT id, digest FROM docs WHERE id {_LISTED} AND {_GROUP} = ?"
    return dict(index.db.rows(query, [json.dumps(list(docs)), group]))


def docs_with(index: Index, group: Group, digests: Iterable[str]) -> dict[int, str]:
    query = f"SELECT id, digest FROM docs WHERE digest {_LISTED} AND {_GROUP} = ?"
    return dict(index.db.rows(query, [json.dumps(list(digests)), group]))


def texts(index: Index, digests: Iterable[str]) -> dict[str, list[str]]:
    """The texts to embed for each digest: the whole, and then each of its `when` lines."""
    columns = "digest, trim(title || ' ' || text), when_lines"
    rows = index.db.rows(
        f"SELECT {columns} FROM docs WHERE digest {_LISTED}", [json.dumps(list(digests))]
    )
    return {
        digest: [f"{when}\n{text}", *when.split("\n")] if when else [text]
        for digest, text, when in rows
    }
