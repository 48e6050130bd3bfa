"""Forks: conversations that began with a copy of another's entries.

A fork's `position` has, as `copied`, the sequence number of the last message in that copy.
"""

import json
from typing import NamedTuple

from rememo.core.database import IN_LIST, Database
from rememo.core.entries import Entry
from rememo.store.state import proposals
from rememo.store.state.conversations import Conversation


class Fork(NamedTuple):
    conversation: int
    session: str
    copies: list[int]  # the sequence numbers of its entries that repeat the original's
    # Whether it holds the original's last message. If both went on, either may be the fork.
    is_sequel: bool


def own_entries(state: Database, conversation: Conversation) -> list[Entry]:
    """The entries that it did not copy from another, also those on branches that it has left."""
    query = "SELECT id, kind, text FROM entries WHERE conversation = ? AND seq > ?"
    return [Entry(*row) for row in state.rows(query, [conversation.id, conversation.copied])]


def of(state: Database, original: Conversation) -> list[Fork]:
    """The forks that still hold a copy of any of the original's own messages."""
    query = """
        SELECT fork.id, fork.session, json_group_array(copy.seq),
               max(own.seq) >= (SELECT max(seq) FROM entries
                                WHERE conversation = ?1 AND kind IN ('user', 'assistant'))
        FROM conversations AS original
        CROSS JOIN conversations AS fork USING (project, host)
        CROSS JOIN entries AS own ON own.conversation = original.id AND own.seq > ?2
        CROSS JOIN anchors ON (anchors.conversation, anchors.id) = (fork.id, own.id)
        CROSS JOIN entries AS copy ON copy.seq = anchors.seq AND copy.text = own.text
        WHERE original.id = ?1 AND fork.id != ?1 AND json_extract(fork.position, '$.copied')
              AND own.text != ''
        GROUP BY fork.id HAVING max(copy.kind IN ('user', 'assistant')
                                    AND copy.seq <= json_extract(fork.position, '$.copied'))"""
    rows = state.rows(query, [original.id, original.copied])
    return [Fork(id_, session, json.loads(seqs), bool(whole)) for id_, session, seqs, whole in rows]


def erase_copies(state: Database, host: str, fork: Fork) -> None:
    """Erase the copied text, and the outline and unsaved proposals that were made from it.

    The entries stay, empty, since the fork's own follow them.
    """
    copies, listed = json.dumps(fork.copies), f"seq {IN_LIST}"
    with state.transaction():
        state.run(f"UPDATE entries SET text = '', detail = '', error = '' WHERE {listed}", [copies])
        state.run(
            "UPDATE conversations SET outline = '{}', revision = revision + 1 WHERE id = ?",
            [fork.conversation],
        )
        erased = set(state.column(f"SELECT id FROM entries WHERE {listed}", [copies]))
        project = state.value("SELECT project FROM conversations WHERE id = ?", [fork.conversation])
        proposals.drop_sources(state, project, host, fork.session, erased)


def adopt_copies(state: Database, fork: Fork, original: Conversation) -> None:
    """Make the copied entries the fork's own, so that they are shown and found there."""
    query = """UPDATE conversations SET position = json_set(position, '$.copied', ?),
                                        revision = revision + 1 WHERE id = ?"""
    state.run(query, [min(fork.copies) - 1 if original.copied else 0, fork.conversation])
