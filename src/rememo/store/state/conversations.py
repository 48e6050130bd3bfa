"""Conversations, each a tree of entries. The path from the tip back to the start is active."""

import json
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from rememo.core import clock
from rememo.core.database import IN_LIST, Database
from rememo.core.entries import Entry
from rememo.core.text import digest
from rememo.store.state import injections

_COLUMNS = "id, kind, text, time, exit_status, name, detail, git_branch, error"
SELECT_ENTRIES = f"SELECT seq, {_COLUMNS} FROM entries"


class Conversation:
    """A stored conversation. Change it inside a transaction, and `save` it before that ends."""

    def __init__(self, state: Database, name: tuple[str, str, str], row: tuple[Any, ...]) -> None:
        self._state = state
        self.name = name  # its project, host and session
        self.id: int = row[0]
        self.tip: int = row[1]
        self.position: dict[str, Any] = json.loads(row[2])  # how far the transcript has been read
        self.outline: dict[str, Any] = json.loads(row[3])  # see `sessions.outline`
        self.revision: int = row[4]

    @classmethod
    def find(cls, state: Database, project: str, host: str, session: str) -> "Conversation | None":
        row = state.row(
            """SELECT id, tip, position, outline, revision FROM conversations
               WHERE project = ? AND host = ? AND session = ?""",
            [project, host, session],
        )
        return cls(state, (project, host, session), row) if row else None

    @classmethod
    def open(cls, state: Database, project: str, host: str, session: str) -> "Conversation":
        if found := cls.find(state, project, host, session):
            return found
        new_id = state.insert("conversations", project=project, host=host, session=session)
        return cls(state, (project, host, session), (new_id, 0, "{}", "{}", 0))

    @property
    def branch(self) -> str:
        """The name of the tip's branch: empty until the conversation has been rewound."""
        tip = self._state.row("SELECT id, branch FROM entries WHERE seq = ?", [self.tip])
        entry_id, branch = tip or ("", "")
        query = "SELECT count(*) FROM entries WHERE conversation = ? AND previous = ?"
        ways_taken = self._state.value(query, [self.id, self.tip])
        return digest(f"{entry_id} {ways_taken}", 4) if ways_taken else str(branch)

    @property
    def copied(self) -> int:
        """The `seq` of the last message copied from another conversation; 0 if it is no fork."""
        return int(self.position.get("copied", 0))

    @property
    def compacted_at(self) -> int:
        """The `seq` of the last entry before its latest compaction; 0 if it has had none."""
        return int(self.position.get("compacted_at", 0))

    def seq_at(self, entry_id: str) -> int | None:
        """The tip as it was just after the entry with that id. None if the id is unknown."""
        query = "SELECT seq FROM anchors WHERE conversation = ? AND id = ?"
        seq: int | None = self._state.value(query, [self.id, entry_id]) if entry_id else 0
        return seq

    def add(self, entry: Entry) -> None:
        """Stores the entry, which becomes the `tip` unless it is only an anchor."""
        if entry.kind != "anchor":
            values = {column: getattr(entry, column) for column in _COLUMNS.split(", ")}
            self.tip = self._state.insert(
                "entries", conversation=self.id, previous=self.tip, branch=self.branch, **values
            )
        self._state.insert("anchors", conversation=self.id, id=entry.id, seq=self.tip)

    def is_copy(self, entry: Entry) -> bool:
        """Whether another conversation had this message first, as a fork's parent has."""
        query = """SELECT 1 FROM conversations own
                   CROSS JOIN conversations other USING (project, host)
                   CROSS JOIN anchors ON anchors.conversation = other.id AND anchors.id = ?2
                   CROSS JOIN entries USING (seq)
                   WHERE own.id = ?1 AND other.id != ?1 AND entries.text = ?3
                   AND seq > coalesce(json_extract(other.position, '$.copied'), 0)"""
        return bool(self._state.value(query, [self.id, entry.id, entry.text]))

    def texts_holding(self, mark: str) -> dict[str, str]:
        """The texts that contain the mark, by their entries' ids."""
        query = "SELECT id, text FROM entries WHERE conversation = ? AND instr(text, ?)"
        return dict(self._state.rows(query, [self.id, mark]))

    def clear(self) -> None:
        """Delete the entries and the outline, so that the transcript can be read again."""
        for table in ("entries", "anchors"):
            self._state.run(f"DELETE FROM {table} WHERE conversation = ?", [self.id])
        self.tip, self.outline = 0, {}

    def latest(self, column: Literal["time", "git_branch"]) -> str:
        """The column's last non-empty value on the active path."""
        query = f"""SELECT {column} FROM entries WHERE conversation = ? AND active
                    AND {column} != '' ORDER BY seq DESC LIMIT 1"""
        return str(self._state.value(query, [self.id]) or "")

    def go_to(self, seq: int) -> None:
        """Rewind to an entry, and make the path that leads to it the active one."""
        self.tip = seq
        self._state.run(
            """WITH RECURSIVE path(seq) AS (
                   VALUES (?2) UNION ALL SELECT previous FROM entries JOIN path USING (seq))
               UPDATE entries SET active = seq IN path WHERE conversation = ?1""",
            [self.id, seq],
        )

    def drop_unanswered(self, after: int) -> None:
        """Deletes the later entries if they are only prompts, so that these leave no branch."""
        later = "conversation = ?1 AND seq > ?2"
        query = f"""SELECT min(active AND previous >= ?2 AND kind IN ('user', 'notice'))
                    FROM entries WHERE {later}"""
        if self._state.value(query, [self.id, after]):
            self._state.run(f"UPDATE anchors SET seq = ?2 WHERE {later}", [self.id, after])
            self._state.run(f"DELETE FROM entries WHERE {later}", [self.id, after])

    def active_ids(self) -> set[str]:
        query = "SELECT id FROM entries WHERE conversation = ? AND active"
        return set(self._state.column(query, [self.id]))

    def entries(self, after: int = 0) -> Iterator[Entry]:
        """The active path, oldest first."""
        query = f"{SELECT_ENTRIES} WHERE conversation = ? AND active AND seq > ? ORDER BY seq"
        return map(entry_from, self._state.run(query, [self.id, after]))

    def entries_at(self, seqs: list[int]) -> dict[int, Entry]:
        query = f"{SELECT_ENTRIES} WHERE seq {IN_LIST}"
        return {row[0]: entry_from(row) for row in self._state.run(query, [json.dumps(seqs)])}

    def sent(self) -> list[injections.Injection]:
        """What rememo sent to its session, oldest first."""
        return injections.of_session(self._state, *self.name)

    def count_work(self) -> int:
        """The number of entries that tell of work. A handoff says how many of them it covers."""
        query = """SELECT count(*) FROM entries WHERE conversation = ? AND active
                   AND kind IN ('user', 'assistant', 'approved_plan', 'command', 'edit')"""
        return int(self._state.value(query, [self.id]))

    def last_answer(self, up_to: int) -> str:
        """The agent's last message up to that entry."""
        query = """SELECT text FROM entries WHERE conversation = ? AND previous < ? AND active
                   AND kind = 'assistant' AND seq <= ?2 ORDER BY previous DESC LIMIT 1"""
        return str(self._state.value(query, [self.id, up_to]) or "")

    def save(self) -> None:
        self._state.run(
            """UPDATE conversations SET tip = ?, position = ?, outline = ?, captured = ?,
               revision = revision + 1 WHERE id = ?""",
            [self.tip, json.dumps(self.position), json.dumps(self.outline), clock.now(), self.id],
        )


