"""Claude Code's transcripts."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.core.entries import UNATTENDED, Entry
from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.core.text import digest
from rememo.hosts.claude_code import HOST, project_folder
from rememo.hosts.transcripts import claude_code_tools as tools
from rememo.hosts.transcripts.base import Reader, refusal, texts_in, titled
from rememo.hosts.transcripts.speech import typed

_RECENT = 10  # rows and queued messages to remember


class ClaudeCodeReader(Reader):
    session_field = ("sessionId",)

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        if record.get("isSidechain"):
            return
        uuid, branch = text_in(record, "uuid"), text_in(record, "gitBranch")
        line = Entry(uuid, "anchor", time=text_in(record, "timestamp"), git_branch=branch)
        if record.get("type") == "queue-operation":
            yield from _queue_operation(record, line, memo)
        elif not uuid:
            yield from _title(record, memo)
        else:
            yield from _row(record, line, memo)
            memo["rows"] = [*memo.get("rows", [])[-_RECENT:], uuid]
            if title := memo.get("titles", {}).pop(uuid, ""):
                yield titled(title)
            yield line  # Ignored if the row has given an entry under its id.

    def launch_folders(self) -> Iterator[Path]:
        return self.folders_of(self.host.folder().glob("projects/*"))

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        """Leaves out `agent-ID.jsonl`, the subagents' transcripts that older versions kept here."""
        paths = sorted(project_folder(directory).glob("*.jsonl"))
        return {path.stem: path for path in paths if not path.stem.startswith("agent-")}


def _row(record: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    if record.get("type") == "assistant":
        message = record["message"]
        tools.note_calls(objects_in(message.get("content")), memo)
        if not record.get("isApiErrorMessage") and message.get("model") != "<synthetic>":
            memo.pop("refused", None)
            yield line._replace(kind="assistant", text=texts_in(message.get("content")))
    elif record.get("type") == "user":
        yield from _user_row(record, line, memo)
    elif text_in(record, "attachment", "type") == "queued_command":
        queued = record["attachment"]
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
    elif record.get("origin") or not record.get("isMeta"):
        yield line._replace(kind="notice")


def _prompt(record: Json, said: str, line: Entry, memo: Json) -> Iterator[Entry]:
    # Only a prompt can rewind: parallel tool results also fork the chain of parents.
    line = line._replace(follows=text_in(record, "parentUuid") if "parentUuid" in record else None)
    if plan := text_in(record, "planContent"):  # It opens the session that a plan starts.
        yield line._replace(kind="approved_plan", text=plan)
    elif subject := memo.pop("refused", ""):  # The user stopped a call, and now says why.
        yield refusal(line, subject, said)
    else:
        is_headless = record.get("entrypoint") == "sdk-cli"  # Editors use the other SDKs.
        is_unattended = is_headless or record.get("turnOrigin") == "scheduled"
        yield line._replace(kind="user", text=said, detail=UNATTENDED if is_unattended else "")


def _is_human(record: Json) -> bool:
    return not record.get("isMeta") and text_in(record, "origin", "kind") in ("", "human")


def _queue_operation(record: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    """Older versions record a message typed during a turn only as it enters and leaves a queue."""
    queue, operation = memo.setdefault("queue", []), record["operation"]
    if operation == "enqueue":
        queue.append(typed(texts_in(record.get("content"))))
    elif operation == "popAll":  # back to the editor
        queue.clear()
    elif (said := queue.pop(0)) and operation == "remove":  # A `dequeue` becomes a row of its own.
        yield from _once(said, "queue", line._replace(id=digest(f"{line.time} {said}")), memo)


def _once(said: str, route: str, line: Entry, memo: Json) -> Iterator[Entry]:
    """Yields a message typed during a turn, unless it has come by another route already."""
    if not (said := typed(said)):
        return
    heard, mark = memo.get("heard", []), digest(said)
    if twin := next((pair for pair in heard if pair[0] == mark and pair[1] != route), None):
        heard.remove(twin)
        return
    memo["heard"] = [*heard[-_RECENT:], [mark, route]]
    yield line._replace(kind="user", text=said)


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
