"""Stems words as the index does, by passing them through an FTS5 table in memory."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache, lru_cache

from rememo.core.language.words import searchable
from rememo.errors import Unavailable

# Marks (M*) are part of a word, or Hindi and Thai would fall apart at every vowel.
TOKENIZER = """tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* Co M*'" """
_lock = threading.Lock()


def require_fts5() -> None:
    if not _has_fts5():
        raise Unavailable(
            "This Python's SQLite lacks FTS5, which rememo searches with. Install rememo with "
            "a Python that has it, such as one from python.org or uv. Your notes are unchanged."
        )


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Equal for "retry" and "retries"."""
    with _holding([word]) as table:
        return " ".join(term for (term,) in table.execute("SELECT term FROM stems")) or word


def holders(texts: Sequence[str], wanted: Sequence[str]) -> dict[str, list[int]]:
    """For each word, the positions of the texts that hold it in any inflection."""
    with _holding([searchable(text) for text in texts]) as table:
        query = "SELECT rowid FROM t WHERE t MATCH ?"
        return {word: [row[0] for row in table.execute(query, [f'"{word}"'])] for word in wanted}


@contextmanager
def _holding(texts: Sequence[str]) -> Iterator[sqlite3.Connection]:
    """The table with just these texts in it, for one thread at a time."""
    with _lock:
        table = _table()
        try:
            table.executemany("INSERT INTO t (rowid, text) VALUES (?, ?)", enumerate(texts))
            yield table
        finally:
            table.rollback()


@cache
def _has_fts5() -> bool:
    with closing(sqlite3.connect(":memory:")) as probe:
        return ("ENABLE_FTS5",) in probe.execute("PRAGMA compile_options").fetchall()


@cache
def _table() -> sqlite3.Connection:
    require_fts5()
    connection = sqlite3.connect(":memory:", check_same_thread=False)
    options = f"content='', columnsize=0, {TOKENIZER}"
    connection.execute(f"CREATE VIRTUAL TABLE t USING fts5(text, {options})")
    connection.execute("CREATE VIRTUAL TABLE stems USING fts5vocab(t, 'row')")
    return connection
