"""Picks documents by what they are, when they were written, or the letters that they hold."""

import json
import unicodedata
from collections.abc import Collection, Sequence

from rememo.core.period import Period
from rememo.core.text import folded
from rememo.store.index import commits
from rememo.store.index.documents import ASKED_KIND, Doc, Index

HASH = r"[0-9a-fA-F]{7,64}"  # a commit's, whole or shortened

ANYWHERE = 4  # letters; a shorter fragment is in too many words, so it must start one
_AMONG = "(?1 IS NULL OR +{} IN (SELECT value FROM json_each(?1)))"
_WAS_ASKED_FOR = f"(?1 IS NOT NULL OR {ASKED_KIND} != 'checkpoint')"


def ids(
    index: Index,
    kind: str | None,
    period: Period,
    keys: Collection[str] | None,
    roles: Collection[str] | None = None,
) -> list[int]:
    """The ids of the matching documents, newest first. None stands for any kind, or any key.

    Checkpoints are left out unless the kind or the keys ask for them. `roles` admits only messages.
    """
    query = f"""SELECT id FROM docs WHERE {_AMONG.format("key")}
                AND iif(?2 IS NULL, {_WAS_ASKED_FOR}, {ASKED_KIND} = ?2)
                AND (?5 IS NULL OR kind = 'message' AND role IN (SELECT value FROM json_each(?5)))
                AND time BETWEEN ?3 AND ?4 ORDER BY time DESC, id DESC"""
    return index.db.column(query, [_listed(keys), kind, *period, _listed(roles)])


def history_keys(index: Index) -> list[str]:
    """The keys of all conversations and commits."""
    return index.db.column("SELECT DISTINCT key FROM docs WHERE kind != 'note'")


def in_order(index: Index, wanted: Sequence[int]) -> list[Doc]:
    docs = index.docs(wanted)
    return [docs[doc] for doc in wanted if doc in docs]


def with_hash(index: Index, start: str) -> list[Doc]:
    """The commits whose hash starts so, each as its first passage."""
    query = "SELECT DISTINCT key FROM docs WHERE key >= ?1 AND key < ?1 || char(1114111)"
    keys = index.db.column(query, [commits.key_of(start.lower())])
    found = (index.passages(key)[0] for key in keys)
    return [doc for doc in found if doc.kind == "commit" and doc.ref.startswith(start.lower())]


def holding(
    index: Index, fragments: Sequence[str], limit: int, only: Collection[int] | None = None
) -> list[Doc]:
    """Documents that hold every fragment of a word, in any letter case: notes, then the newest."""
    patterns = [
        f"*{'' if len(part) >= ANYWHERE else '[^0-9A-Za-z]'}{_in_any_case(part)}*"
        for part in fragments
    ]
    searched = "' ' || title || ' ' || text || ' ' || iif(kind = 'message', '', extra)"
    query = f"""SELECT id FROM docs WHERE {_AMONG.format("id")} AND {_WAS_ASKED_FOR}
                {f" AND {searched} GLOB ?" * len(patterns)}
                ORDER BY kind != 'note', time DESC, id DESC LIMIT ?"""
    return in_order(index, index.db.column(query, [_listed(only), *patterns, limit]))


def with_role_holding(index: Index, role: str, text: str) -> list[Doc]:
    query = "SELECT id FROM docs WHERE kind = 'message' AND role = ? AND instr(text, ?)"
    return in_order(index, index.db.column(query, [role, text]))


def notes_holding(index: Index, text: str) -> list[str]:
    """The keys of the notes that hold the text, in any letter case."""
    wanted = folded(text)
    rows = index.db.run("SELECT key, title || ' ' || text FROM docs WHERE kind = 'note'")
    found = (key for key, held in rows if wanted in folded(held))
    return list(dict.fromkeys(found))


def _in_any_case(text: str) -> str:
    """A GLOB pattern for the text in any case. SQLite's LIKE and lower() know only ASCII's."""
    pattern = ""
    for letter in unicodedata.normalize("NFC", text).replace("\0", " "):
        variants = {letter, letter.lower(), letter.upper(), letter.casefold()}
        cases = "".join(variant for variant in variants if len(variant) == 1)
        pattern += f"[{cases}]" if len(cases) > 1 or letter in "*?[" else letter
    return pattern


def _listed(values: Collection[object] | None) -> str | None:
    return None if values is None else json.dumps(list(values))
