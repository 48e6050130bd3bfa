"""Word search over documents: SQLite's FTS5, or plain word overlap where that is missing."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.language import stems
from rememo.core.language.stems import has_fts5 as has_fts5
from rememo.core.language.words import searchable, words

COUNTED = 2000  # documents; beyond that, how common a word is is estimated
_COLUMNS = "title, body, extra, when_lines"
_BM25 = "bm25(terms, 2, 1, 0.5, 1.5)"  # a weight for each column


class Among(NamedTuple):
    """Which documents a query may return, by id."""

    but: Collection[int] = ()
    only: Collection[int] | None = None

    def condition(self) -> tuple[str, list[str]]:
        """SQL, and its parameters. The `+` keeps FTS5 from running the query once for each id."""
        tests = {"NOT IN": self.but} | ({} if self.only is None else {"IN": self.only})
        sql = " AND ".join(f"+rowid {test} (SELECT value FROM json_each(?))" for test in tests)
        return sql, [json.dumps(list(ids)) for ids in tests.values()]


class Fts5:
    SCHEMA = f"CREATE VIRTUAL TABLE terms USING fts5({_COLUMNS}, {stems.TOKENIZER})"

    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, doc: int, title: str, body: str, extra: str, when_lines: str) -> None:
        query = f"INSERT INTO terms (rowid, {_COLUMNS}) VALUES (?, ?, ?, ?, ?)"
        self._db.run(query, [doc, *map(self._prepare, (title, body, extra, when_lines))])

    @staticmethod
    def _prepare(text: str) -> str:
        return searchable(text)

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

    @staticmethod
    def holders(texts: Sequence[str], wanted: Sequence[str]) -> dict[str, list[int]]:
        """For each word, the positions of the texts that hold it."""
        return stems.holders(texts, wanted)


class WordOverlap(Fts5):
    """The stand-in for FTS5. It has no stemming, and every query scans the table."""

    SCHEMA = f"CREATE TABLE terms (id INTEGER PRIMARY KEY, {_COLUMNS})"
    _HOLDS = "(instr(title || body || extra || when_lines, ?) > 0)"

    @staticmethod
    def _prepare(text: str) -> str:
        return f" {' '.join(words(text))} "

    def frequency(self, word: str, total: int) -> int:
        return int(self._db.value(f"SELECT count(*) FROM terms WHERE {self._HOLDS}", [f" {word} "]))

    def best(self, wanted: Sequence[str], limit: int, among: Among) -> list[tuple[int, float]]:
        overlap = " + ".join([self._HOLDS] * len(wanted))
        condition, ids = among.condition()
        query = f"""SELECT id, {overlap} AS n FROM terms WHERE n AND {condition}
                    ORDER BY n DESC, id DESC LIMIT ?"""
        return self._db.rows(query, [*(f" {word} " for word in wanted), *ids, limit])

    def newest_with_all(self, wanted: Sequence[str], limit: int, among: Among) -> list[int]:
        return [doc for doc, overlap in self.best(wanted, limit, among) if overlap == len(wanted)]

    @staticmethod
    def holders(texts: Sequence[str], wanted: Sequence[str]) -> dict[str, list[int]]:
        held = [set(words(text)) for text in texts]
        return {word: [i for i, found in enumerate(held) if word in found] for word in wanted}


def engine() -> type[Fts5]:
    return Fts5 if has_fts5() else WordOverlap
