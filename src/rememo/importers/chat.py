"""Conversations as JSON Lines, stored exactly like live ones."""

import json
from pathlib import Path

from rememo.capture.recorder import Recorder
from rememo.events import Entry
from rememo.records import Imported
from rememo.text import decode
from rememo.workspace import Workspace


def import_chats(workspace: Workspace, path: Path, dry_run: bool) -> Imported:
    imported = skipped = 0
    for line in filter(str.strip, decode(path.read_bytes()).split("\n")):
        chat = json.loads(line)
        recorder = Recorder(workspace, "chat", chat["id"])
        recorder.record(
            Entry(m["id"], m["role"], m["text"], chat["time"], name=m.get("name", ""))
            for m in chat["messages"]
        )
        imported, skipped = imported + bool(recorder.added), skipped + (not recorder.added)
    return Imported(imported, skipped)
