"""What rememo needs in order to read a host's transcripts."""

import math
import re
import shlex
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path

from rememo.core.entries import ANSWERING, REFUSING, Entry
from rememo.core.format.checklist import checklist
from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.core.shell import OPENS_PULL_REQUEST
from rememo.core.text import digest
from rememo.errors import BrokenFile
from rememo.hosts.base import Host
from rememo.hosts.json_lines import first_record, records_in

# What reading a line may raise. Hosts change their formats; one such line must not stop the rest.
STRANGE_RECORD = (KeyError, TypeError, ValueError, AttributeError, IndexError)
_ID = r"[\w-]+"  # of a subagent, which becomes part of a path
_HEADER_LINES = 50  # in which a transcript names its folder
_PULL_REQUEST_FIELD = r'url\\?": ?\\?"(https?://[^"\\]+/pull/\d+)'  # in JSON, or JSON in a string
_RESENT = 1 / 3  # the share of a stopped prompt's words that its replacement has
_MOST_PENDING = 100  # calls; one that is interrupted or left running never gets a result


def texts_in(parts: object) -> str:
    """The words of a message, given as a string or as parts. Reasoning is left out."""
    if isinstance(parts, str):
        return parts
    public = (part for part in objects_in(parts) if not part.get("thought"))
    return "\n\n".join(filter(None, (text_in(part, "text") for part in public)))


def opened_pull_request(call: Entry, title: str, result: str) -> Iterator[Entry]:
    """An MCP call that opened a pull request, as a command that printed its address."""
    if url := re.search(_PULL_REQUEST_FIELD, result):
        command = shlex.join([OPENS_PULL_REQUEST, "--title", title])
        yield call._replace(kind="command", text=command, exit_status=0, detail=url[1])


def await_result(memo: Json, call_id: str, call: object) -> None:
    """Keeps what a tool call's entry will need in `memo["calls"]`, until its result arrives."""
    calls = memo.setdefault("calls", {})
    calls[call_id] = call
    if len(calls) > _MOST_PENDING:
        del calls[next(iter(calls))]


def todo_list(todos: object, text_field: str = "content") -> str:
    """The text of a `plan` entry, from objects that have a text and a `status`."""
    return checklist((text_in(t, text_field), text_in(t, "status")) for t in objects_in(todos))


def compacted(line: Entry, summary: str) -> Iterator[Entry]:
    """The entries of a compaction: the host's summary, then the compaction itself."""
    yield line._replace(id=f"{line.id} summary", kind="summary", text=summary)
    yield line._replace(kind="compaction", follows=None)


def answered(call: Entry, pairs: Iterable[tuple[str, str]]) -> Iterator[Entry]:
    """What a question tool asked, and what the user chose or typed."""
    for number, (question, answer) in enumerate(pairs):
        yield call._replace(id=f"{call.id} question {number}", kind="assistant", text=question)
        yield call._replace(
            id=f"{call.id} answer {number}", kind="user", text=answer, detail=ANSWERING
        )


def refusal(call: Entry, subject: str, words: str) -> Entry:
    """What the user typed on refusing a tool call."""
    return call._replace(kind="user", text=words, detail=f"{REFUSING} {subject}")


def reported(line: Entry, report: str) -> Entry:
    """A subagent's report. It may arrive by several routes, so its id comes from its words."""
    return line._replace(id=f"report {digest(report.strip())}", kind="report", text=report)


def note_stop(memo: Json) -> None:
    """The user stopped the agent. A reader drops `memo["prompt"]` once there is an answer."""
    if "prompt" in memo:
        memo["prompt"]["is_stopped"] = True


def unless_resent(prompt: Entry, place: str, memo: Json) -> Entry:
    """The prompt, in the stead of one that was stopped before any answer and said much the same.

    `place` is the id of what comes before it.
    """
    earlier = memo.get("prompt", {})
    if earlier.get("is_stopped") and prompt.follows in (None, place):
        from rememo.core.language.vocabulary import content_words

        old, new = (set(content_words(text.lower())) for text in (earlier["text"], prompt.text))
        if len(old & new) >= _RESENT * len(old):
            prompt = prompt._replace(follows=(place := earlier["place"]))
    memo["prompt"] = {"place": place, "text": prompt.text}
    return prompt


