"""Keeps a resumed session from being told again what its context window already holds."""

from collections.abc import Collection

from rememo.core.text import digest
from rememo.recall.packer import Packed, Packer

PROJECT_LINE = "Project: "


class NewsPacker(Packer):
    """A packer that leaves out the lines whose tokens are `held` by the context window.

    They are dropped last and still take their room. Otherwise each resume would fill that room
    with the next notes of the index.
    """

    def __init__(
        self, budget: int, headings: list[str], footer_room: int, held: Collection[str]
    ) -> None:
        super().__init__(budget, headings, footer_room=footer_room)
        self.held = held

    def packed(self, omitted: int, footer: str) -> Packed:
        whole = [line for lines in self._sections.values() for line in lines]
        news = [line for line in whole if _token(line) not in self.held]
        if whole and not news:
            return Packed()
        if len(news) < len(whole):
            new_keys = {item.key for line, item in self._items.items() if line in news}
            self.keys = [key for key in self.keys if key in new_keys]
            self._drop_held()
            omitted = 0
        self.delivered += map(_token, news)
        return super().packed(omitted, footer)

    def _drop_held(self) -> None:
        """The project's line stays, and with it the heading that warns of untrusted text."""
        for lines in self._sections.values():
            lines[:] = [
                line
                for line in lines
                if _token(line) not in self.held or line.startswith(PROJECT_LINE)
            ]


def _token(line: str) -> str:
    return f"line {digest(line)}"
