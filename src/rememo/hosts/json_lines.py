"""Transcripts as JSON Lines, plain or compressed."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from rememo.core.format.json_values import Json
from rememo.errors import BrokenFile

_LONGEST_LINE = 8 * 1024 * 1024  # A longer one is tool output, and is passed over.
_IMAGE_DATA = rb"(?<![A-Za-z0-9+/=])[A-Za-z0-9+/=]{4096,}"


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    if path.suffix != ".zst":
        with path.open("rb") as file:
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
    """Those of the next line; None at the end, or at a line that is still being written.

    A line has two when two processes appended at once, and none when it cannot be used.
    """
    line = piece = file.readline(_LONGEST_LINE)
    while len(piece) == _LONGEST_LINE and not piece.endswith(b"\n"):
        line = re.sub(_IMAGE_DATA, b"", line)  # The words beside an image are still wanted.
        piece = file.readline(_LONGEST_LINE)
        line = line + piece if len(line) < _LONGEST_LINE // 2 else line[:-1] + piece[-1:]
    text, records = line.decode("utf-8-sig", errors="replace").strip(), []
    with suppress(ValueError, RecursionError):
        while text:
            record, end = json.JSONDecoder().raw_decode(text)
            records += [record] if isinstance(record, dict) else []
            text = text[end:].lstrip()
    return records if line.endswith(b"\n") or (records and not text) else None


def header(path: Path) -> Json:
    """The first record. Empty if there is none that can be read."""
    with suppress(OSError, BrokenFile), opened(path) as file:
        return next(iter(next_records(file) or ()), {})
    return {}
