"""pi's transcripts."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.core import frame
from rememo.core.entries import Entry
from rememo.core.environment import variables
from rememo.core.format.json_values import Json, objects_in, text_in, value_at
from rememo.hosts.json_lines import first_record
from rememo.hosts.pi import HOST
from rememo.hosts.transcripts.base import Reader, compacted, texts_in


class PiReader(Reader):
    version = 3
    session_field = ("id",)

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        """The last line's chain of parents is the active branch, so every line says its parent."""
        kind, time = record["type"], text_in(record, "timestamp")
        if kind == "session":
            memo["thread"] = text_in(record, "id")
            return
        if "parentId" in record:
            line = Entry(
                text_in(record, "id"), "anchor", time=time, follows=text_in(record, "parentId")
            )
        else:  # pi's first format has no branches, and its lines have no ids.
            memo["events"] = memo.get("events", 0) + 1
            line = Entry(f"{memo['thread']} {memo['events']}", "anchor", time=time)
        # What a line holds comes before the line's own id, which the next line follows.
        yield line._replace(id=f"before {line.id}")
        line = line._replace(follows=None)
        if kind == "compaction":
            yield from compacted(line, text_in(record, "summary"))
            return
        if kind == "message":
            yield from _message(record["message"], line, memo)
        elif kind == "session_info":
            line = line._replace(kind="title", text=text_in(record, "name"))
        elif record.get("customType") == "rememo-typed":  # Written by our extension.
            memo["typed"] = text_in(record, "data", "text")
        yield line

    def launch_folders(self) -> Iterator[Path]:
        yield from self.folders_of(self.host.folder().glob("sessions/*"))
        yield from filter(None, map(self.folder_of, self._in_chosen_folder(Path.home())))

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        slug = re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", str(directory)))
        paths = [*(self.host.folder() / "sessions" / f"--{slug}--").glob("*.jsonl")]
        paths += [p for p in self._in_chosen_folder(directory) if self.folder_of(p) == directory]
        return {self.session_of(path): path for path in sorted(paths)}

    def _in_chosen_folder(self, directory: Path) -> list[Path]:
        """The transcripts in the folder that the user chose, which may hold several projects'."""
        settings = (directory / HOST.project_settings, HOST.folder())
        stated = (text_in(first_record(f / "settings.json"), "sessionDir") for f in settings)
        chosen = variables().get("PI_CODING_AGENT_SESSION_DIR") or next(filter(None, stated), "")
        return [*(directory / Path(chosen).expanduser()).glob("*.jsonl")] if chosen else []


def assistant_text(message: Json, memo: Json) -> str:
    """A reply's words, unless it was cut short. Its tool calls wait in `memo` for their results."""
    calls = [part for part in objects_in(message["content"]) if part.get("type") == "toolCall"]
    memo["calls"] = {call["id"]: _subject(call) for call in calls}
    return "" if message.get("stopReason") in ("error", "aborted") else texts_in(message["content"])


def _message(message: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    role, said = message.get("role"), texts_in(message.get("content"))
    if role == "user":
        yield line._replace(kind="user", text=frame.without_blocks(memo.pop("typed", said), "file"))
    elif role == "assistant":
        if reply := assistant_text(message, memo):
            yield line._replace(kind="assistant", text=reply)
    elif role == "bashExecution":  # The user's own `!command`.
        if not message.get("excludeFromContext") and message.get("exitCode") is not None:
            line = line._replace(
                exit_status=int(message["exitCode"]), detail=text_in(message, "output")
            )
            yield line._replace(kind="command", text=text_in(message, "command"))
    elif role == "toolResult":
        for call in objects_in(value_at(message, "nestedCalls", "calls")):  # A script's calls.
            if call.get("status") != "unfinished":
                nested = line._replace(id=f"{line.id} {call['id']}", text=_subject(call))
                yield from _outcome(
                    nested, call["name"], call["status"] == "error", text_in(call, "error")
                )
        call_entry = line._replace(text=memo.get("calls", {}).pop(message.get("toolCallId"), ""))
        yield from _outcome(call_entry, message["toolName"], bool(message.get("isError")), said)


def _subject(call: Json) -> str:
    return text_in(call, "arguments", "command") or text_in(call, "arguments", "path")


def _outcome(call: Entry, tool: str, failed: bool, report: str) -> Iterator[Entry]:
    if tool in HOST.shell_tools:
        output, _, ending = frame.without_injections(report).rpartition("Command exited with code ")
        if not failed:
            yield call._replace(kind="command", exit_status=0, detail=report)
        elif ending.isdecimal():  # Else it was blocked, cancelled or out of time.
            yield call._replace(kind="command", exit_status=int(ending), detail=output)
    elif tool in ("edit", "write") and not failed:
        yield call._replace(kind="edit")


READER = PiReader(HOST)
