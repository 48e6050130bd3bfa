"""Fires a host's hooks with payloads of its own shape, and reads its transcripts."""

import json

from rememo import hosts
from rememo.sessions.transcript import Transcript
from rememo.surfaces.hooks.guard import Hook


def fire(host, payload):
    """The whole reply of `rememo hook HOST`, from this process."""
    return Hook(host).answer(json.dumps(payload).encode()) or {}


def write_lines(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(record) + "\n" for record in records), "utf-8")
    return path


def read(host, path):
    """(kind, text) of each entry with content, and then its exit status and detail, if any."""
    entries = Transcript(hosts.reader(host), path, {}).read(10**9)
    return [
        (
            e.kind,
            e.text.strip(),
            *(v for v in (e.exit_status, e.detail.strip()) if v not in (None, "")),
        )
        for e in entries
        if e.kind != "anchor" and (e.text.strip() or e.kind in ("notice", "compaction"))
    ]
