"""What rememo needs from a host."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from rememo.errors import BadInput
from rememo.events import Entry, Event, Moment
from rememo.text import digest

Json = dict[str, Any]
OWN_FILE = "Written by `rememo install"  # marks the programs in `bridges/`
PLUGIN = "rememo@rememo"  # in the marketplace that this repository is
PROBE = "RememoProbe"  # the event with which `doctor` asks a hook whether it runs
# The events that Claude Code and Codex share. Our extension and plugin use their names too.
COMMON_MOMENTS: dict[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "SubagentStart": "subagent",
    "Stop": "turn_end",
    "PreCompact": "compact",
    "SessionEnd": "end",
}
_HEADER_BYTES = 1024 * 1024


class Setup(NamedTuple):
    """A request to install or uninstall."""

    launcher: list[str]  # the command that runs this rememo
    project: Path | None  # None for the user's own settings
    remove: bool


class FileChange(NamedTuple):
    path: Path
    before: bytes | None  # None when there is no file
    after: bytes | None


class Obstacle(NamedTuple):
    """Something in the host that only the user can put right."""

    message: str
    fix: str


class Host(ABC):
    """The prompt hook imports hosts, so a host imports what is heavy inside its methods."""

    name: str
    program: str
    mcp_client = ""  # what it calls itself to an MCP server
    moments: Mapping[str, Moment]  # by the host's name for the event
    briefs_with_prompt = False  # it loses context given at a start, and compacts with no event
    starts_late = False  # it reports a resume only after the compaction that followed it
    announces_checkpoints = False

    def event(self, payload: Json) -> Event | None:
        """None for an event that rememo has no use for."""
        name = text_in(payload, "hook_event_name")
        moment = self.moments.get(name)
        # A subagent's events carry its parent's session, beside a transcript of their own.
        if not moment or (payload.get("agent_id") and moment not in ("subagent", "call")):
            return None
        if not (session := text_in(payload, "session_id")):
            raise BadInput(f"The {name} payload has no session_id.")
        return Event(
            moment,
            session,
            text_in(payload, "cwd") or ".",
            name,
            text_in(payload, "transcript_path"),
            text_in(payload, "source"),
            self._call_in(payload) if moment == "call" else _words_in(payload),
        )

    def call_id(self, tool: str, arguments: object, meta: Json) -> str:
        """What the hook before a call and the MCP server that gets it can both tell of it."""
        return digest(json.dumps([tool, arguments or {}], sort_keys=True))

    def _call_in(self, payload: Json) -> str:
        tool = text_in(payload, "tool_name").partition("rememo_")[2]
        return text_in(payload, "tool_use_id") or self.call_id(tool, payload.get("tool_input"), {})

    def reply(self, event: Event, context: str) -> Json:
        """Gives the model some context."""
        return {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": context}}

    def notice(self, message: str) -> Json:
        """Shows the user a message."""
        return {"systemMessage": message}

    @abstractmethod
    def entries(self, record: Json, memo: Json) -> Iterable[Entry]:
        """What one line of a transcript says. `memo` is JSON that is kept between lines."""

    @abstractmethod
    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        """Past sessions launched in the directory, by id."""

    def session_of(self, transcript: Path) -> str:
        """The id that the hooks give a transcript's session."""
        return transcript.stem

    def stored_records(self, transcript: Path, position: Json) -> Iterator[Json] | None:
        """For a host whose transcripts are not JSON Lines. It moves `position` as it reads."""
        return None

    def extent(self, transcript: Path) -> int | None:
        """A position's `offset` once all is read; None if there is no transcript."""
        return transcript.stat().st_size if transcript.is_file() else None

    @abstractmethod
    def folder(self) -> Path:
        """Where the user's settings are."""

    @abstractmethod
    def hooks_file(self, project: Path | None) -> Path:
        """The file that makes the host call `rememo hook`."""

    def has_hooks(self, project: Path | None) -> bool:
        with suppress(OSError):
            settings = self.hooks_file(project).read_text("utf-8", errors="replace")
            return OWN_FILE in settings or calls_our_hook(settings)
        return False

    def is_present(self) -> bool:
        from shutil import which

        return bool(which(self.program)) or self.folder().is_dir()

    def advice(self, setup: Setup) -> list[str]:
        """What the user should know about the changes. Asked before they are made."""
        return []

    def obstacles(self, directory: Path) -> list[Obstacle]:
        """What keeps an installed rememo from running in the directory. It may start the host."""
        return []

    def has_plugin(self) -> bool:
        """Whether rememo is installed through the host's plugin marketplace."""
        return False

    @abstractmethod
    def changes(self, setup: Setup) -> list[FileChange]:
        """The edits that install or uninstall rememo. Nothing is written."""

    def memory_folder(self, repository: Path, directory: Path) -> Path | None:
        """Where the host tells its model to keep notes of its own."""
        return None


def value_at(record: object, *path: str) -> Any:
    """What is at a path into JSON of any shape, or None."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record


def text_in(record: object, *path: str) -> str:
    """Empty if something other than a string is there."""
    value = value_at(record, *path)
    return value if isinstance(value, str) else ""


def calls_our_hook(text: str) -> bool:
    return re.search(r"""(?<![\w-])rememo(\.exe)?['"\\]* hook """, text) is not None


def _words_in(payload: Json) -> str:
    return text_in(payload, "prompt") or text_in(payload, "custom_instructions")


def texts_in(parts: object) -> str:
    """The words of a message, given as a string or as parts. Reasoning is left out."""
    if isinstance(parts, str):
        return parts
    public = (part for part in objects_in(parts) if not part.get("thought"))
    return "\n\n".join(filter(None, (text_in(part, "text") for part in public)))


def first_record(path: Path) -> Json:
    """The first line of a JSON Lines file, or all of a small JSON file. Empty if unusable."""
    with suppress(OSError, ValueError, RecursionError), path.open("rb") as file:
        start = file.read(_HEADER_BYTES).decode("utf-8-sig", errors="replace").lstrip()
        record = json.JSONDecoder().raw_decode(start)[0]
        return record if isinstance(record, dict) else {}
    return {}


def objects_in(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def checklist(steps: Iterable[tuple[str, str]]) -> str:
    """A plan from (text, status) pairs."""
    boxes = {"completed": "x", "cancelled": "x", "in_progress": "/"}
    return "\n".join(
        f"[{boxes.get(status, ' ')}] {' '.join(text.split())}" for text, status in steps
    )
