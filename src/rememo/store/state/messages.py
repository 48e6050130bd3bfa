"""The entries of a conversation that are read and searched: what was said, and what failed."""

from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.entries import MESSAGES

ERROR = "error"  # the role of a failed command

# A fork begins with a copy of another conversation, and those entries count only there.
IS_OWN = """active AND seq > (SELECT coalesce(json_extract(position, '$.copied'), 0)
    FROM conversations AS owner WHERE owner.id = conversation)"""
_IS_FAILURE = "kind = 'command' AND exit_status != 0 AND detail != ''"
IS_MESSAGE = f"{IS_OWN} AND (kind IN {MESSAGES} AND text != '' OR {_IS_FAILURE})"

_LONGEST_COMMAND = 200  # characters shown of a failed command; scripts can run to pages
_COLUMNS = f"""id, iif(kind = 'command', '{ERROR}', kind), time,
    iif(kind = 'command', detail || char(10) || '$ ' || substr(text, 1, {_LONGEST_COMMAND}), text),
    name"""


class Message(NamedTuple):
    ref: str
    role: str
    time: str
    text: str
    name: str


def of(state: Database, conversation: int) -> list[Message]:
    """A conversation's messages, oldest first."""
    query = f"SELECT {_COLUMNS} FROM entries WHERE conversation = ? AND {IS_MESSAGE} ORDER BY seq"
    return [Message(*row) for row in state.rows(query, [conversation])]


def seqs(state: Database, conversation: int) -> set[int]:
    query = f"SELECT seq FROM entries WHERE conversation = ? AND {IS_MESSAGE}"
    return set(state.column(query, [conversation]))


def at(state: Database, seq: int) -> Message | None:
    row = state.row(f"SELECT {_COLUMNS} FROM entries WHERE seq = ?", [seq])
    return Message(*row) if row else None
