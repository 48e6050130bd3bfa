"""Codex's transcripts. Since 0.147 they hold items; before, events and the model's raw calls."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from rememo.core.entries import MID_TURN, UNATTENDED, Entry
from rememo.core.format.json_values import Json, text_in, value_at
from rememo.core.text import digest
from rememo.hosts.codex import HOST
from rememo.hosts.json_lines import first_record
from rememo.hosts.transcripts import codex_tools as tools
from rememo.hosts.transcripts.base import Reader, note_stop, texts_in, titled, unless_resent

_SUMMARY_PREAMBLE = r"^Another language model started.*"
_ROLLOUT = "rollout-*.jsonl*"
_DEEPEST_ROLLBACK = 100  # turns


class CodexReader(Reader):
    version = 3

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        payload, time = record["payload"], text_in(record, "timestamp")
        kind = payload.get("type") or record["type"]
        line = Entry("", "anchor", time=time, git_branch=memo.get("branch", ""))
        if kind == "session_meta":
            # A fork repeats its parent's header, so copied events get their parent's ids.
            memo["thread"] = text_in(payload, "id")
            memo.setdefault("branch", text_in(payload, "git", "branch"))
            memo.setdefault("is_headless", payload.get("source") == "exec")
        elif kind == "item_completed":
            yield from _item(payload["item"], line, memo)
        elif kind == "thread_rolled_back" and (turns := int(payload["num_turns"])):
            yield Entry("", "anchor", follows=f"before {memo['prompts'][-turns:][0]}")
            del memo["prompts"][-turns:]
        elif kind == "turn_aborted":
            note_stop(memo)
        elif kind == "thread_name_updated":
            yield titled(text_in(payload, "thread_name"))
        elif kind == "compacted":
            summary = re.sub(_SUMMARY_PREAMBLE, "", text_in(payload, "message"))
            yield line._replace(id=f"summary {digest(summary)}", kind="summary", text=summary)
        elif kind == "mcp_tool_call_end":
            call = line._replace(id=text_in(payload, "call_id"))
            yield from tools.pull_request(call, payload["invocation"], payload["result"])
        elif kind.endswith(("_call", "_call_output")):
            memo.pop("prompt", None)
            if "spawn_agent" in text_in(payload, "name") + text_in(payload, "input"):
                memo["has_spawned"] = True
            yield from tools.entries(payload, line, memo)
        else:
            yield from _event(kind, payload, line, memo)

    def linked(self, record: Json, memo: Json, transcript: Path) -> Iterator[Entry]:
        """Before a header, the history that it builds on; before an answer, subagents' work."""
        payload = record["payload"]
        message = payload.get("item") or payload
        is_answer = message.get("type") in ("AgentMessage", "agent_message") and not _phase(message)
        if base := payload.get("history_base"):
            yield from self._history(base, memo, transcript)
        elif record["type"] == "session_meta" and f"{payload['id']}_" in transcript.name:
            yield Entry(f"base {transcript.stem}", "anchor", follows="")  # back to the start
        elif is_answer and memo.get("has_spawned"):
            for path in self._files(transcript.parent):
                if path.name > transcript.name and _parent_of(path) == memo["thread"]:
                    yield from self.work_of_subagent(path, memo)

    def _history(self, base: Json, memo: Json, transcript: Path) -> Iterator[Entry]:
        """A rewind or a fork starts a new file, which goes on from a place in an earlier one."""
        name, end = base["thread_id"], base["end_byte_offset"]
        earlier = (path for path in self._files(transcript.parent) if path.name < transcript.name)
        for path in [path for path in earlier if f"{name}.jsonl" in path.name][:1]:
            yield from (entries := list(self.entries_in(path, memo, end)))
            last = next((entry.id for entry in reversed(entries) if entry.text and entry.id), "")
            yield Entry(f"base {transcript.stem}", "anchor", follows=last)

    def launch_folders(self) -> set[Path]:
        return {folder for _, folder, _ in self._rollouts()}

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        return {name: path for name, folder, path in self._rollouts() if folder == directory}

    def origin_of(self, transcript: Path) -> str:
        return text_in(first_record(transcript), "payload", "git", "repository_url")

    def first_commit_of(self, transcript: Path) -> str:
        return text_in(first_record(transcript), "payload", "git", "commit_hash")

    def _files(self, *elsewhere: Path) -> list[Path]:
        """Every rollout, the archived ones too, oldest first."""
        found = {*self.host.folder().glob(f"*sessions/**/{_ROLLOUT}")}
        found |= {path for folder in elsewhere for path in folder.glob(_ROLLOUT)}
        return sorted(found, key=lambda path: path.name)

    def _rollouts(self) -> Iterator[tuple[str, Path, Path]]:
        """(session, launch folder, file) of each."""
        for path in self._files():
            with suppress(OSError):  # Codex may have just compressed or archived it.
                name, folder = _launch(path, path.stat().st_size)
                if name and path.suffix in (".jsonl", ".zst"):
                    yield name, Path(folder), path

    def session_of(self, transcript: Path) -> str:
        first = first_record(transcript)
        named = first.get("type") == "session_meta" and text_in(first, "payload", "id")
        return named or transcript.name.partition(".jsonl")[0][-36:]


