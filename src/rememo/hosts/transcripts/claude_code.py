"""Claude Code's transcripts."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.core import frame
from rememo.core.entries import MID_TURN, UNATTENDED, Entry
from rememo.core.format.json_values import Json, objects_in, text_in, value_at
from rememo.core.text import digest
from rememo.hosts.claude_code import HOST, project_folder
from rememo.hosts.transcripts import claude_code_tools as tools
from rememo.hosts.transcripts.base import (
    Reader,
    note_stop,
    refusal,
    reported,
    texts_in,
    titled,
    unless_resent,
)
from rememo.hosts.transcripts.speech import typed

_NOTICES = ("<task-notification>", "<agent-notification>")
_RECENT = 10  # rows and queued messages to remember
_COMMAND = r"/[\w:-]+(?!\S)"  # A slash command never joins a running turn.


class ClaudeCodeReader(Reader):
    session_field = ("sessionId",)

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        uuid, branch = text_in(record, "uuid"), text_in(record, "gitBranch")
        line = Entry(uuid, "anchor", time=text_in(record, "timestamp"), git_branch=branch)
        if record.get("isSidechain"):
            yield from _subagents_work(record, line, memo)
        elif record.get("type") == "queue-operation":
            yield from _queue_operation(record, line, memo)
        elif not uuid:
            yield from _title(record, memo)
        else:
            yield from _row(record, line, memo)
            memo["rows"] = [*memo.get("rows", [])[-_RECENT:], uuid]
            if title := memo.get("titles", {}).pop(uuid, ""):
                yield titled(title)
            yield line  # Ignored if the row has given an entry under its id.

    def subagents_in(self, record: Json, memo: Json) -> list[str]:
        result, notice = record.get("toolUseResult"), _notice_in(record)
        named = [text_in(result, "agentId"), text_in(result, "task", "task_id")]
        return named + [frame.inside(tag, notice) for tag in ("task-id", "agent-id") if notice]

    def subagent_files(self, transcript: Path, agent: str) -> list[Path]:
        folders = transcript.with_suffix("") / "subagents", transcript.parent
        return [folder / f"agent-{agent}.jsonl" for folder in folders]

    def launch_folders(self) -> Iterator[Path]:
        return self.folders_of(self.host.folder().glob("projects/*"))

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        """Leaves out `agent-ID.jsonl`, the subagents' transcripts that older versions kept here."""
        paths = sorted(project_folder(directory).glob("*.jsonl"))
        return {path.stem: path for path in paths if not path.stem.startswith("agent-")}


