"""Gemini CLI's transcripts."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.core import frame
from rememo.core.entries import Entry
from rememo.core.format.json_values import Json, objects_in, strings_in, text_in
from rememo.hosts.base import ATTACHED_FILES
from rememo.hosts.gemini import HOST
from rememo.hosts.json_lines import first_record
from rememo.hosts.transcripts.base import (
    Reader,
    answered,
    compacted,
    refusal,
    texts_in,
    titled,
    todo_list,
)

_FINISHED = ("success", "error", "cancelled")
_CUT_SHORT = r"^(Signal: |Command was (automatically )?cancelled|Command moved to background)"
_OWN_COMMAND = r"/[\w:-]+(?: \S+){0,2}\s*"
_PLAN_REFUSED = "Plan rejected. User feedback: "


class GeminiReader(Reader):
    session_field = ("sessionId",)

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        if target := text_in(record, "$rewindTo"):
            to_start = target == memo.get("first") and memo.pop("first")
            yield Entry("", "anchor", follows="" if to_start else f"before {target}")
        elif not text_in(record, "id"):
            memo.pop("copying", None)
            yield titled(text_in(record, "$set", "summary"))
        elif not memo.get("copying"):
            yield from _message(record, memo)

    def subagents_in(self, record: Json, memo: Json) -> list[str]:
        calls = () if memo.get("copying") else objects_in(record.get("toolCalls"))
        return [text_in(call, "agentId") for call in calls if call.get("status") in _FINISHED]

    def subagent_files(self, transcript: Path, agent: str) -> list[Path]:
        return [transcript.parent / self.session_of(transcript) / f"{agent}.jsonl"]

    def launch_folders(self) -> Iterator[Path]:
        return map(Path, first_record(self.host.folder() / "projects.json").get("projects", ()))

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        folder = HOST.project_folder(directory)
        paths = sorted(folder.glob("chats/*.jsonl"), key=os.path.getsize) if folder else []
        # A resume leaves a second, nearly empty file with the same id; the larger one wins.
        return {self.session_of(path): path for path in paths}


def _message(record: Json, memo: Json) -> Iterator[Entry]:
    """A message's entries. Gemini CLI writes a message again each time that it grows."""
    entry = Entry(text_in(record, "id"), "anchor", time=text_in(record, "timestamp"))
    said = texts_in(record.get("displayContent") or record.get("content"))
    yield entry._replace(id=f"before {entry.id}")
    if record["type"] == "gemini":
        if said:
            yield entry._replace(kind="assistant", text=said)
        calls = objects_in(record.get("toolCalls"))
        running = [call for call in calls if call.get("status") not in _FINISHED]
        memo["in_subagent"] = any(call.get("name") == "invoke_agent" for call in running)
        for call in (call for call in calls if call.get("status") == "success"):
            yield from _outcome(call, entry._replace(id=text_in(call, "id")))
    elif record["type"] != "user" or not said or said.startswith("<session_context>"):
        return
    elif summary := frame.inside("state_snapshot", said):
        memo["copying"] = True  # The turns that are kept follow, under new ids.
        yield from compacted(entry, summary)
    elif record.get("displayContent") or not re.fullmatch(_OWN_COMMAND, said):
        said = said.partition(ATTACHED_FILES)[0]
        memo.setdefault("first", entry.id)
        yield entry._replace(kind="user", text=said)


def _outcome(call: Json, entry: Entry) -> Iterator[Entry]:
    tool, given = call["name"], call["args"]
    results = objects_in(call.get("result"))
    output = "".join(text_in(r, "functionResponse", "response", "output") for r in results)
    if tool == "run_shell_command":
        # A failed command is a `success` too. Only the lines after its own output tell.
        code = re.search(
            r"^Exit Code: (-?\d+)\n?(?:(?:Signal|Background|Process).*\n?)*(?:</|\Z)", output, re.M
        )
        unknown = given.get("is_background") or re.search(_CUT_SHORT, output, re.M)
        status = int(code[1]) if code else None if unknown else 0
        command, output = text_in(given, "command"), output.partition("Output: ")[2] or output
        yield entry._replace(kind="command", text=command, exit_status=status, detail=output)
    elif tool == "ask_user" and output.startswith("{"):
        answers = json.loads(output)["answers"].items()
        questions = [asked["question"] for asked in given["questions"]]
        yield from answered(entry, ((questions[int(at)], answer) for at, answer in answers))
    elif tool == "exit_plan_mode" and output.startswith(_PLAN_REFUSED):
        words = output.removeprefix(_PLAN_REFUSED).partition("\n\nThe plan is stored at")[0]
        yield refusal(entry, "a plan", words)
    elif tool in ("replace", "write_file"):
        yield entry._replace(kind="edit", text=text_in(given, "file_path"))
    elif tool == "complete_task":  # A subagent's last words, under a name that its kind chooses.
        yield entry._replace(kind="assistant", text=strings_in(given))
    elif tool == "write_todos":
        yield entry._replace(kind="plan", text=todo_list(given["todos"], "description"))


READER = GeminiReader(HOST)
