"""Cuts a conversation into parts that fit one call. A long message spans several."""

from typing import NamedTuple

from rememo.core.entries import Entry
from rememo.store.state.backlog import Receipt
from rememo.store.state.conversations import Conversation

SPOKEN = ("user", "assistant", "approved_plan")
_REPEATS = ("summary", "title")  # kinds that only repeat the conversation
_OVERHEAD = 40  # characters around each entry in the prompt


class Chunk(NamedTuple):
    entries: list[Entry]
    end: Receipt  # where the next one starts

    def message(self, number: int) -> Entry | None:
        """The message with that number in the prompt; None for a command or an edit."""
        entry = self.entries[number - 1] if 0 < number <= len(self.entries) else None
        return entry if entry and entry.kind in SPOKEN else None


def next_chunk(conversation: Conversation, start: Receipt, size: int) -> Chunk:
    """The entries from `start` on that fit in `size` characters."""
    entries: list[Entry] = []
    end, room = start, size
    for entry in conversation.entries(after=start.seq - 1):
        skipped = start.characters if entry.seq == start.seq else 0
        text = "" if entry.kind in _REPEATS else entry.text[skipped:]
        if len(text) > room:
            if not entries or (len(text) > size and room > size // 2):
                cut = _break_before(text, room)
                entries.append(entry._replace(text=text[:cut]))
                end = Receipt(entry.seq, skipped + cut)
            break
        if text:
            entries.append(entry._replace(text=text))
            room -= len(text) + _OVERHEAD
        end = Receipt(entry.seq + 1)
    return Chunk(entries, end)


def _break_before(text: str, room: int) -> int:
    breaks = (text.rfind(separator, room // 2, room) for separator in ("\n", ". ", " "))
    return next((found + 1 for found in breaks if found > 0), room)
