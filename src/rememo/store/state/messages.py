"""The entries of a conversation that are read and searched: what was said, and what failed."""

from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.entries import MESSAGES, Entry
from rememo.store.state.conversations import SELECT_ENTRIES, entry_from

ERROR = "error"  # the role of a failed command

# A fork begins with a copy of another conversation, and those entries count only there.
IS_OWN = """active AND seq > (SELECT coalesce(json_extract(position, '$.copied'), 0)
    FROM conversations AS owner WHERE owner.id = conversation)"""
IS_MESSAGE = f"{IS_OWN} AND (kind IN {MESSAGES} AND text != '' OR error != '')"

_LONGEST_COMMAND = 200  # characters shown of a failed command; scripts can run to pages
_COLUMNS = f"""id, iif(kind = 'command', '{ERROR}', kind), time,
    iif(kind = 'command', error || char(10) || '$ ' || substr(text, 1, {_LONGEST_COMMAND}), text),
    name"""


class StoredMessage(NamedTuple):
    ref: str
    role: str
    time: str
    text: str
    name: str


class Failure(NamedTuple):
    """A command that met an error, and its session."""

    conversation: int
    host: str
    session: str
    entry: Entry


def of(state: Database, conversation: int) -> list[StoredMessage]:
    """A conversation's messages, oldest first."""
    query = f"SELECT {_COLUMNS} FROM entries WHERE conversation = ? AND {IS_MESSAGE} ORDER BY seq"
    return [StoredMessage(*row) for row in state.rows(query, [conversation])]


def seqs(state: Database, conversation: int) -> set[int]:
    query = f"SELECT seq FROM entries WHERE conversation = ? AND {IS_MESSAGE}"
    return set(state.column(query, [conversation]))


def at(state: Database, seq: int) -> StoredMessage | None:
    row = state.row(f"SELECT {_COLUMNS} FROM entries WHERE seq = ?", [seq])
    return StoredMessage(*row) if row else None


def error_signatures(state: Database) -> list[str]:
    """Those of all projects, which SQLite reads from the index `entries_by_error` alone."""
    return state.column("SELECT DISTINCT error FROM entries WHERE error != ''")


def failures_with(state: Database, project: str, signature: str, limit: int) -> list[Failure]:
    """The project's failures with that signature, newest first."""
    query = """SELECT conversation, host, session, seq
               FROM entries CROSS JOIN conversations ON conversations.id = conversation
               WHERE error != '' AND error = ? AND active AND project = ?
               ORDER BY time DESC, seq DESC LIMIT ?"""
    return [
        Failure(conversation, host, session, entry_from(row))
        for conversation, host, session, seq in state.rows(query, [signature, project, limit])
        for row in state.rows(f"{SELECT_ENTRIES} WHERE seq = ?", [seq])
    ]


def count_failed(state: Database, project: str, line: str) -> int:
    """The number of the project's sessions that met an error which begins with that line."""
    query = """SELECT count(DISTINCT conversation)
               FROM entries CROSS JOIN conversations ON conversations.id = conversation
               WHERE error != '' AND error BETWEEN ?1 AND ?1 || char(11) AND project = ?2"""
    return int(state.value(query, [line, project]))


def sequel(state: Database, failure: Failure, limit: int) -> list[Entry]:
    """The entries that followed the failure."""
    query = f"""{SELECT_ENTRIES} WHERE conversation = ? AND previous >= ? AND active
                ORDER BY previous LIMIT ?"""
    rows = state.rows(query, [failure.conversation, failure.entry.seq, limit])
    return list(map(entry_from, rows))
