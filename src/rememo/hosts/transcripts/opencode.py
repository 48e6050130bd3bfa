"""OpenCode's transcripts."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.core import clock
from rememo.core.entries import Entry
from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.hosts.opencode import HOST, database
from rememo.hosts.transcripts import opencode_database as sessions
from rememo.hosts.transcripts.base import Reader, answered, refusal, texts_in, titled, todo_list

_REFUSED = "rejected permission to use this specific tool call with the following feedback: "
_UNTITLED = "New session - "


class OpenCodeReader(Reader):
    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        if "title" in record:
            yield titled("" if record["title"].startswith(_UNTITLED) else record["title"])
            return
        if "undone_to" in record:
            yield Entry("", "anchor", follows=record["undone_to"])
            return
        info, parts = _in_first_form(record)
        message = Entry(info["id"], "anchor", time=clock.parse(info["time"]["created"]) or "")
        if info["role"] == "user":
            typed = [p for p in parts if p["type"] == "text" and not p.get("synthetic")]
            # Our plugin notes what was typed beside a command's template.
            words = (text_in(p, "metadata", "rememoTyped") or text_in(p, "text") for p in typed)
            if said := _unquoted("\n\n".join(filter(None, words))):
                # An undo deletes messages, so a prompt follows whichever now comes before it.
                yield message._replace(kind="user", text=said, follows=record["previous"])
        elif info.get("summary"):
            for part in (part for part in parts if _is_written(part)):
                yield message._replace(id=part["id"], kind="summary", text=text_in(part, "text"))
            yield message._replace(kind="compaction")
        else:
            for part in parts:
                yield from _part(part, message._replace(id=part["id"]))
        if record["is_whole"]:
            yield message

    def subagents_in(self, record: Json, memo: Json) -> list[str]:
        states = objects_in([part.get("state") for part in _in_first_form(record)[1]])
        ended = (state.get("metadata") for state in states if state["status"] != "running")
        return [text_in(about, "sessionId") or text_in(about, "sessionID") for about in ended]

    def subagent_files(self, transcript: Path, agent: str) -> list[Path]:
        return [transcript.with_name(agent)]

    def stored_records(self, transcript: Path, position: Json) -> Iterator[Json]:
        return sessions.messages(transcript, position)

    def extent(self, transcript: Path) -> int | None:
        return sessions.extent(transcript)

    def launch_folders(self) -> set[Path]:
        return set(sessions.launched(database()).values())

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        launched = sessions.launched(database()).items()
        return {name: database() / name for name, folder in launched if folder == directory}

    def session_of(self, transcript: Path) -> str:
        return sessions.session_of(transcript)


def _in_first_form(message: Json) -> tuple[Json, list[Json]]:
    """A message's header and parts as version 1 stores them, whichever version wrote it."""
    if "info" in message:
        return message["info"], objects_in(message["parts"])
    kind = message["type"]
    is_summary = kind == "compaction" and message["status"] == "completed"
    content = message["content"] if kind == "assistant" else []
    if kind == "user" or is_summary:
        text = message["summary" if is_summary else "text"]
        content = [{"type": "text", "text": text, "metadata": message.get("metadata")}]
    parts = [
        {**part, "id": f"{message['id']} part {number}", "tool": part.get("name")}
        for number, part in enumerate(objects_in(content))
        if part.get("text") != ""  # It is still being streamed.
    ]
    return {**message, "role": kind, "summary": is_summary}, parts


def _unquoted(prompt: str) -> str:
    """The prompt without the quotes that `opencode run` puts around an argument with spaces."""
    quoted = re.fullmatch(r'"((?:[^"\\]|\\.)*)"', prompt, re.S)
    return quoted[1].replace('\\"', '"') if quoted else prompt


def _is_written(part: Json) -> bool:
    """Whether it is text from the model that is no longer being streamed."""
    is_finished = "end" in part.get("time", ["end"])
    return part["type"] == "text" and not part.get("synthetic") and is_finished


def _part(part: Json, entry: Entry) -> Iterator[Entry]:
    if _is_written(part):
        yield entry._replace(kind="assistant", text=text_in(part, "text"))
    elif words := text_in(part, "state", "error").partition(_REFUSED)[2]:
        command = text_in(part, "state", "input", "command")
        yield refusal(entry, command or part["tool"], words)
    elif text_in(part, "state", "status") == "completed":
        yield from _outcome(part["tool"], part["state"], entry)


def _outcome(tool: str, state: Json, entry: Entry) -> Iterator[Entry]:
    given, details = state["input"], state.get("metadata") or {}
    if tool in HOST.shell_tools:
        ran = entry._replace(kind="command", text=text_in(given, "command"))
        output = text_in(state, "output") or texts_in(state.get("content"))
        yield ran._replace(exit_status=details.get("exit"), detail=output)
    elif tool == "question":
        questions = (text_in(asked, "question") for asked in objects_in(given["questions"]))
        yield from answered(entry, zip(questions, map(", ".join, details["answers"]), strict=False))
    elif tool == "todowrite":
        yield entry._replace(kind="plan", text=todo_list(given["todos"]))
    elif tool not in HOST.read_tools:
        for number, path in enumerate(HOST.files_named(tool, given)):
            yield entry._replace(id=f"{entry.id} {number}", kind="edit", text=path)


READER = OpenCodeReader(HOST)
