"""Keeps the index in step with the stored conversations."""

import json
from contextlib import closing

from rememo.core.database import IN_LIST, Database
from rememo.core.entries import SPOKEN, Entry
from rememo.core.events import MessageSource
from rememo.core.format.keys import CONVERSATIONS
from rememo.store.index.documents import Doc, Index
from rememo.store.state import conversations
from rememo.store.state import messages as stored

PREFIX = f"project:{CONVERSATIONS}"
_ALL = "all conversations"  # whose position spares a prompt the look at each
_MONTHS = "January February March April May June July August September October November December"
_OF_CONVERSATION = "FROM docs WHERE key = ? AND kind = 'message'"


def key_of(host: str, session: str) -> str:
    return f"{PREFIX}{host}/{session}"


def session_of(key: str) -> tuple[str, str]:
    """(host, session) of a conversation's key."""
    return key.removeprefix(PREFIX).partition("/")[::2]


def doc_of(place: stored.Located, entry: Entry) -> Doc:
    """An entry of that place's conversation as a document, whether or not it is indexed."""
    key = key_of(place.host, place.session)
    return Doc("message", key, entry.id, entry.time, entry.text, role=entry.kind, seq=entry.seq)


def source_of(message: Doc) -> str:
    """`host:session#id`, as a note's sources name a message."""
    return str(MessageSource(*session_of(message.key), message.ref))


def catch_up(index: Index, state: Database, project: str, at_most: int | None = None) -> bool:
    """Index at most so many new messages. True if none is left."""
    if (stamp := conversations.stamp(state, project)) == index.position(_ALL):
        return True
    current = {
        PREFIX + name: (conversation, f"{conversation} {revision}")
        for conversation, name, revision in conversations.revisions(state, project)
    }
    indexed = dict(index.db.rows("SELECT * FROM progress WHERE source LIKE ? || '%'", [PREFIX]))
    for key in indexed.keys() - current.keys():
        remove(index, key)
    room = at_most
    for key, (conversation, revision) in reversed(current.items()):
        if indexed.get(key) == revision:
            continue
        with index.db.transaction():
            missing = update(index, state, key, conversation, room)
            if room is not None and (room := room - missing) < 0:
                index.set_position(key, "begun")  # so that it is removed if it is deleted
                return False
            index.set_position(key, revision)
    index.set_position(_ALL, stamp)
    return True


def update(
    index: Index, state: Database, key: str, conversation: int, at_most: int | None = None
) -> int:
    """Indexes one conversation's new messages, and drops those that it has gone back on.

    Returns how many were new. Call it inside a transaction.
    """
    active = stored.seqs(state, conversation)
    held = set(index.db.column("SELECT seq FROM docs WHERE key = ?", [key]))
    for seq in held - active:
        index.remove(key, seq)
    missing = sorted(active - held)
    for seq in missing[:at_most]:
        if said := stored.at(state, seq):
            ref, time, day = said.ref, said.time, _day_in_words(said.time)
            index.add(Doc("message", key, ref, time, said.text, said.name, day, said.role, seq))
    return len(missing)


def remove(index: Index, key: str) -> None:
    with index.db.transaction():
        index.remove(key)
        index.db.run("DELETE FROM progress WHERE source IN (?, ?)", [key, _ALL])


def _day_in_words(time: str) -> str:
    """Such as `5 March 2024`, so that a query that names a month favours messages from then."""
    return f"{int(time[8:10])} {_MONTHS.split()[int(time[5:7]) - 1]} {time[:4]}"


def exchange_at(index: Index, message: Doc, count: int) -> list[tuple[Doc, ...]]:
    """The exchange that holds the message, and the next ones: `count` in all, at most.

    What the agent said on its way to an answer is left out, unless it is the message itself.
    """
    if message.role not in SPOKEN:
        return []
    groups = _places(index, message, count)
    query = f"SELECT id {_OF_CONVERSATION} AND seq {IN_LIST}"
    ids = index.db.column(query, [message.key, json.dumps([s for seqs in groups for s in seqs])])
    docs = sorted(index.docs(ids).values(), key=lambda doc: (doc.seq, doc.id))
    return [tuple(doc for doc in docs if doc.seq in seqs) for seqs in groups]


def texts_from(index: Index, key: str, seq: int) -> list[str]:
    """The texts of a conversation's messages, from that one on."""
    return index.db.column(f"SELECT text {_OF_CONVERSATION} AND seq >= ?", [key, seq])


def turn_before(index: Index, message: Doc) -> Doc | None:
    """The user's turn that the message is or answers; of a long one, its last passage."""
    query = (
        f"SELECT id {_OF_CONVERSATION} AND seq <= ? AND role = 'user' ORDER BY seq DESC, id DESC"
    )
    ids = index.db.column(f"{query} LIMIT 1", [message.key, message.seq])
    return next(iter(index.docs(ids).values()), None)


def _places(index: Index, message: Doc, count: int) -> list[list[int]]:
    """The `seq` of each message, by exchange."""
    start = (turn_before(index, message) or message).seq
    query = f"SELECT seq, role {_OF_CONVERSATION} AND seq >= ? GROUP BY seq ORDER BY seq"
    groups: list[list[int]] = []
    with closing(index.db.run(query, [message.key, start])) as rows:
        for seq, role in rows:
            if role == "user" or not groups:
                if len(groups) == count:
                    break
                groups.append([seq])
            elif role in SPOKEN:
                first, *answers = groups[-1]
                groups[-1] = [first, *(kept for kept in answers if kept == message.seq), seq]
    return groups
