"""Streams a host's transcript from where the last read stopped."""

import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import BinaryIO

from rememo.core.entries import Entry
from rememo.core.format.json_values import Json
from rememo.core.text import digest
from rememo.errors import BadInput, NotFound
from rememo.hosts import json_lines
from rememo.hosts.transcripts import speech
from rememo.hosts.transcripts.base import STRANGE_RECORD, Reader

_SEAL_BYTES = 256
_FORM_BYTES = 64 * 1024  # in which a file that is not JSON Lines gives itself away
_SEARCH_BYTES = 256 * 1024  # read at a time while looking for a turn
_BYTES_AT_ONCE = 8 * 1024 * 1024
_BYTES_A_RECORD = 4096  # taken as the size of a record that is not a line
# Fields of a reader's memo that quote nobody. The ids of later entries may depend on them.
_FIELDS_WITHOUT_WORDS = ("thread", "session", "branch", "first", "last", "form", "time", "prompts")


class Transcript:
    """Reads entries and moves `position`, which the caller stores.

    A position has an `offset`, a `seal` (a digest of the bytes before the offset, which shows
    whether the file was rewritten) and the reader's `memo`.
    """

    def __init__(self, reader: Reader, path: Path, position: Json) -> None:
        self._reader = reader
        self._path = path
        self._position = position
        self.is_finished = False
        self.is_held_up = False  # by an entry that is longer than the caller has time for
        self.has_skipped = False  # a line that is too long to read

    def read(self, at_most_bytes: int, longest_entry: float = float("inf")) -> Iterator[Entry]:
        """Reads about that many bytes, and stops before an entry longer than `longest_entry`."""
        if (extent := self._reader.extent(self._path)) is None:
            raise NotFound(f"There is no transcript at {self._path}.")
        self._position["reader"] = self._reader.version
        self._position.pop("extent", None)
        if (stored := self._reader.stored_records(self._path, self._position)) is None:
            yield from self._lines(at_most_bytes, longest_entry)
        else:
            yield from self._records(stored, at_most_bytes, longest_entry)
        if self.is_finished:
            self._position["extent"] = extent

    def holds_what_was_read(self) -> bool:
        """Whether the file is as it was read. If not, reading it anew could lose messages."""
        if self._reader.extent(self._path) is None:
            return False
        if "seal" not in self._position:
            return True
        with json_lines.opened(self._path) as file:
            return bool(_seal(file, self._position["offset"]) == self._position["seal"])

    def _records(self, stored: Iterator[Json], at_most: int, longest: float) -> Iterator[Entry]:
        for count, record in enumerate(stored, 1):
            yield from self._entries([record], longest)
            if self.is_held_up or count * _BYTES_A_RECORD > at_most:
                return
        self.is_finished = True

    def _lines(self, at_most: int, longest: float) -> Iterator[Entry]:
        offset = self._position.get("offset", 0)
        if offset and not self.holds_what_was_read():
            offset, self._position["memo"] = 0, {}  # Entries that are already held are ignored.
        with json_lines.opened(self._path) as file:
            if not offset:
                self._check_form(file.read(_FORM_BYTES))
            file.seek(offset)
            stop = offset + at_most
            while offset < stop and (records := json_lines.next_records(file)) is not None:
                is_long = file.tell() - offset > longest
                if records == [json_lines.TOO_LONG]:
                    records, self.has_skipped = [], True
                yield from self._entries(records, longest if is_long else None)
                if self.is_held_up:
                    break
                offset = file.tell()
            self.is_finished = offset < stop and not self.is_held_up
            self._position.update(offset=offset, seal=_seal(file, offset))

    def _check_form(self, start: bytes) -> None:
        if b"\0" in start[:4]:
            raise BadInput(f"{self._path} is not UTF-8, as the host wrote it. Convert it.")
        if re.match(rb"(\xef\xbb\xbf)?\s*(\[\s*\{|\{\s*\n)", start) or b"}\r{" in start:
            raise BadInput(
                f"{self._path} is not JSON Lines, as the host wrote it. Give the original file."
            )

    def _entries(self, records: list[Json], longest: float | None) -> list[Entry]:
        """The records' entries. If one is over `longest`, none, and the memo is left as it was."""
        memo = self._position.setdefault("memo", {})
        before = deepcopy(memo) if longest else memo
        entries: list[Entry] = []
        for record in records:
            with suppress(*STRANGE_RECORD):
                entries += map(_as_typed, self._reader.linked(record, memo, self._path))
            with suppress(*STRANGE_RECORD):
                entries += [_as_typed(entry) for entry in self._reader.entries(record, memo)]
        if longest and any(len(entry.text) > longest for entry in entries):
            self._position["memo"], self.is_held_up = before, True
            return []
        return entries


def has_news(reader: Reader, path: Path, position: Json) -> bool:
    """Whether the transcript has changed since the position, or an older reader read it."""
    extent = reader.extent(path)
    is_current = position.get("reader") == reader.version and extent == position.get("extent")
    return bool(extent) and not is_current


def news(reader: Reader, path: Path, position: Json) -> Iterator[Entry]:
    """All the entries that the transcript has gained since the position, which it moves."""
    if has_news(reader, path, position):
        transcript = Transcript(reader, path, position)
        while not transcript.is_finished:
            yield from transcript.read(_BYTES_AT_ONCE)


def without_words(memo: Json) -> Json:
    """A reader's memo without anything that was said, such as a call that awaits its result."""
    return {key: v for key, v in memo.items() if key in _FIELDS_WITHOUT_WORDS or isinstance(v, int)}


def bookmark(position: Json) -> Json:
    """A copy of the position that holds no words, and from which the same entries are read."""
    place = ("offset", "seal", "message", "reader", "extent")
    memo = deepcopy(without_words(position.get("memo", {})))
    return {key: position[key] for key in place if key in position} | {"memo": memo}


def has_turns(reader: Reader, path: Path) -> bool:
    """Whether the reader finds a message of the user's or the agent's that can be stored."""
    return bool(opening(reader, path))


def opening(reader: Reader, path: Path) -> list[Entry]:
    """The entries up to the first such message, without anchors. Empty if there is none."""
    position: Json = {}
    entries: list[Entry] = []
    while True:
        transcript, before = Transcript(reader, path, position), dict(position)
        for entry in transcript.read(_SEARCH_BYTES):
            entries += [entry] if entry.kind != "anchor" else []
            if entry.kind in ("user", "assistant") and entry.id and entry.text:
                return entries
        if transcript.is_finished or position == before:
            return []


def _as_typed(entry: Entry) -> Entry:
    """A user's entry with only what they typed, or as the plan or notice that it really is."""
    if entry.kind != "user":
        return entry
    typed = speech.typed(entry.text)
    if plan := speech.approved_plan(typed):
        return entry._replace(kind="approved_plan", text=plan, detail="")
    return entry._replace(text=typed) if typed else entry._replace(kind="notice", text="")


def _seal(file: BinaryIO, offset: int) -> str:
    file.seek(max(0, offset - _SEAL_BYTES))
    return digest(file.read(min(offset, _SEAL_BYTES)))
