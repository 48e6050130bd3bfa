"""Tau's transcripts, whose messages have the form of pi's."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.core import clock
from rememo.core.entries import Entry
from rememo.core.format.json_values import Json, text_in
from rememo.core.text import digest
from rememo.hosts.tau import HOST
from rememo.hosts.transcripts.base import Reader, compacted, texts_in
from rememo.hosts.transcripts.pi import assistant_text


class TauReader(Reader):
    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        """The last line's chain of parents is the active branch, so every line says its parent."""
        if record["type"] == "leaf":
            return
        time = clock.parse(record.get("timestamp")) or ""
        line = Entry(
            text_in(record, "id"), "anchor", time=time, follows=text_in(record, "parent_id")
        )
        if record["type"] == "message":
            yield _message(record["message"], line, memo)
        elif record["type"] == "compaction":
            yield from compacted(line, text_in(record, "summary"))
        elif record["type"] == "session_info":
            yield line._replace(kind="title", text=text_in(record, "title"))
        else:
            yield line

    def launch_folders(self) -> Iterator[Path]:
        return self.folders_of(self.host.folder().glob("sessions/*"))

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        paths = self.host.folder().glob(f"sessions/*-{digest(str(directory), 6)}/*.jsonl")
        return {path.stem: path for path in sorted(paths) if path.stem != "index"}


def _message(message: Json, line: Entry, memo: Json) -> Entry:
    role = message.get("role")
    if role == "user":
        return line._replace(kind="user", text=texts_in(message["content"]))
    if role == "assistant":
        return line._replace(kind="assistant", text=assistant_text(message, memo))
    subject = memo.get("calls", {}).pop(message.get("toolCallId"), "")
    if role != "toolResult" or message.get("isError"):
        return line
    if message.get("toolName") == "bash":
        status = (message.get("details") or {}).get("exit_code")
        output = texts_in(message.get("content"))
        return line._replace(kind="command", text=subject, exit_status=status, detail=output)
    is_edit = message.get("toolName") in ("edit", "write")
    return line._replace(kind="edit", text=subject) if is_edit else line


READER = TauReader(HOST)
