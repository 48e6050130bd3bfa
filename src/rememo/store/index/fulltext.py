"""Word search with SQLite's FTS5. Its table holds only stems, as `docs` has the text."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.language import stems
from rememo.core.language.words import searchable

COUNTED = 2000  # documents; beyond that, how common a word is is estimated
_COLUMNS = "title, body, extra, when_lines"
_BM25 = "bm25(terms, 2, 1, 0.5, 1.5)"  # a weight for each column
SCHEMA = f"CREATE VIRTUAL TABLE terms USING fts5({_COLUMNS}, content='', {stems.TOKENIZER})"


class Among(NamedTuple):
    """Which documents a query may return, by id."""

    but: Collection[int] = ()
    only: Collection[int] | None = None

    def condition(self) -> tuple[str, list[str]]:
        """SQL, and its parameters. The `+` keeps FTS5 from running the query once for each id."""
        tests = {"NOT IN": self.but} | ({} if self.only is None else {"IN": self.only})
        sql = " AND ".join(f"+rowid {test} (SELECT value FROM json_each(?))" for test in tests)
        return sql, [json.dumps(list(ids)) for ids in tests.values()]


class FullText:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, doc: int, texts: Sequence[str]) -> None:
        """Index a document's texts, one for each column."""
        query = f"INSERT INTO terms (rowid, {_COLUMNS}) VALUES (?, ?, ?, ?, ?)"
        self._db.run(query, [doc, *map(searchable, texts)])

    def remove(self, doc: int, texts: Sequence[str]) -> None:
        """The texts must be those that were added: the table finds a document only by its words."""
        query = f"INSERT INTO terms (terms, rowid, {_COLUMNS}) VALUES ('delete', ?, ?, ?, ?, ?)"
        self._db.run(query, [doc, *map(searchable, texts)])

    def frequency(self, word: str, total: int) -> int:
        """How many of the `total` documents hold the word."""
        count, first, last = self._db.row(
            """SELECT count(*), min(rowid), max(rowid)
               FROM (SELECT rowid FROM terms WHERE terms MATCH ? LIMIT ?)""",
            [f'"{word}"', COUNTED],
        )
        return int(count if count < COUNTED else max(count, total * count // (last - first + 1)))

    def best(self, wanted: Sequence[str], limit: int, among: Among) -> list[tuple[int, float]]:
        """Documents that hold any of the words, best first."""
        condition, ids = among.condition()
        return self._db.rows(
            f"""SELECT rowid, -{_BM25} FROM terms WHERE terms MATCH ? AND {condition}
                ORDER BY {_BM25} LIMIT ?""",
            [" OR ".join(f'"{word}"' for word in wanted), *ids, limit],
        )

    def newest_with_all(self, wanted: Sequence[str], limit: int, among: Among) -> list[int]:
        condition, ids = among.condition()
        return self._db.column(
            f"""SELECT rowid FROM terms WHERE terms MATCH ? AND {condition}
                ORDER BY rowid DESC LIMIT ?""",
            [" ".join(f'"{word}"' for word in wanted), *ids, limit],
        )
