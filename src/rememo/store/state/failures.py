"""The failed commands in stored conversations, by their error signatures, and what followed."""

from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.entries import Entry

_FAILED = "kind = 'command' AND exit_status != 0"  # as in the index `entries_by_error`


class Failure(NamedTuple):
    seq: int
    conversation: int
    host: str
    session: str
    id: str
    time: str
    command: str


def signatures(state: Database) -> list[str]:
    """The error signatures of all projects, which SQLite reads from an index alone."""
    return state.column(f"SELECT DISTINCT detail FROM entries WHERE {_FAILED} AND detail != ''")


def with_signature(state: Database, project: str, signature: str, limit: int) -> list[Failure]:
    """The project's failures with that signature, newest first."""
    query = f"""SELECT seq, conversation, host, session, entries.id, time, text
                FROM entries CROSS JOIN conversations ON conversations.id = conversation
                WHERE {_FAILED} AND detail = ? AND active AND project = ?
                ORDER BY time DESC, seq DESC LIMIT ?"""
    return [Failure(*row) for row in state.rows(query, [signature, project, limit])]


def sequel(state: Database, failure: Failure, limit: int) -> list[tuple[int, Entry]]:
    """The entries that followed the failure, each with its sequence number."""
    query = """SELECT seq, id, kind, text, time, exit_status, name, detail FROM entries
               WHERE conversation = ? AND previous >= ? AND active ORDER BY previous LIMIT ?"""
    rows = state.rows(query, [failure.conversation, failure.seq, limit])
    return [(row[0], Entry(*row[1:])) for row in rows]
