"""What was forgotten, as ids and digests with no text, so that capture does not bring it back."""

import json
import os
from contextlib import suppress
from pathlib import Path

from rememo.core import clock, disk
from rememo.core.format.roots import Root
from rememo.core.text import fingerprint, sentences

FOLDER = ".forgotten"
_MOST_SENTENCES = 200
_LONGEST_ID = 40  # characters of an id that can serve as a file name
_SHORTEST = 12  # characters; "Yes." in a forgotten note says nothing about another "Yes."


def leave(scope_folder: Path, note_id: str, body: str, sources: list[str]) -> None:
    parts = {body, *(part for part in sentences(body)[:_MOST_SENTENCES] if len(part) >= _SHORTEST)}
    tombstone = {
        "id": note_id,
        "time": clock.now(),
        "fingerprints": sorted(map(fingerprint, parts)),
        "messages": [source for source in sources if "#" in source],
    }
    # Named by the id, so two machines that forget one note leave one file. Copies share an id.
    path = scope_folder / FOLDER / f"{note_id}.json"
    if not note_id.isalnum() or len(note_id) >= _LONGEST_ID or path.exists():
        path = scope_folder / FOLDER / f"{os.urandom(6).hex()}.json"
    disk.save(path, json.dumps(tombstone, indent=1).encode())


def forgotten(roots: list[Root]) -> set[str]:
    """Forgotten notes' ids, their fingerprints and their sentences', and sources with a `#`."""
    marks: set[str] = set()
    for root in roots:
        folder = root.folder / FOLDER
        for name in os.listdir(folder) if folder.is_dir() and not root.mount else ():
            with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
                tombstone = json.loads((folder / name).read_bytes())
                marks.update(tombstone["fingerprints"], tombstone["messages"], [tombstone["id"]])
    return marks - {""}
