"""Cursor's transcripts, which have no ids and no tool's result."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from rememo.core.entries import Entry
from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.core.text import digest
from rememo.hosts.base import patched_files
from rememo.hosts.cursor import HOST
from rememo.hosts.transcripts.base import Reader, texts_in, todo_list

_HIDDEN_REASONING = "[REDACTED]"
_TIME = r"<timestamp>\w+, ([^<(]+) \(UTC(?:([+-])(\d+)(?::(\d+))?)?\)</timestamp>"


class CursorReader(Reader):
    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        """Makes each id from all that came before, so it holds when Cursor rewrites the file."""
        content = record["message"]["content"]
        said, time = texts_in(content), memo.get("time", "")
        if record["role"] == "user" and said:
            time = memo["time"] = _time_in(said) or time
            found = [Entry("", "user", _query_in(said))]
        elif record["role"] == "assistant":
            found = [Entry("", "assistant", said.replace(_HIDDEN_REASONING, "").strip())]
            for call in objects_in(content):
                found += _effects(text_in(call, "name"), call.get("input"), memo)
        else:
            return
        for entry in found:
            last = memo.get("last")
            memo["last"] = digest(f"{last} {time} {entry.kind} {entry.text}")
            yield entry._replace(id=memo["last"], time=time, follows=last)

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        return HOST.transcripts(directory)


def _query_in(message: str) -> str:
    """What the user typed. Open files, rules and notifications stand outside its tags."""
    before, opened, rest = message.partition("<user_query>")
    if opened:
        return rest.rpartition("</user_query>")[0] or rest
    return "" if re.match(r"\s*<[a-z_]+>", before) else before


def _time_in(message: str) -> str:
    """The time in `<timestamp>Tuesday, Oct 27, 2026, 2:50 PM (UTC-4)</timestamp>`."""
    if found := re.search(_TIME, message):
        local, sign, hours, minutes = found.groups("0")
        offset = f"{'-' if sign == '-' else '+'}{hours:0>2}{minutes:0>2}"
        with suppress(ValueError):
            return datetime.strptime(local + offset, "%b %d, %Y, %I:%M %p%z").isoformat()
    return ""


def _effects(tool: str, given: object, memo: Json) -> list[Entry]:
    if tool in ("Shell", "Bash"):
        return [Entry("", "command", text_in(given, "command"))]
    if tool in ("StrReplace", "Write", "Delete"):
        return [Entry("", "edit", text_in(given, "path") or text_in(given, "file_path"))]
    if tool == "ApplyPatch" and isinstance(given, str):
        return [Entry("", "edit", path) for path in patched_files(given)]
    if tool == "TodoWrite" and isinstance(given, dict):
        todos = memo["todos"] = memo.get("todos", {}) if given.get("merge") else {}
        for todo in objects_in(given.get("todos")):
            todos[text_in(todo, "id")] = todos.get(text_in(todo, "id"), {}) | todo
        return [Entry("", "plan", todo_list([*todos.values()]))]
    return []


READER = CursorReader(HOST)
