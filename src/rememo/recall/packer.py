"""Fits items into a frame within a budget, and counts what was left out."""

from collections.abc import Sequence
from typing import NamedTuple

from rememo.core import frame
from rememo.store.state.injections import SentItem

EXCERPT = " · excerpt"  # ends the label of a text that is not whole
SMALLEST_EXCERPT = 150  # characters


class Verdict(NamedTuple):
    """Whether a candidate was sent, and why or why not."""

    key: str
    score: float
    sent: bool
    reason: str
    ref: str = ""  # in a conversation, the message from which it is recalled


class Packed(NamedTuple):
    text: str = ""
    keys: tuple[str, ...] = ()
    omitted: int = 0
    delivered: tuple[str, ...] = ()  # tokens for what was sent, so that it is not sent again
    verdicts: tuple[Verdict, ...] = ()
    items: tuple[SentItem, ...] = ()  # those with `keys`, and those from add-ons and other projects


class Packer:
    """Items claim room in the order they are added, and are shown in the order of `headings`."""

    def __init__(self, budget: int, headings: list[str], *, footer_room: int) -> None:
        self._sections: dict[str, list[str]] = {heading: [] for heading in headings}
        fixed = len(frame.wrap([])) + footer_room + 1
        self.budget = budget
        self._characters = budget - fixed
        self._bytes = frame.HOST_BYTE_CAP - fixed
        self.keys: list[str] = []
        self.delivered: list[str] = []
        self._items: dict[str, Sequence[SentItem]] = {}  # by line

    def room(self, heading: str, label: str = "") -> int:
        """Characters left for the text of an item."""
        overhead = len(self._cost(heading, frame.item(label, "")))
        return min(self._characters, self._bytes) - overhead

    def add_line(self, heading: str, line: str) -> bool:
        """Adds rememo's own words, if they fit. Stored text goes through `add`."""
        cost = self._cost(heading, line)
        if len(cost) > self._characters or len(cost.encode()) > self._bytes:
            return False
        self._characters -= len(cost)
        self._bytes -= len(cost.encode())
        self._sections.setdefault(heading, []).append(line)
        return True

    def add(
        self,
        heading: str,
        key: str,
        label: str,
        text: str,
        *delivered: str,
        refs: Sequence[str] = (),
    ) -> bool:
        """Adds stored text, if it fits. `delivered` are the tokens that then count as sent.

        `refs` name the messages that a text from a conversation quotes.
        """
        if not self.add_item(heading, label, text, *(SentItem(key, ref=r) for r in refs or [""])):
            return False
        self.keys += [] if key in self.keys else [key]
        self.delivered += delivered
        return True

    def add_item(self, heading: str, label: str, text: str, *items: SentItem) -> bool:
        """Adds labelled text from anywhere, if it fits."""
        line = frame.item(label, text)
        if fits := self.add_line(heading, line):
            self._items[line] = items
        return fits

    def packed(self, omitted: int, footer: str) -> Packed:
        """The framed text. It ends with the footer if anything was omitted."""
        lines = [line for h, body in self._sections.items() if body for line in (h, *body)]
        text = frame.wrap([*lines, footer] if omitted else lines) if lines else ""
        items = dict.fromkeys(
            item for line, held in self._items.items() if line in lines for item in held
        )
        return Packed(text, tuple(self.keys), omitted, tuple(self.delivered), items=tuple(items))

    def _cost(self, heading: str, line: str) -> str:
        return f"{line}\n" if self._sections.get(heading) else f"{heading}\n{line}\n"
