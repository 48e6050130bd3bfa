"""Qwen Code's transcripts."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.core import frame
from rememo.core.entries import MID_TURN, Entry
from rememo.core.format.json_values import Json, objects_in, text_in, value_at
from rememo.hosts.base import ATTACHED_FILES
from rememo.hosts.json_lines import wait_for_last_record
from rememo.hosts.qwen import HOST, shell_result
from rememo.hosts.transcripts.base import (
    Reader,
    answered,
    await_result,
    compacted,
    refusal,
    texts_in,
    titled,
    todo_list,
)

_HOOK_CONTEXT = "<qwen:user-prompt-submit-context>"
_MOST_RUNNING = 20  # subagents
_REFUSED = "User did not allow tool call"


class QwenReader(Reader):
    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        """Each record ends in an entry with the record's id, as a rewind may name any of them."""
        time, branch = text_in(record, "timestamp"), text_in(record, "gitBranch")
        line = Entry(text_in(record, "uuid"), "anchor", time=time, git_branch=branch)
        parts = objects_in(value_at(record, "message", "parts"))
        if not line.id or (record.get("isSidechain") and not memo.get("is_subagent")):
            return
        if record["type"] == "user" and parts:
            yield _prompt(record, parts, line, memo)
        elif record["type"] == "assistant":
            for call in objects_in([part.get("functionCall") for part in parts]):
                await_result(memo, call["id"], _subject(call["args"]))
                if call["name"] == "agent":
                    memo["agents"] = [*memo.get("agents", [])[-_MOST_RUNNING:], call["id"]]
            yield line._replace(kind="assistant", text=texts_in(parts))
        elif record["type"] == "tool_result":
            for response in filter(None, (part.get("functionResponse") for part in parts)):
                entry = line._replace(id=f"{line.id} {response['id']}")
                yield from _outcome(response, record["toolCallResult"], entry, memo)
            yield line
        else:
            yield from _system(record, line, memo)

    def subagents_in(self, record: Json, memo: Json) -> list[str]:
        """A subagent's id ends in that of its call. One in the background may end at any time."""
        return memo.get("agents", []) if record["type"] == "assistant" else []

    def subagent_files(self, transcript: Path, agent: str) -> list[Path]:
        return [*(transcript.parents[1] / "subagents" / transcript.stem).glob(f"*-{agent}.jsonl")]

    def wait_for_turn(self, transcript: Path, read: int) -> None:
        """It writes in the background, so a quick hook can come before the closing answer."""
        wait_for_last_record(transcript, read, _is_closing_answer)

    def launch_folders(self) -> Iterator[Path]:
        return self.folders_of(HOST.projects_folder().glob("*/chats"))

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        paths = HOST.project_folder(directory).glob("chats/*.jsonl")
        return {path.stem: path for path in sorted(paths)}


def _is_closing_answer(record: Json) -> bool:
    parts = objects_in(value_at(record, "message", "parts"))
    return record.get("type") == "assistant" and not any("functionCall" in part for part in parts)


def _prompt(record: Json, parts: list[Json], line: Entry, memo: Json) -> Entry:
    """A user's record as an entry: for a slash command, the command and not its template."""
    is_typed = record.get("subtype") in (None, "mid_turn_user_message")
    if not is_typed or record.get("provenance", "real_user") != "real_user":
        return line._replace(kind="notice")
    shown = text_in(record, "systemPayload", "displayText")
    command = memo.pop("command", "") or (shown if shown.startswith("/") else "")
    said = command or texts_in(parts).partition(ATTACHED_FILES)[0].partition(_HOOK_CONTEXT)[0]
    # "No, suggest changes" ends the turn, and the suggestion is the next prompt.
    refused = memo.pop("refused", "")
    if refused:
        return refusal(line, refused, said)
    return line._replace(kind="user", text=said, detail=MID_TURN if record.get("subtype") else "")


def _system(record: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    kind, payload = record.get("subtype"), record.get("systemPayload")
    if kind == "rewind":
        line = line._replace(follows=text_in(record, "parentUuid"))
    elif kind == "slash_command" and value_at(payload, "phase") == "invocation":
        memo["command"] = text_in(payload, "rawCommand") if value_at(payload, "sentToModel") else ""
    elif kind == "custom_title":
        yield titled(text_in(payload, "customTitle"))
    elif kind == "chat_compression":
        history = objects_in(value_at(payload, "compressedHistory"))
        said = "".join(texts_in(message.get("parts")) for message in history[:1])
        yield from compacted(line, frame.inside("state_snapshot", said))
        return
    yield line


def _subject(arguments: Json) -> str:
    return text_in(arguments, "command") or text_in(arguments, "file_path")


def _outcome(response: Json, result: Json, call: Entry, memo: Json) -> Iterator[Entry]:
    tool, shown = response["name"], result.get("resultDisplay")
    subject = memo.get("calls", {}).pop(response["id"], "")
    report = text_in(response, "response", "error") or text_in(response, "response", "output")
    if result.get("status") == "cancelled" and _REFUSED in report:
        memo["refused"] = subject or tool
    elif tool in HOST.shell_tools and result.get("executionStatus") != "not_started":
        output, status = shell_result(frame.without_injections(report))
        yield call._replace(kind="command", text=subject, exit_status=status, detail=output)
    elif result.get("status", "success") != "success" or text_in(response, "response", "error"):
        return
    elif tool in ("edit", "write_file"):
        yield call._replace(kind="edit", text=subject)
    elif tool == "todo_write":
        yield call._replace(kind="plan", text=todo_list(value_at(shown, "todos")))
    elif tool == "ask_user_question":
        answers = objects_in(value_at(shown, "answers"))
        yield from answered(call, ((text_in(a, "question"), text_in(a, "answer")) for a in answers))
    elif tool == "exit_plan_mode" and report.startswith("User approved"):
        yield call._replace(kind="approved_plan", text=text_in(shown, "plan"))


READER = QwenReader(HOST)
