"""What the embedding model reads of each document, found by the digest of that text."""

import json
from collections.abc import Iterable
from typing import Literal

from rememo.core.database import IN_LIST
from rememo.core.language.lines import statements
from rememo.store.index.documents import ASKED_KIND, Doc, Index

# Recall looks through all notes for each prompt, so they are kept apart from the long history.
Group = Literal["notes", "history"]
GROUPS: tuple[Group, ...] = ("notes", "history")
# A checkpoint is in neither: it is rewritten after every turn, and its conversation is embedded.
_GROUP = f"CASE {ASKED_KIND} WHEN 'note' THEN 'notes' WHEN 'checkpoint' THEN '' ELSE 'history' END"
_MOST_LINES = 60  # of a passage


def newest_id(index: Index) -> int:
    return index.db.value("SELECT max(id) FROM docs") or 0


def digests_after(index: Index, group: Group, doc: int, limit: int = -1) -> list[str]:
    """The digests of the group's documents with a higher id than `doc`, newest first."""
    query = f"SELECT digest FROM docs WHERE id > ? AND {_GROUP} = ? ORDER BY id DESC LIMIT ?"
    return index.db.column(query, [doc, group, limit])


def digests_of(index: Index, group: Group, docs: Iterable[int]) -> dict[int, str]:
    query = f"SELECT id, digest FROM docs WHERE id {IN_LIST} AND {_GROUP} = ?"
    return dict(index.db.rows(query, [json.dumps(list(docs)), group]))


def docs_with(index: Index, group: Group, digests: Iterable[str]) -> dict[int, str]:
    query = f"SELECT id, digest FROM docs WHERE digest {IN_LIST} AND {_GROUP} = ?"
    return dict(index.db.rows(query, [json.dumps(list(digests)), group]))


def texts(index: Index, digests: Iterable[str]) -> dict[str, list[str]]:
    """The texts to embed for each digest: the whole, and then its `parts`."""
    query = f"SELECT id, digest FROM docs WHERE digest {IN_LIST}"
    found = dict(index.db.rows(query, [json.dumps(list(digests))]))
    return {found[id_]: [_whole(doc), *parts(doc)] for id_, doc in index.docs(found).items()}


def parts(doc: Doc) -> list[str]:
    """The lines that have a vector of their own: a note's `when` lines, and those of a page."""
    is_page = doc.kind == "note" and "\n" in doc.text
    return doc.when_lines.splitlines() + (statements(doc.text)[:_MOST_LINES] if is_page else [])


def _whole(doc: Doc) -> str:
    text = f"{doc.title} {doc.text}".strip(" ")
    return f"{doc.when_lines}\n{text}" if doc.when_lines else text
