"""The searchable passages of notes, messages and commits, and the file that holds them."""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rememo.core.database import IN_LIST, Database
from rememo.core.language import stems
from rememo.core.text import digest, sentences, unwrapped
from rememo.store.index import fulltext

SCHEMA_VERSION = 6
# What a text's words are also depends on Python's Unicode tables, so each has its own index.
FILE_ENDING = f"-u{unicodedata.unidata_version.replace('.', '_')}-v{SCHEMA_VERSION}"
_PASSAGE = 3000  # characters; so that no query's cost depends on the longest note

_SCHEMA = """
    CREATE TABLE docs (
        id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT, key TEXT, ref TEXT, time TEXT,
        text TEXT, title TEXT, extra TEXT, role TEXT, seq INTEGER, whole INTEGER,
        when_lines TEXT, digest TEXT);
    CREATE INDEX history_by_time ON docs (time) WHERE kind != 'note';
    CREATE INDEX docs_by_digest ON docs (digest);
    CREATE INDEX docs_by_key ON docs (key, seq, kind);
    CREATE INDEX commits_by_time ON docs (time) WHERE kind = 'commit';

    CREATE TABLE notes (
        key TEXT PRIMARY KEY, scope TEXT, path TEXT, id TEXT, version TEXT, name TEXT,
        summary TEXT, type TEXT, status TEXT, origin TEXT, date TEXT, pinned INTEGER,
        kind TEXT, state TEXT, expires TEXT, rank INTEGER, fingerprint TEXT, problem TEXT,
        fields TEXT, folded_key TEXT);
    CREATE INDEX notes_by_any_case ON notes (folded_key);
    CREATE INDEX notes_by_fingerprint ON notes (fingerprint);
    CREATE INDEX notes_by_use ON notes (scope, rank, date DESC, kind, state, expires);
    CREATE INDEX notes_by_date ON notes (scope, date);
    CREATE INDEX notes_by_id ON notes (id);
    CREATE INDEX notes_by_path ON notes (path);
    CREATE INDEX notes_by_kind ON notes (kind, date);
    CREATE INDEX notes_by_state ON notes (state);
    CREATE INDEX notes_by_type ON notes (type, date);
    CREATE INDEX pinned_notes ON notes (key) WHERE pinned;
    CREATE INDEX broken_notes ON notes (key) WHERE problem != '';
    CREATE INDEX expiring_notes ON notes (expires) WHERE expires IS NOT NULL;
    CREATE TABLE paths (key TEXT, pattern TEXT);
    CREATE INDEX paths_by_pattern ON paths (pattern);
    CREATE INDEX glob_paths ON paths (pattern) WHERE pattern GLOB '*[*?[{]*';
    CREATE INDEX paths_by_key ON paths (key);
    CREATE TABLE links (source TEXT, relation TEXT, target TEXT, named TEXT);
    CREATE INDEX links_by_source ON links (source);
    CREATE INDEX links_by_target ON links (target, relation);

    CREATE TABLE folders (prefix TEXT PRIMARY KEY, path TEXT, stamp TEXT, listing TEXT);
    CREATE TABLE files (prefix TEXT, name TEXT, stamp TEXT, PRIMARY KEY (prefix, name))
        WITHOUT ROWID;
    CREATE TABLE reach (key TEXT, worktree TEXT, PRIMARY KEY (key, worktree)) WITHOUT ROWID;
    CREATE TABLE progress (source TEXT PRIMARY KEY, position TEXT) WITHOUT ROWID;
"""


class Doc(NamedTuple):
    kind: str  # note, message or commit
    key: str
    ref: str  # the note's version, the message's id, or the commit's hash
    time: str
    text: str
    title: str = ""  # a note's name and description, a commit's subject, a speaker's name
    extra: str = ""  # paths and dates: searchable, but of less weight
    role: str = ""  # a message's speaker, a commit's author, or a note's kind
    seq: int = 0  # a message's place in its conversation
    whole: bool = True  # false for one passage of several
    when_lines: str = ""  # a note's `when`, one a line; only its first passage has them
    id: int = 0

    @property
    def is_checkpoint(self) -> bool:
        return self.kind == "note" and self.role == "checkpoint"


# A document's kind as users ask for it, for whom a checkpoint is not a note.
ASKED_KIND = "iif(kind = 'note' AND role = 'checkpoint', role, kind)"
_SELECT = f"SELECT {', '.join(Doc._fields)} FROM docs"
_IN_CONVERSATION = "key = ? AND kind = 'message'"


