"""What rememo needs from a host."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from rememo.errors import BadInput
from rememo.events import Entry, Event, Moment

Json = dict[str, Any]


class Setup(NamedTuple):
    """A request to install or uninstall."""

    launcher: list[str]  # the command that runs this rememo
    project: Path | None  # None for the user's own settings
    remove: bool


class FileChange(NamedTuple):
    path: Path
    before: bytes | None  # None when there is no file
    after: bytes | None


class Host(ABC):
    """The prompt hook imports every host, so a host imports what is heavy inside its methods."""

    name: str
    moments: Mapping[str, Moment]  # by the host's name for the event

    def event(self, payload: Json) -> Event | None:
        """None for an event that rememo has no use for."""
        name = text_in(payload, "hook_event_name")
        if name not in self.moments:
            return None
        if not (session := text_in(payload, "session_id")):
            raise BadInput(f"The {name} payload has no session_id.")
        return Event(
            self.moments[name],
            session,
            text_in(payload, "cwd") or ".",
            name,
            text_in(payload, "transcript_path"),
            text_in(payload, "source"),
            text_in(payload, "prompt") or text_in(payload, "custom_instructions"),
        )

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

    @abstractmethod
    def changes(self, setup: Setup) -> list[FileChange]:
        """The edits that install or uninstall rememo. Nothing is written."""

    def memory_folder(self, repository: Path, directory: Path) -> Path | None:
        """Where the host tells its model to keep notes of its own."""
        return None


def text_in(record: object, *path: str) -> str:
    """The string at a path into JSON of any shape; empty if something else is there."""
    for name in path:
        record = record.get(name) if isinstance(record, dict) else None
    return record if isinstance(record, str) else ""


def objects_in(value: object) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def checklist(steps: Iterable[tuple[str, str]]) -> str:
    """A plan from (text, status) pairs."""
    boxes = {"completed": "x", "cancelled": "x", "in_progress": "/"}
    return "\n".join(
        f"[{boxes.get(status, ' ')}] {' '.join(text.split())}" for text, status in steps
    )
