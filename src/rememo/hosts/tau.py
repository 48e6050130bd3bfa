"""Tau, through the extension in `bridges/`."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo import clock
from rememo.events import Entry
from rememo.hosts.base import (
    COMMON_MOMENTS,
    FileChange,
    Host,
    Json,
    Setup,
    objects_in,
    text_in,
    texts_in,
)
from rememo.text import digest


class Tau(Host):
    name = program = "tau"
    moments = COMMON_MOMENTS
    announces_checkpoints = True

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        """The last line's chain of parents is the active branch, so every line says its parent."""
        if record["type"] == "leaf":
            return
        time = clock.parse(record.get("timestamp")) or ""
        line = Entry(
            text_in(record, "id"), "anchor", time=time, follows=text_in(record, "parent_id")
        )
        if record["type"] == "compaction":
            line = line._replace(kind="compaction")
        yield _message(record["message"], line, memo) if record["type"] == "message" else line

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        paths = self.folder().glob(f"sessions/*-{digest(str(directory), 6)}/*.jsonl")
        return {path.stem: path for path in sorted(paths) if path.stem != "index"}

    def folder(self) -> Path:
        return Path(os.environ.get("TAU_HOME") or "~/.tau").expanduser()

    def hooks_file(self, project: Path | None) -> Path:
        return (project / ".tau" if project else self.folder()) / "extensions" / "rememo.py"

    def changes(self, setup: Setup) -> list[FileChange]:
        from rememo.hosts.settings_files import own_file

        return [own_file(self.hooks_file(setup.project), "tau_extension.py", setup)]

    def advice(self, setup: Setup) -> list[str]:
        if setup.project and not setup.remove:
            return ["Tau loads it only with --project-extensions, once you trust the folder."]
        return []


def _message(message: Json, line: Entry, memo: Json) -> Entry:
    role = message.get("role")
    if role == "user":
        return line._replace(kind="user", text=texts_in(message["content"]))
    if role == "assistant":
        calls = [part for part in objects_in(message["content"]) if part.get("type") == "toolCall"]
        memo["calls"] = {  # A call counts only once its result arrives.
            call["id"]: text_in(call, "arguments", "command") or text_in(call, "arguments", "path")
            for call in calls
        }
        finished = message.get("stopReason") not in ("error", "aborted")
        return line._replace(kind="assistant", text=texts_in(message["content"]) * finished)
    subject = memo.get("calls", {}).pop(message.get("toolCallId"), "")
    if role != "toolResult" or message.get("isError"):
        return line
    if message.get("toolName") == "bash":
        status = (message.get("details") or {}).get("exit_code")
        return line._replace(kind="command", text=subject, exit_status=status)
    is_edit = message.get("toolName") in ("edit", "write")
    return line._replace(kind="edit", text=subject) if is_edit else line


HOST = Tau()
