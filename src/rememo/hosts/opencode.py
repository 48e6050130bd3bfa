"""OpenCode, through the plugin in `bridges/`."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo import clock
from rememo.events import Entry, Event, Moment
from rememo.hosts import opencode_sessions as sessions
from rememo.hosts.base import (
    COMMON_MOMENTS,
    FileChange,
    Host,
    Json,
    Setup,
    checklist,
    objects_in,
    text_in,
    texts_in,
    value_at,
)

_MOMENTS: dict[str, Moment] = {**COMMON_MOMENTS, "PreToolUse": "call"}


class OpenCode(Host):
    name = program = mcp_client = "opencode"
    moments = _MOMENTS

    def event(self, payload: Json) -> Event | None:
        event = super().event(payload)
        if event and not event.transcript:
            return event._replace(transcript=str(_database() / event.session))
        return event

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        info, parts = record["info"], objects_in(record["parts"])
        message = Entry(info["id"], "anchor", time=clock.parse(info["time"]["created"]) or "")
        if info["role"] == "user":
            typed = [p for p in parts if p["type"] == "text" and not p.get("synthetic")]
            if said := _unquoted(texts_in(typed)):
                # An undo deletes messages, so a prompt follows whichever now comes before it.
                yield message._replace(kind="user", text=said, follows=record["previous"])
        elif info.get("summary"):
            yield message._replace(kind="compaction")
        else:
            for part in parts:
                yield from _part(part, message._replace(id=part["id"]))
        if record["is_whole"]:
            yield message

    def stored_records(self, transcript: Path, position: Json) -> Iterator[Json]:
        return sessions.messages(transcript, position)

    def extent(self, transcript: Path) -> int | None:
        return sessions.extent(transcript)

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        return {name: _database() / name for name in sessions.started_in(_database(), directory)}

    def session_of(self, transcript: Path) -> str:
        return sessions.session_of(transcript)

    def folder(self) -> Path:
        return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"

    def hooks_file(self, project: Path | None) -> Path:
        return (project / ".opencode" if project else self.folder()) / "plugins" / "rememo.js"

    def changes(self, setup: Setup) -> list[FileChange]:
        from rememo.hosts import settings_files as files

        server = {"type": "local", "command": [*setup.launcher, "mcp"]}
        # OpenCode merges both files. Ours goes where it already is, else into one that exists.
        paths = [(setup.project or self.folder()) / f"opencode.{e}" for e in ("json", "jsonc")]
        holders = [p for p in paths if value_at(files.read_json(p), "mcp", files.NAME)]
        chosen = holders or [path for path in paths if path.exists()][:1] or paths[:1]
        return [
            files.own_file(self.hooks_file(setup.project), "opencode_plugin.js", setup),
            *(
                files.edit_json(path, lambda d: files.set_entry(d, ("mcp",), server, setup))
                for path in chosen
            ),
        ]


def _database() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")
    return data / "opencode" / (os.environ.get("OPENCODE_DB") or "opencode.db")


def _unquoted(prompt: str) -> str:
    """`opencode run` puts quotes around an argument that has spaces."""
    quoted = re.fullmatch(r'"((?:[^"\\]|\\.)*)"', prompt, re.S)
    return quoted[1].replace('\\"', '"') if quoted else prompt


def _part(part: Json, entry: Entry) -> Iterator[Entry]:
    if part["type"] == "text" and not part.get("synthetic"):
        if "end" in part.get("time", ["end"]):  # Else it is still being streamed.
            yield entry._replace(kind="assistant", text=text_in(part, "text"))
    elif text_in(part, "state", "status") == "completed":
        yield from _outcome(part["tool"], part["state"], entry)


def _outcome(tool: str, state: Json, entry: Entry) -> Iterator[Entry]:
    given, details = state["input"], state.get("metadata") or {}
    if tool == "bash":
        command = text_in(given, "command")
        yield entry._replace(kind="command", text=command, exit_status=details.get("exit"))
    elif tool in ("edit", "multiedit", "write", "apply_patch"):
        for number, file in enumerate(objects_in(details.get("files")) or [given]):
            path = text_in(file, "filePath")
            yield entry._replace(id=f"{entry.id} {number}", kind="edit", text=path)
    elif tool == "todowrite":
        steps = ((text_in(t, "content"), t["status"]) for t in objects_in(given["todos"]))
        yield entry._replace(kind="plan", text=checklist(steps))


HOST = OpenCode()
