"""Which notes cite a file, or govern it through their `paths`."""

import json

from rememo.core import globs
from rememo.store.index.documents import Index

_IS_GLOB = f"pattern GLOB '*[{globs.WILDCARDS}]*'"


def notes_on(index: Index, path: str) -> list[str]:
    """The keys of notes of any status on the file: those that name it first, wide globs last."""
    known_globs = index.db.column(f"SELECT DISTINCT pattern FROM paths WHERE {_IS_GLOB}")
    patterns = [*globs.spellings(path), *(g for g in known_globs if globs.matches(path, g))]
    query = """SELECT key FROM paths WHERE pattern IN (SELECT value FROM json_each(?1))
               ORDER BY pattern = ?2 DESC, length(pattern) DESC, rowid DESC"""
    return list(dict.fromkeys(index.db.column(query, [json.dumps(patterns), path])))
