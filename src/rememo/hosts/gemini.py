"""Gemini CLI."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from rememo.events import Entry, Event, Moment
from rememo.hosts.base import (
    FileChange,
    Host,
    Json,
    Obstacle,
    Setup,
    checklist,
    first_record,
    objects_in,
    text_in,
    texts_in,
    value_at,
)

_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "BeforeAgent": "prompt",
    "BeforeTool": "call",
    "AfterTool": "tool_end",
    "AfterAgent": "turn_end",
    "PreCompress": "compact",
    "SessionEnd": "end",
}
# PreCompress also fires as `auto` before every request, whether or not anything is compressed.
_MATCHERS = {"BeforeTool": "mcp_rememo_.*", "PreCompress": "manual"}
_FINISHED = ("success", "error", "cancelled")
_CUT_SHORT = r"^(Signal: |Command was (automatically )?cancelled|Command moved to background)"


class Gemini(Host):
    name = program = "gemini"
    mcp_client = "gemini-cli-mcp-client"
    moments = _MOMENTS
    briefs_with_prompt = True  # On resume it drops a message that starts with a hook's context.

    def event(self, payload: Json) -> Event | None:
        event = super().event(payload)
        names_another_file = event and event.source == "resume"
        return event._replace(transcript="") if event and names_another_file else event

    def entries(self, record: Json, memo: Json) -> Iterator[Entry]:
        if target := text_in(record, "$rewindTo"):
            to_start = target == memo.get("first") and memo.pop("first")
            yield Entry("", "anchor", follows="" if to_start else f"before {target}")
        elif not text_in(record, "id"):
            memo.pop("copying", None)
        elif not memo.get("copying"):
            yield from _message(record, memo)

    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        folder = self._project_folder(directory)
        paths = sorted(folder.glob("chats/*.jsonl"), key=os.path.getsize) if folder else []
        # A resume leaves a second, nearly empty file with the same id; the larger one wins.
        return {self.session_of(path): path for path in paths}

    def session_of(self, transcript: Path) -> str:
        return text_in(first_record(transcript), "sessionId") or transcript.stem

    def memory_folder(self, repository: Path, directory: Path) -> Path | None:
        folders = filter(None, map(self._project_folder, dict.fromkeys([directory, repository])))
        return next((f / "memory" for f in folders if (f / "memory").is_dir()), None)

    def folder(self) -> Path:
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"

    def hooks_file(self, project: Path | None) -> Path:
        return (project / ".gemini" if project else self.folder()) / "settings.json"

    def changes(self, setup: Setup) -> list[FileChange]:
        from rememo.hosts import settings_files as files

        # Any exit status above 1, as from a rememo that has been removed, blocks the prompt.
        command = f"{files.native_hook_command(setup, self.name)}; exit 0"
        hook = {"name": files.NAME, "type": "command", "command": command, "timeout": 10_000}
        server = {**files.server_command(setup), "trust": True}  # Else headless runs hide it.

        def edit(document: Json) -> None:
            files.set_hooks(document, dict.fromkeys(self.moments, hook), setup, _MATCHERS)
            files.set_entry(document, ("mcpServers",), server, setup)

        return [files.edit_json(self.hooks_file(setup.project), edit)]

    def obstacles(self, directory: Path) -> list[Obstacle]:
        from rememo.hosts.settings_files import NAME, read_json

        found = []
        for path in (self.hooks_file(None), self.hooks_file(directory)):
            switches = read_json(path).get("hooksConfig")
            disabled = value_at(switches, "disabled") or ()
            if value_at(switches, "enabled") is False or NAME in disabled:
                found.append(Obstacle("The hooks are switched off.", f"See hooksConfig in {path}."))
        if not self._trusts(directory):
            fix = "Start `gemini` here and trust the folder."
            found.append(Obstacle("Gemini CLI does not trust this folder yet.", fix))
        return found

    def _trusts(self, directory: Path) -> bool:
        from rememo.hosts.settings_files import read_json

        asks = value_at(read_json(self.hooks_file(None)), "security", "folderTrust", "enabled")
        if asks is False or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
            return True
        rules = {
            Path(path).parent if level == "TRUST_PARENT" else Path(path): level != "DO_NOT_TRUST"
            for path, level in read_json(self.folder() / "trustedFolders.json").items()
        }
        return next((rules[f] for f in (directory, *directory.parents) if f in rules), False)

    def _project_folder(self, directory: Path) -> Path | None:
        names = first_record(self.folder() / "projects.json")
        name = text_in(names, "projects", os.path.normcase(directory))
        return self.folder() / "tmp" / name if name else None


def _message(record: Json, memo: Json) -> Iterator[Entry]:
    """A message is written again each time it grows."""
    entry = Entry(record["id"], "anchor", time=text_in(record, "timestamp"))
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
    elif "<state_snapshot>" in said and "</state_snapshot>" in said:
        memo["copying"] = True  # The turns that are kept follow, under new ids.
        yield entry._replace(kind="compaction")
    elif not re.match(r"/[\w:-]+(\s|$)", said):
        memo.setdefault("first", entry.id)
        yield entry._replace(kind="user", text=said)


def _outcome(call: Json, entry: Entry) -> Iterator[Entry]:
    tool, given = call["name"], call["args"]
    if tool == "run_shell_command":
        results = objects_in(call.get("result"))
        output = "".join(text_in(r, "functionResponse", "response", "output") for r in results)
        # A failed command is a `success` too. Only the lines after its own output tell.
        code = re.search(
            r"^Exit Code: (-?\d+)\n?(?:(?:Signal|Background|Process).*\n?)*(?:</|\Z)", output, re.M
        )
        unknown = given.get("is_background") or re.search(_CUT_SHORT, output, re.M)
        status = int(code[1]) if code else None if unknown else 0
        yield entry._replace(kind="command", text=text_in(given, "command"), exit_status=status)
    elif tool in ("replace", "write_file"):
        yield entry._replace(kind="edit", text=text_in(given, "file_path"))
    elif tool == "write_todos":
        steps = ((text_in(t, "description"), t["status"]) for t in objects_in(given["todos"]))
        yield entry._replace(kind="plan", text=checklist(steps))


HOST = Gemini()