def entry_from(row: tuple[Any, ...]) -> Entry:
    """The entry in a row of `SELECT_ENTRIES`."""
    return Entry._make([*row[1:], None, row[0], 1])


def revisions(state: Database, project: str) -> list[tuple[int, str, int]]:
    """(id, `host/session`, revision) of each conversation."""
    query = "SELECT id, host || '/' || session, revision FROM conversations WHERE project = ?"
    return state.rows(query, [project])


def mark_changed(state: Database, ids: Iterable[int]) -> None:
    """Have every index look at these conversations again."""
    with state.transaction():
        query = "UPDATE conversations SET revision = revision + 1 WHERE id = ?"
        state.run_each(query, [[conversation] for conversation in ids])


def stamp(state: Database, project: str) -> str:
    """A text that changes whenever `revisions` does, since no id is used twice."""
    query = "SELECT count(*), max(id), sum(revision) FROM conversations WHERE project = ?"
    return str(state.row(query, [project]))


def position_of(state: Database, host: str, session: str) -> dict[str, Any]:
    """How far a session's transcript has been recorded, in whichever project."""
    query = """SELECT position FROM conversations WHERE host = ?1 AND session = ?2
               AND project = (SELECT project FROM sessions WHERE host = ?1 AND id = ?2)"""
    return dict(json.loads(state.value(query, [host, session]) or "{}"))