def _row(record: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    if record.get("type") == "assistant":
        message = record["message"]
        calls = tools.note_calls(objects_in(message.get("content")), memo)
        if not record.get("isApiErrorMessage") and message.get("model") != "<synthetic>":
            memo.pop("refused", None)
            if (said := texts_in(message.get("content"))) or calls:
                memo.pop("prompt", None)
            yield line._replace(kind="assistant", text=said)
    elif record.get("type") == "user":
        yield from _report_in(record, line)
        yield from _user_row(record, line, memo)
    elif text_in(record, "data", "type") == "agent_progress":
        yield from _subagents_work(record["data"]["message"], line, memo)
    elif text_in(record, "attachment", "type") == "queued_command":
        queued = record["attachment"]
        yield from _report_in(record, line)
        if _is_human(queued) and queued.get("commandMode", "prompt") == "prompt":
            yield from _once(texts_in(queued.get("prompt")), "attachment", line, memo)
    elif record.get("subtype") == "compact_boundary":
        yield line._replace(kind="compaction")


def _user_row(record: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    content = record["message"].get("content")
    said = texts_in(content)
    if results := [block for block in objects_in(content) if block.get("type") == "tool_result"]:
        for result in results:
            yield from tools.outcome(result, record, line, memo)
        if _is_human(record):
            yield from _once(said, "row", line, memo)
    elif record.get("isCompactSummary"):
        # Its first line tells the model that the session goes on.
        yield line._replace(kind="summary", text=said.partition("\n")[2] or said)
    elif _is_human(record) and typed(said):
        yield from _prompt(record, said, line, memo)
    elif said.startswith("[Request interrupted"):
        note_stop(memo)
        yield line._replace(kind="notice", detail=MID_TURN)
    elif record.get("origin") or not record.get("isMeta"):
        yield line._replace(kind="notice")


def _prompt(record: Json, said: str, line: Entry, memo: Json) -> Iterator[Entry]:
    # Only a prompt can rewind: parallel tool results also fork the chain of parents.
    parent = text_in(record, "parentUuid")
    line = line._replace(follows=parent if "parentUuid" in record else None)
    if _was_heard_in_the_queue(typed(said), memo):
        return
    if plan := text_in(record, "planContent"):  # It opens the session that a plan starts.
        yield line._replace(kind="approved_plan", text=plan)
    elif subject := memo.pop("refused", ""):  # The user stopped a call, and now says why.
        yield refusal(line, subject, said)
    else:
        is_headless = record.get("entrypoint") == "sdk-cli"  # Editors use the other SDKs.
        is_unattended = is_headless or record.get("turnOrigin") == "scheduled"
        prompt = line._replace(kind="user", text=typed(said), detail=UNATTENDED * is_unattended)
        yield unless_resent(prompt, parent, memo)


def _subagents_work(row: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    """The commands and edits in a subagent's row."""
    blocks, own = objects_in(row["message"].get("content")), memo.setdefault("sidechain", {})
    tools.note_calls(blocks, own)
    for result in (block for block in blocks if block.get("type") == "tool_result"):
        outcome = tools.outcome(result, row, line, own)
        yield from (entry for entry in outcome if entry.kind in ("command", "edit"))


def _notice_in(record: Json) -> str:
    """The notice that a background task has ended, by whichever route it came."""
    for route in (("content",), ("message", "content"), ("attachment", "prompt")):
        if (text := text_in(record, *route)).startswith(_NOTICES):
            return text
    return ""


def _report_in(record: Json, line: Entry) -> list[Entry]:
    """A subagent's report, as its call's result or in the notice of its end."""
    result = record.get("toolUseResult")
    returned = texts_in(value_at(result, "content")) if text_in(result, "agentId") else ""
    report = returned or frame.inside("result", _notice_in(record))
    return [reported(line, report)] if report else []


def _is_human(record: Json) -> bool:
    return not record.get("isMeta") and text_in(record, "origin", "kind") in ("", "human")


def _queue_operation(record: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    """Older versions record a message typed during a turn only as it enters and leaves a queue.

    A `remove` does not say what left, and the host's own records leave late or never. So it
    stands for all that was typed.
    """
    queue, operation = memo.setdefault("queue", []), record["operation"]
    if operation == "enqueue":
        yield from _report_in(record, line)
        said = typed(texts_in(record.get("content")))
        queue += [said] if said and not re.match(_COMMAND, said) else []
    elif operation == "dequeue":  # It becomes a row of its own.
        memo["is_dequeued"] = True
    else:  # After `popAll`, it is back in the editor.
        for said in memo.pop("queue") if operation == "remove" else ():
            yield from _once(said, "queue", line._replace(id=digest(f"{line.time} {said}")), memo)
        queue.clear()


def _was_heard_in_the_queue(prompt: str, memo: Json) -> bool:
    """Takes the prompt out of the queue. True if a `remove` had stood for it already."""
    queue, is_dequeued = memo.get("queue", []), memo.pop("is_dequeued", False)
    others = [said for said in queue if said not in prompt]
    memo["queue"] = others if others != queue else []  # A fresh prompt finds the queue empty.
    return is_dequeued and others == queue and [digest(prompt), "queue"] in memo.get("heard", ())


def _once(said: str, route: str, line: Entry, memo: Json) -> Iterator[Entry]:
    """Yields a message typed during a turn, unless it has come by another route already."""
    if not (said := typed(said)):
        return
    heard, mark = memo.get("heard", []), digest(said)
    if twin := next((pair for pair in heard if pair[0] == mark and pair[1] != route), None):
        heard.remove(twin)
        return
    memo["heard"] = [*heard[-_RECENT:], [mark, route]]
    yield line._replace(kind="user", text=said, detail=MID_TURN)


def _title(record: Json, memo: Json) -> Iterator[Entry]:
    """The title in a row. A `summary` row may be another session's, so it waits for its leaf."""
    title = text_in(record, "customTitle") or text_in(record, "aiTitle")
    if record.get("type") == "summary":
        title, leaf = text_in(record, "summary"), text_in(record, "leafUuid")
        if leaf and leaf not in memo.get("rows", ()):
            waiting = [*memo.get("titles", {}).items()][-_RECENT:]
            memo["titles"] = dict([*waiting, (leaf, title)])
            return
    yield titled(title)


READER = ClaudeCodeReader(HOST)