class Index:
    def __init__(self, folder: Path, name: str, patience: float) -> None:
        stems.require_fts5()
        path = folder / f"{name}{FILE_ENDING}.db"
        self.db = Database(path, [_SCHEMA + fulltext.SCHEMA], patience)
        self.text = fulltext.FullText(self.db)

    def add(self, doc: Doc) -> None:
        parts = list(_passages(doc.text))
        for place, part in enumerate(parts):
            when = "" if place else doc.when_lines
            values = doc._replace(text=part, whole=len(parts) == 1, when_lines=when)._asdict()
            values |= {"id": None, "digest": digest(f"{doc.title}\0{part}\0{when}")}
            doc_id = self.db.insert("docs", **values)
            self.text.add(doc_id, [doc.title, part, doc.extra, when])

    def remove(self, key: str, seq: int | None = None, *, is_note: bool = False) -> None:
        """Remove a key's passages, or one message's.

        `is_note` says which are meant, as a note's file may have a conversation's or a commit's
        key.
        """
        where = "key = ?1 AND (?2 IS NULL OR seq = ?2) AND (kind = 'note') = ?3"
        query = f"SELECT id, title, text, extra, when_lines FROM docs WHERE {where}"
        with self.db.transaction():  # Taking the same words out twice would damage the table.
            for doc_id, *texts in self.db.rows(query, [key, seq, is_note]):
                self.text.remove(doc_id, texts)
                self.db.run("DELETE FROM docs WHERE id = ?", [doc_id])

    def drop_deleted_words(self) -> None:
        """Full-text tables keep the stems of deleted text until their parts are merged."""
        query = "SELECT name FROM sqlite_master WHERE sql LIKE '%USING fts5(%'"
        for table in self.db.column(query):
            self.db.run(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def docs(self, ids: Iterable[int]) -> dict[int, Doc]:
        query = f"{_SELECT} WHERE id {IN_LIST}"
        return {row[-1]: Doc(*row) for row in self.db.rows(query, [json.dumps(list(ids))])}

    def passages(self, key: str) -> list[Doc]:
        """All of one note, conversation or commit, in order."""
        query = f"{_SELECT} WHERE key = ? ORDER BY seq, id"
        return [Doc(*row) for row in self.db.rows(query, [key])]

    def first_passage(self, doc: Doc) -> Doc:
        query = f"{_SELECT} WHERE key = ? AND kind = ? ORDER BY id LIMIT 1"
        return Doc(*(self.db.row(query, [doc.key, doc.kind]) or doc))

    def kinds(self, ids: Iterable[int], since: str = "") -> dict[int, str]:
        """The kind of each of the documents that is no older than `since`, by id."""
        query = f"SELECT id, kind FROM docs WHERE id {IN_LIST} AND +time >= ?"
        return dict(self.db.rows(query, [json.dumps(list(ids)), since]))

    def around(self, doc: Doc, before: int, after: int) -> list[Doc]:
        """A message with its neighbours in the conversation, in order."""
        earlier = (
            f"{_SELECT} WHERE {_IN_CONVERSATION} AND seq < ? ORDER BY seq DESC, id DESC LIMIT ?"
        )
        later = f"{_SELECT} WHERE {_IN_CONVERSATION} AND seq >= ? ORDER BY seq, id LIMIT ?"
        rows = self.db.rows(earlier, [doc.key, doc.seq, before])[::-1]
        return [Doc(*row) for row in rows + self.db.rows(later, [doc.key, doc.seq, after + 1])]

    def has(self, key: str) -> bool:
        return bool(self.db.value("SELECT 1 FROM docs WHERE key = ? LIMIT 1", [key]))

    def has_history_since(self, time: str) -> bool:
        """Whether any message or commit is as new as that."""
        query = "SELECT 1 FROM docs WHERE kind != 'note' AND time >= ? LIMIT 1"
        return bool(self.db.value(query, [time]))

    def size(self) -> int:
        return int(self.db.value("SELECT count(*) FROM docs"))

    def counts(self) -> dict[str, int]:
        """How many notes, checkpoints, messages and commits there are, by that word."""
        query = f"SELECT {ASKED_KIND}, count(DISTINCT key || ' ' || seq) FROM docs GROUP BY 1"
        return dict(self.db.rows(query))

    def position(self, source: str) -> str:
        """How far a conversation or the git history has been indexed."""
        return self.db.value("SELECT position FROM progress WHERE source = ?", [source]) or ""

    def set_position(self, source: str, position: str) -> None:
        self.db.run("INSERT OR REPLACE INTO progress VALUES (?, ?)", [source, position])


def _passages(text: str) -> Iterator[str]:
    """The text in passages, split between lines or between the sentences of a very long line."""
    passage = ""
    for piece in _pieces(text) if len(text) > _PASSAGE else [text]:
        if passage and len(passage) + len(piece) > _PASSAGE:
            yield passage.strip("\n")
            passage = ""
        passage += piece + "\n"
    yield passage.strip("\n")


def _pieces(text: str) -> Iterator[str]:
    """Its lines, of which a wrapped one stays with the next."""
    for line in re.finditer(r"(?m)^.*", unwrapped(text)):
        is_long = len(line[0]) > _PASSAGE
        yield from sentences(line[0]) if is_long else [text[line.start() : line.end()]]
