"""Reads the JSON Lines files that hosts write, plain or compressed."""

import json
import math
import re
import sys
import time
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from rememo.core.format.json_values import Json
from rememo.errors import BrokenFile

LONGEST_LINE = 64 * 1024 * 1024  # without its images; a model takes a tenth of that at most
_PIECE = 8 * 1024 * 1024
_LONGEST_FIRST_RECORD = 1024 * 1024
_BUFFER = 128 * 1024  # bytes; most lines are longer than the default
_TAIL = 64 * 1024  # bytes, enough for the last line
_FLUSH_SECONDS = 1.0  # the longest wait for a host to write
_DECODER = json.JSONDecoder()
# Its start is kept, since that may belong to an escape such as `\n`.
_IMAGE_DATA = rb"(?<![A-Za-z0-9+/=])([A-Za-z0-9+/=]{8})[A-Za-z0-9+/=]{4096,}"
TOO_LONG: Json = {"type": "too long"}  # stands for such a line


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    if path.suffix != ".zst":
        with path.open("rb", _BUFFER) as file:
            yield file
        return
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    try:
        with zstd.ZstdFile(path) as compressed:
            yield cast(BinaryIO, compressed)
    except (zstd.ZstdError, EOFError) as error:
        raise BrokenFile(f"{path} cannot be decompressed: {error}.") from error


def next_records(file: BinaryIO) -> list[Json] | None:
    """The next line's records; None at the end, or at a line that is still being written.

    A line has two when two processes appended at once, and none when it cannot be used.
    """
    start, piece = b"", file.readline(_PIECE)
    while len(piece) == _PIECE and not piece.endswith(b"\n"):
        if len(start) < LONGEST_LINE:
            start += re.sub(_IMAGE_DATA, rb"\1", piece)
        piece = file.readline(_PIECE)
    if len(start) >= LONGEST_LINE:
        return [TOO_LONG] if piece.endswith(b"\n") else None
    records, is_whole = _decoded(line := start + piece)
    return records if line.endswith(b"\n") or (records and is_whole) else None


def records_in(path: Path, end: float = math.inf) -> Iterator[Json]:
    """The records of the lines that begin before that byte."""
    with opened(path) as file:
        while file.tell() < end and (records := next_records(file)) is not None:
            yield from records


def first_record(path: Path) -> Json:
    """The first object of a JSON Lines file, or all of a small JSON file. Empty if unreadable."""
    with suppress(OSError, BrokenFile), opened(path) as file:
        line = file.readline(_LONGEST_FIRST_RECORD)
        records = _decoded(line)[0] or _decoded(line + file.read(_LONGEST_FIRST_RECORD))[0]
        return records[0] if records else {}
    return {}


def wait_for_last_record(path: Path, read: int, is_wanted: Callable[[Json], bool]) -> None:
    """Wait a little for the file to end, after the `read` bytes, in such a record."""
    give_up = time.monotonic() + _FLUSH_SECONDS
    while time.monotonic() < give_up:
        with suppress(OSError), path.open("rb") as file:
            size = path.stat().st_size
            file.seek(max(size - _TAIL, read if read <= size else 0))  # A rewind may cut it.
            if any(map(is_wanted, _decoded(file.read().rstrip().rpartition(b"\n")[2])[0])):
                return
        time.sleep(0.02)


def _decoded(data: bytes) -> tuple[list[Json], bool]:
    """The objects that the data starts with, and whether all of it was JSON."""
    text, records = data.removeprefix(BOM_UTF8).decode(errors="replace").strip(), []
    with suppress(ValueError, RecursionError):
        while text:
            record, end = _DECODER.raw_decode(text)
            records += [record] if isinstance(record, dict) else []
            text = text[end:].lstrip()
    return records, not text
