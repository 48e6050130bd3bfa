"""Follows a conversation that went back, and withdraws what came of the abandoned turns."""

from rememo.core.database import Database
from rememo.sessions import turns
from rememo.store.state import proposals
from rememo.store.state.conversations import Conversation
from rememo.store.state.window import forget_sent


def rewind(state: Database, conversation: Conversation, seq: int) -> None:
    """Makes the entry at `seq` the tip."""
    project, host, session = conversation.name
    sent = [sent for turn in turns.read(conversation, after=seq) for sent in turn.sent]
    were_active = conversation.active_ids()
    conversation.drop_unanswered(after=seq)
    conversation.go_to(seq)
    abandoned = were_active - conversation.active_ids()
    proposals.drop_sources(state, project, host, session, abandoned)
    # The host has dropped that text from the window, along with the turns.
    recalled = (item.key for each in sent if each.action != "brief" for item in each.items)
    forget_sent(state, host, session, filter(None, recalled))