def titled(title: str) -> Entry:
    """A title's entry. Hosts repeat a session's title, so its id comes from its words."""
    return Entry(f"title {digest(title)}", "title", title)


class Reader(ABC):
    """Turns one host's records into entries.

    A `user` entry may hold all that the host sent, as `speech.typed` is applied afterwards.
    """

    version = 2  # Raise it when a reader learns more: transcripts already read are read again.
    session_field: tuple[str, ...] = ()  # where the first record has the session's id, if it does

    def __init__(self, host: Host) -> None:
        self.host = host

    @abstractmethod
    def entries(self, record: Json, memo: Json) -> Iterable[Entry]:
        """What one line of a transcript says. `memo` is JSON that is kept between lines."""

    def linked(self, record: Json, memo: Json, transcript: Path) -> Iterable[Entry]:
        """What other files say happened before this line: the work of its subagents."""
        for agent in self.subagents_in(record, memo):
            for path in self.subagent_files(transcript, agent) if re.fullmatch(_ID, agent) else ():
                yield from self.work_of_subagent(path, memo)

    def subagents_in(self, record: Json, memo: Json) -> Iterable[str]:
        """The ids of the subagents that may have ended by this line."""
        return ()

    def entries_in(self, path: Path, memo: Json, end: float = math.inf) -> Iterator[Entry]:
        """The entries of a linked file, up to that byte. It has none if it cannot be read."""
        with suppress(OSError, BrokenFile):
            for record in self.stored_records(path, {}) or records_in(path, end):
                with suppress(*STRANGE_RECORD):
                    yield from self.linked(record, memo, path)
                    yield from self.entries(record, memo)

    def subagent_files(self, transcript: Path, agent: str) -> list[Path]:
        """Where a subagent's work may be, given the transcript that its events name."""
        return [transcript]

    def work_of_subagent(self, path: Path, memo: Json) -> list[Entry]:
        """The commands, edits and last words in a subagent's file, if it has grown."""
        sizes = memo.setdefault("subagents", {})
        if (size := self.extent(path)) in (None, sizes.get(path.name)):
            return []
        sizes[path.name] = size
        entries = list(self.entries_in(path, {"subagents": sizes, "is_subagent": True}))
        said = [entry for entry in entries if entry.kind == "assistant"][-1:]
        work = [entry for entry in entries if entry.kind in ("command", "edit")]
        return [*work, *(reported(entry._replace(detail=""), entry.text) for entry in said)]

    @abstractmethod
    def transcripts(self, directory: Path) -> Mapping[str, Path]:
        """Past sessions launched in the directory, by id."""

    def launch_folders(self) -> Iterable[Path]:
        """Every folder in which the host has had a session."""
        return ()

    def folder_of(self, transcript: Path) -> Path | None:
        """Where a transcript's session was launched, if it says."""
        with suppress(OSError, BrokenFile):
            for record in islice(records_in(transcript), _HEADER_LINES):
                if cwd := text_in(record, "cwd") or text_in(record, "payload", "cwd"):
                    return Path(cwd)
        return None

    def origin_of(self, transcript: Path) -> str:
        """The URL of the repository that the session ran in, if the transcript says."""
        return ""

    def first_commit_of(self, transcript: Path) -> str:
        """The commit that was checked out when the session began, if the transcript says."""
        return ""

    def folders_of(self, groups: Iterable[Path]) -> Iterator[Path]:
        """The launch folders, where a host keeps each one's transcripts in a group of their own."""
        for group in groups:
            found = filter(None, map(self.folder_of, group.glob("*.jsonl")))
            yield from islice(found, 1)

    def session_of(self, transcript: Path) -> str:
        """The id that the hooks give a transcript's session."""
        stated = self.session_field and text_in(first_record(transcript), *self.session_field)
        return stated or transcript.stem

    def wait_for_turn(self, transcript: Path, read: int) -> None:
        """For a host that reports a turn's end before it has written it, after the `read` bytes."""
        return

    def stored_records(self, transcript: Path, position: Json) -> Iterator[Json] | None:
        """The unread records, if they are not JSON Lines. It moves `position` as it reads."""
        return None

    def extent(self, transcript: Path) -> int | None:
        """A number that changes whenever the transcript does; None if there is no transcript."""
        return transcript.stat().st_size if transcript.is_file() else None
