"""Which items each session was sent, and at which moment.

An injection is an entry of the audit, and its items expire with that entry.
"""

import zlib
from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.entries import Entry
from rememo.core.events import Actor
from rememo.store.state import audit

_SAME_MOMENT = 10  # seconds between a prompt and its hook
_SENT_TO_HOST = "FROM audit WHERE project = ? AND agent = ? AND prompt IS NOT NULL"


class SentItem(NamedTuple):
    """A note, a message, a commit or an add-on's text, as one injection held it."""

    key: str = ""  # empty for an add-on's text
    version: str = ""  # of a note
    ref: str = ""  # of a message, in the conversation that `key` names
    reason: str = ""
    addon: str = ""  # the name of the add-on that wrote it
    lender: str = ""  # the name of the other project that it is from


class Injection(NamedTuple):
    """One text that rememo added to a context window."""

    action: str  # `brief`, `recall`, or whatever else `rememo log` is to call it
    moment: str  # the event's `Moment`; for a session's brief its source, such as `compact`
    text: str
    items: tuple[SentItem, ...] = ()
    prompt: str = ""  # the `checksum` of the prompt that it answered
    time: str = ""  # set when it is recorded


class Usage(NamedTuple):
    """One time that an item was sent."""

    key: str
    host: str
    session: str
    time: str
    action: str
    moment: str


def checksum(prompt: str) -> str:
    """Ties an injection to its prompt, which is stored only at the turn's end.

    It is a CRC, since `hashlib` takes the prompt hook longer to import.
    """
    return f"{zlib.crc32(' '.join(prompt.split()).encode(errors='replace')):08x}"[:6]


def record(state: Database, project: str, actor: Actor, injection: Injection) -> None:
    action, moment, text, items, prompt, _ = injection
    keys = " ".join(dict.fromkeys(item.key for item in items if item.key and not item.lender))
    with state.transaction():
        entry = audit.record(
            state, project, actor, action, key=keys, detail=moment, text=text, prompt=prompt
        )
        for item in items:
            state.insert("injected_items", entry=entry, **item._asdict())


def of_session(state: Database, project: str, host: str, session: str) -> list[Injection]:
    """Oldest first."""
    rows = state.rows(
        f"""SELECT id, action, detail, text, prompt, time {_SENT_TO_HOST} AND session = ?
            ORDER BY id""",
        [project, host, session],
    )
    return [
        Injection(action, moment, text, items_of(state, entry), *rest)
        for entry, action, moment, text, *rest in rows
    ]


def items_of(state: Database, entry: int) -> tuple[SentItem, ...]:
    """The items of the audit's entry with that id."""
    query = f"SELECT {', '.join(SentItem._fields)} FROM injected_items WHERE entry = ? ORDER BY id"
    return tuple(SentItem(*row) for row in state.rows(query, [entry]))


def erase_texts(state: Database, project: str, key: str, *, is_prefix: bool = False) -> None:
    """Erase the log's copy of each injection that held the item, and why the item was chosen.

    A personal note is sent in every project, and another project's note may be lent.
    """
    items = """FROM injected_items item JOIN audit ON audit.id = entry
               WHERE iif(?3, substr(item.key, 1, length(?2)), item.key) = ?2
               AND (project = ?1 OR lender != '' OR ?2 GLOB 'personal:*')"""
    with state.transaction():
        for change, column in (
            ("audit SET text = '[forgotten]'", "entry"),
            ("injected_items SET reason = ''", "item.id"),
        ):
            query = f"UPDATE {change} WHERE id IN (SELECT {column} {items})"
            state.run(query, [project, key, is_prefix])


def usage(state: Database, project: str, action: str = "") -> list[Usage]:
    """Each sending of each of the project's own items, oldest first; or only those of an action."""
    query = """SELECT item.key, agent, session, time, action, detail
                FROM audit JOIN injected_items item ON item.entry = audit.id
                WHERE project = ?1 AND ?2 IN ('', action) AND item.key != '' AND lender = ''
                ORDER BY item.id"""
    return [Usage(*row) for row in state.rows(query, [project, action])]


def notes_sent(state: Database, project: str, host: str, session: str) -> list[tuple[str, str]]:
    """The key and version of each note that a session was sent."""
    query = """SELECT DISTINCT item.key, item.version
               FROM audit JOIN injected_items item ON item.entry = audit.id
               WHERE +project = ? AND agent = ? AND session = ?
               AND item.version != '' AND lender = ''"""
    return state.rows(query, [project, host, session])


def last_time(state: Database, project: str, host: str) -> str:
    """When that host was last sent anything. Empty if it never was."""
    query = f"SELECT time {_SENT_TO_HOST} ORDER BY id DESC LIMIT 1"
    return state.value(query, [project, host]) or ""


def match_prompts(sent: Sequence[Injection], prompts: Iterable[Entry]) -> dict[int, Entry]:
    """The prompt that each injection answered, by the injection's place in `sent`.

    A prompt that was stored redacted or without its wrappers has another checksum, and is matched
    by its time.
    """
    unmatched = {prompt: checksum(prompt.text) for prompt in prompts}
    found: dict[int, Entry] = {}
    for by_checksum in (True, False):
        for place, injection in enumerate(sent):
            if place in found or not injection.prompt:
                continue
            gap = partial(_seconds_between, injection.time)
            if by_checksum:
                likely = [prompt for prompt, own in unmatched.items() if own == injection.prompt]
            else:
                close = [prompt for prompt in unmatched if gap(prompt) <= _SAME_MOMENT]
                likely = [prompt for prompt in close if "[redacted " in prompt.text] or close
            if likely:
                found[place] = min(likely, key=gap)
                del unmatched[found[place]]
    return found


def _seconds_between(time: str, prompt: Entry) -> float:
    return abs(clock.to_epoch(prompt.time) - clock.to_epoch(time))