@cache
def _parent_of(rollout: Path) -> str:
    """The thread that spawned it, if it is a subagent's."""
    meta = first_record(rollout).get("payload")
    spawned = value_at(meta, "source", "subagent", "thread_spawn")
    return text_in(meta, "parent_thread_id") or text_in(spawned, "parent_thread_id")


@cache  # by size too. An import asks once for each folder.
def _launch(rollout: Path, size: int) -> tuple[str, str]:
    """A rollout's session and folder; empty for a subagent's."""
    meta = first_record(rollout).get("payload")
    if text_in(meta, "thread_source") == "subagent" or value_at(meta, "source", "subagent"):
        return "", ""
    return text_in(meta, "id"), text_in(meta, "cwd")


def _item(item: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    """An item's entries, alike whether the model called a tool directly or from a script."""
    kind, entry = item["type"], line._replace(id=text_in(item, "id"))
    if kind == "Plan":  # Proposed in plan mode; whether it was accepted is not recorded.
        yield entry._replace(kind="assistant", text=text_in(item, "text"))
    elif kind in ("UserMessage", "AgentMessage"):
        said = entry._replace(text=texts_in(item["content"]), detail=_phase(item))
        yield from _message(said, memo, "items", is_prompt=kind == "UserMessage")
    elif kind == "CommandExecution" and item.get("status") != "declined":
        status, output = item.get("exit_code"), text_in(item, "aggregated_output")
        ran = entry._replace(
            kind="command", text=tools.command_line(item["command"]), detail=output
        )
        yield ran._replace(exit_status=status if isinstance(status, int) else None)
    elif kind == "FileChange" and item.get("status") == "completed":
        for path, change in item["changes"].items():
            yield from tools.edits(entry, filter(None, [path, text_in(change, "move_path")]))
    elif kind == "McpToolCall":
        yield from tools.pull_request(entry, item, item.get("result"))
    elif kind == "ContextCompaction":
        yield entry._replace(kind="compaction")


def _event(kind: str, event: Json, line: Entry, memo: Json) -> Iterator[Entry]:
    """An older rollout's event as an entry. Events have no ids, so they are numbered."""
    if kind not in ("user_message", "agent_message", "context_compacted"):
        return
    memo["events"] = memo.get("events", 0) + 1
    entry = line._replace(id=f"{digest(memo.get('thread', ''), 8)}-{memo['events']}")
    entry = entry._replace(text=text_in(event, "message"), detail=_phase(event))
    if kind == "context_compacted":
        yield entry._replace(kind="compaction")
    else:
        yield from _message(entry, memo, "events", is_prompt=kind == "user_message")


def _phase(message: Json) -> str:
    return MID_TURN if message.get("phase") == "commentary" else ""


def _message(entry: Entry, memo: Json, form: str, *, is_prompt: bool) -> Iterator[Entry]:
    """Yields a message once, though some versions write it both as an event and as an item."""
    mark = digest(f"{is_prompt} {entry.text}")
    if mark == memo.get("last") and form != memo.get("form"):
        return
    memo.update(last=mark, form=form)
    if not is_prompt:
        memo.pop("prompt", None)
        yield entry._replace(kind="assistant")
        return
    memo["prompts"] = [*memo.get("prompts", [])[-_DEEPEST_ROLLBACK:], entry.id]
    yield Entry(f"before {entry.id}", "anchor")
    prompt = entry._replace(kind="user", detail=UNATTENDED if memo.get("is_headless") else "")
    yield unless_resent(prompt, f"before {entry.id}", memo)


READER = CodexReader(HOST)
