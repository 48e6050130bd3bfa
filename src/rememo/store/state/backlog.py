"""What has not been summarized, learned from or reflected on yet. Cheap enough for a hook."""

from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.entries import UNATTENDED
from rememo.store.state import marks
from rememo.store.state.conversations import Conversation
from rememo.store.state.messages import IS_OWN

RULES_TASK = "rules"  # `rememo learn`

_LATEST_ROWS = 2000  # A hook looks no further back, however much is stored.
_WORK = f"""SELECT seq FROM entries CROSS JOIN conversations ON conversations.id = conversation
    WHERE seq > (SELECT max(seq) FROM entries) - {_LATEST_ROWS} AND project = ?
    AND (kind = 'edit' OR exit_status) ORDER BY seq DESC LIMIT 1"""


class Receipt(NamedTuple):
    """A point in a conversation up to which a task is done."""

    seq: int = 0  # an entry
    characters: int = 0  # into its text


class TaskProgress:
    """How far one task, such as summarizing, has come in one conversation."""

    def __init__(self, state: Database, conversation: Conversation, task: str) -> None:
        self._state = state
        self._identity = (conversation.id, task)
        self.name = f"{conversation.id} {task}"

    def confirmed(self) -> Receipt:
        query = "SELECT seq, characters FROM receipts WHERE conversation = ? AND task = ?"
        return Receipt(*self._state.row(query, self._identity) or ())

    def confirm(self, receipt: Receipt) -> None:
        self._state.run("REPLACE INTO receipts VALUES (?, ?, ?, ?)", [*self._identity, *receipt])


class Backlog:
    def __init__(self, state: Database, conversation: Conversation) -> None:
        self._state = state
        self._conversation = conversation
        # Each branch has a checkpoint of its own, so its handoff starts from the beginning.
        self.summarized = TaskProgress(state, conversation, f"summarized {conversation.branch}")
        self.learned = TaskProgress(state, conversation, "learned")
        self._wanted = TaskProgress(state, conversation, "wanted")

    def has_instructions(self) -> bool:
        """Whether the user has worded something as a standing instruction since `learned`."""
        instructed_at: int = self._conversation.position.get("instructed_at", 0)
        return instructed_at > self.learned.confirmed().seq

    def want_summary(self) -> None:
        """Ask for a summary of everything up to now, even if that is less than a batch."""
        self._wanted.confirm(Receipt(self._conversation.tip))

    def needs_summary(self, batch: int) -> bool:
        """Whether a summary was asked for, or `batch` characters are waiting for one."""
        done = self.summarized.confirmed()
        first_message, size = self._state.row(
            """SELECT min(seq) FILTER (WHERE kind IN ('user', 'assistant')), total(length(text))
               FROM entries WHERE conversation = ? AND active AND seq >= ? AND text != ''""",
            [self._conversation.id, done.seq],
        )
        is_wanted = first_message is not None and first_message <= self._wanted.confirmed().seq
        return bool(is_wanted or size - done.characters >= batch)


def unread_for_rules(state: Database, project: str) -> list[tuple[str, str]]:
    """(host, session) wherever the user has typed since `learn` read it, the oldest first."""
    query = f"""
        SELECT host, session, (
            SELECT time FROM entries WHERE conversation = conversations.id
            AND previous >= coalesce(read.seq, 0) AND kind = 'user' AND text != ''
            AND detail != '{UNATTENDED}' AND {IS_OWN} ORDER BY previous LIMIT 1) AS first
        FROM conversations LEFT JOIN receipts AS read
            ON read.conversation = conversations.id AND task = '{RULES_TASK}'
        WHERE project = ? AND first IS NOT NULL ORDER BY first, conversations.id"""
    return [row[:2] for row in state.rows(query, [project])]


def projects(state: Database) -> list[str]:
    """The ids of the projects that have conversations."""
    return state.column("SELECT DISTINCT project FROM conversations")


def latest_work(state: Database, project: str) -> int:
    """The `seq` of the latest edit or failure."""
    return int(state.value(_WORK, [project]) or 0)


def record_reflection(state: Database, project: str, seen: int, has_lines: bool) -> None:
    """Note a run: the `latest_work` that it saw, and whether it left any lines in the slot."""
    marks.put(state, f"reflected {project}", [clock.now(), seen, has_lines])


def is_reflection_due(state: Database, project: str) -> bool:
    """Whether there is new activity, or the lines of the last run have aged by a day."""
    time, seen, has_lines = marks.get(state, f"reflected {project}") or ("", 0, False)
    has_news = latest_work(state, project) not in (0, seen)
    return has_news or bool(has_lines and time < clock.days_ago(1))
