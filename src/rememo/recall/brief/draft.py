"""A brief in the making: its headings, its budget, and what it has left out."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from rememo.core import error_log, frame
from rememo.core.database import is_damage
from rememo.core.format import rule
from rememo.core.text import digest
from rememo.recall.packer import Packed, Packer
from rememo.store.workspace import Workspace

_HEADINGS = [
    STANDING := rule.HEADING,
    UPKEEP := "## Keeping memory (rememo tools: search, remember, read, edit, forget)",
    REFERENCE := f"## {frame.WARNING} That holds for all below.",
    PINNED := "### Pinned",
    SAID_OFTEN := "### Said by the user in several sessions, and not yet reviewed as a rule",
    PREFERENCES := "### Noted preferences and corrections",
    OWN := "### This session so far",
    LOST := "### From this session, and not in its summary",
    EARLIER := "### Earlier work, by another session; the user may want something else now",
    LINKED := "### Linked from the checkpoint",
    OPEN := "### Still open",
    RECENT := "### Recent work; read a key for its handoff",
    TOPIC := "### On the topic",
    ADDONS := "### From add-ons",
    SOURCES := "### From other projects, read-only; they describe those projects, not this one",
    OTHER_HOSTS := "### In other agents' own memory, read-only",
]
_FOOTER_ROOM = 260  # characters


class Draft(Packer):
    """A packer that passes over the lines whose tokens are `held` by the context window."""

    def __init__(self, workspace: Workspace, budget: int, held: Collection[str] = ()) -> None:
        super().__init__(budget, _HEADINGS, footer_room=_FOOTER_ROOM)
        self.workspace, self.held = workspace, held
        self.left_out: list[str] = []  # what the footer names
        self.omitted = 0  # what it only counts

    def add_line(self, heading: str, line: str) -> bool:
        token = f"line {digest(line)}"
        if token in self.held and heading != REFERENCE:
            return True
        if fits := super().add_line(heading, line):
            self.delivered.append(token)
        return fits

    def leave_room_for_recall(self, prompt: str) -> None:
        """What the prompt recalls goes out in the same reply, under the same cap in bytes."""
        characters = self.workspace.settings.number("recall.budget")
        self._bytes -= min(characters * (1 if prompt.isascii() else 3), self._bytes // 2)

    def add_warning(self) -> None:
        self.add_line(REFERENCE, f"Project: {frame.quoted(self.workspace.name)}")

    @contextmanager
    def part(self, name: str) -> Iterator[None]:
        """Logs a part of the brief that fails, so that the others still go out."""
        try:
            yield
        except Exception as error:
            if isinstance(error, sqlite3.Error) and is_damage(error):
                raise  # The caller rebuilds the index, and asks again.
            home, session = self.workspace.home, self.workspace.actor.session
            error_log.record(home, f"brief, {name}", session, f"{type(error).__name__}: {error}")

    def finish(self) -> Packed:
        """The text. None goes out without its warning, or with nothing else that is new."""
        names = list(dict.fromkeys(self.left_out))
        headings = {heading for heading, lines in self._sections.items() if lines}
        is_unlabelled = REFERENCE not in headings and headings - {STANDING}
        if is_unlabelled or (self.held and headings <= {REFERENCE}):
            return Packed(omitted=self.omitted + len(names) + len(self.keys))
        more = [f"{self.omitted:,} more notes"] if self.omitted else []
        listing = frame.quoted(", ".join([*names, *more]))
        if len(listing.encode()) > _FOOTER_ROOM - 50:
            listing = f"{len(names)} pinned (read slots/) and {self.omitted:,} more notes"
        footer = f"Left out for room: {listing}. Read or search them."
        packed = self.packed(self.omitted + len(names), footer)
        shown = {item.key for item in packed.items}
        return packed._replace(keys=tuple(key for key in packed.keys if key in shown))
