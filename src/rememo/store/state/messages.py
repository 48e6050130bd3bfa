"""The entries of a conversation that are read and searched: what was said, and what failed."""

from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.entries import AN_EDIT, ANSWERING, MESSAGES, REFUSING, Entry
from rememo.store.state.conversations import SELECT_ENTRIES, entry_from

ERROR = "error"  # the role of a failed command

# A fork begins with a copy of another conversation, and those entries count only there.
IS_OWN = """active AND seq > (SELECT coalesce(json_extract(position, '$.copied'), 0)
    FROM conversations AS owner WHERE owner.id = conversation)"""
IS_MESSAGE = f"{IS_OWN} AND (kind IN {MESSAGES} AND text != '' OR error != '')"

_MOST_REACTIONS = 10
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


class Located(NamedTuple):
    """An entry, and its session."""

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
    """The errors of all projects, which SQLite reads from the index `entries_by_error` alone."""
    return state.column("SELECT DISTINCT error FROM entries WHERE error != ''")


def failures_with(state: Database, project: str, signature: str, limit: int) -> list[Located]:
    """The project's failures with that signature, newest first."""
    query = """SELECT conversation, host, session, seq
               FROM entries CROSS JOIN conversations ON conversations.id = conversation
               WHERE error != '' AND error = ? AND active AND project = ?
               ORDER BY time DESC, seq DESC LIMIT ?"""
    return _located(state, state.rows(query, [signature, project, limit]))


def reactions_near(state: Database, project: str, path: str) -> list[Located]:
    """The user's refusals to edit a file of that name, and choices in sessions that edited it.

    Refusals come first, and then the newest.
    """
    query = f"""SELECT conversation, host, session, seq
                FROM entries CROSS JOIN conversations ON conversations.id = conversation
                WHERE kind = 'user' AND detail != '' AND project = ?1 AND {IS_OWN} AND (
                    detail = ?2 OR detail = '{ANSWERING}' AND conversation IN (
                        SELECT conversation FROM entries WHERE kind = 'edit' AND text = ?3))
                ORDER BY detail = ?2 DESC, time DESC, seq DESC LIMIT {_MOST_REACTIONS}"""
    refusal = f"{REFUSING} {AN_EDIT} {path.rpartition('/')[2]}"
    return _located(state, state.rows(query, [project, refusal, path]))


def count_failed(state: Database, project: str, line: str) -> int:
    """The number of the project's sessions that met an error which begins with that line."""
    query = """SELECT count(DISTINCT conversation)
               FROM entries CROSS JOIN conversations ON conversations.id = conversation
               WHERE error != '' AND error BETWEEN ?1 AND ?1 || char(11) AND project = ?2"""
    return int(state.value(query, [line, project]))


def sequel(state: Database, start: Located, limit: int) -> list[Entry]:
    """The entries that followed that one."""
    query = f"""{SELECT_ENTRIES} WHERE conversation = ? AND previous >= ? AND active
                ORDER BY previous LIMIT ?"""
    rows = state.rows(query, [start.conversation, start.entry.seq, limit])
    return list(map(entry_from, rows))


def count_editors(state: Database, project: str, path: str, since: Located) -> int:
    """The number of sessions that have edited the file since that entry."""
    query = """SELECT count(DISTINCT conversation)
               FROM entries CROSS JOIN conversations ON conversations.id = conversation
               WHERE kind = 'edit' AND text = ? AND project = ?
               AND iif(conversation = ?, seq > ?, time > ?)"""
    place = [since.conversation, since.entry.seq, since.entry.time]
    return int(state.value(query, [path, project, *place]))


def entry_before(state: Database, seq: int) -> Entry | None:
    query = f"{SELECT_ENTRIES} WHERE seq = (SELECT previous FROM entries WHERE seq = ?)"
    return entry_from(row) if (row := state.row(query, [seq])) else None


def branch_at(state: Database, seq: int) -> str:
    """The git branch on which an entry was made. Empty if the transcript did not say."""
    return state.value("SELECT git_branch FROM entries WHERE seq = ?", [seq]) or ""


def _located(state: Database, places: list[tuple[int, str, str, int]]) -> list[Located]:
    return [
        Located(conversation, host, session, entry_from(row))
        for conversation, host, session, seq in places
        for row in state.rows(f"{SELECT_ENTRIES} WHERE seq = ?", [seq])
    ]
