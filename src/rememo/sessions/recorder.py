"""The one way into the stored conversations, for live sessions and for imports.

It drops the entries that were paused or forgotten, and passes the rest through the gate.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from rememo.core import clock, frame, notices
from rememo.core.database import Database
from rememo.core.entries import UNATTENDED, Entry
from rememo.core.format.json_values import Json
from rememo.core.git import find_checkout
from rememo.core.language.cues import instructions_in
from rememo.core.secrets.phrases import MASK
from rememo.core.text import encodable, headline, unix_newlines, without_escapes
from rememo.hosts.json_lines import LONGEST_LINE
from rememo.hosts.transcripts.base import Reader
from rememo.sessions import moves, secrets, turns
from rememo.sessions.outcome import Outcomes
from rememo.sessions.outline import Outline
from rememo.sessions.pauses import Paused
from rememo.sessions.transcript import Transcript, bookmark, without_words
from rememo.store.files import tombstones
from rememo.store.gate import Gate
from rememo.store.index import messages
from rememo.store.state import proposals
from rememo.store.state.conversations import Conversation
from rememo.store.state.sessions import forget_sent
from rememo.store.workspace import Workspace

_BYTES_A_BATCH = 2 * 1024 * 1024
_BYTES_IN_A_HURRY = 256 * 1024  # for a batch, and for one entry, when there is a deadline
_READ_AGAIN_IN_A_HURRY = 8 * 1024 * 1024  # bytes of earlier turns, for their secrets
_LONGEST_DETAIL = 70
_WITHOUT_TEXT = ("plan", "notice", "compaction")  # kinds that are stored even if empty


class Recorder:
    """Stores one session's entries. `directory` is its launch folder, if not the workspace's."""

    def __init__(
        self, workspace: Workspace, host: str, session: str, directory: Path | None = None
    ) -> None:
        workspace.check_writable()
        self._workspace = workspace
        self._directory = directory or workspace.directory
        self._checkout = find_checkout(self._directory) if self._directory.is_dir() else None
        self._identity = (workspace.state, workspace.project.id, host, session)
        self._keeps_text = workspace.settings.flag("conversations.enabled")
        keeps_errors = workspace.settings.flag("recall.errors")
        self._outcomes = Outcomes(self._directory, self._clean, keeps_errors=keeps_errors)
        self._is_forgotten = tombstones.holds_key(workspace.folder, messages.key_of(host, session))
        self._forgotten_entries = tombstones.entry_marks(workspace.folder)
        self._paused = Paused(workspace.state, host, session)
        self._moves = moves.projects_of(workspace.state, host, session)
        self._gate = self._new_gate()
        self._relative = cache(self._in_worktree)  # The same files are edited again and again.
        self.added = 0
        self.redacted: set[str] = set()

    def record(self, entries: Iterable[Entry]) -> None:
        if self._is_forgotten:
            return
        prepared = self._batch(entries, {})
        with self._workspace.state.transaction():
            self._store(Conversation.open(*self._identity), prepared)

    def follow(
        self,
        reader: Reader,
        path: Path,
        seconds: float | None = None,
        on_batch: Callable[[list[Entry]], object] = len,
    ) -> bool:
        """Records what is new in a transcript. Returns False if the `seconds` were not enough.

        `on_batch` gets the new entries, each time that some have been stored.
        """
        stop = time.monotonic() + (seconds or 0)
        limits = (_BYTES_A_BATCH,) if seconds is None else (_BYTES_IN_A_HURRY, _BYTES_IN_A_HURRY)
        has_exclusions = False
        while not self._is_forgotten:
            # A batch is read and redacted outside the transaction, which other hooks wait for.
            seen = Conversation.find(*self._identity)
            position = seen.position if seen else {}
            is_outdated = position.get("offset") and position.get("reader") != reader.version
            starts_over = is_outdated and Transcript(reader, path, position).holds_what_was_read()
            is_slow = starts_over or secrets.size_of_stretches(position) > _READ_AGAIN_IN_A_HURRY
            if is_slow and seconds is not None:
                return False  # The stored turns are whole, and must not be swapped for a part.
            transcript = Transcript(reader, path, position := {} if starts_over else position)
            if not has_exclusions:
                self._load_exclusions(reader, path, position)
            start, known = bookmark(position), len(self._gate.met)
            batch = self._batch(transcript.read(*limits), position)
            position["memo"] = self._clean(position.get("memo", {}))
            if len(self._gate.met) > known:
                secrets.add_stretch(start, position, limits[0])
            if not (has_exclusions := self._commit(seen, batch, position, bool(starts_over))):
                continue
            if transcript.has_skipped:
                size = f"over {LONGEST_LINE // 2**20} MiB"
                notices.add(self._workspace.home, f"A line of {size} in {path} was not stored.")
            on_batch([] if starts_over else [entry for entry in batch if entry.kind != "anchor"])
            is_late = seconds is not None and time.monotonic() > stop
            if transcript.is_finished or transcript.is_held_up or is_late:
                return transcript.is_finished
        return True

    def _load_exclusions(self, reader: Reader, path: Path, position: Json) -> None:
        """Learn what must stay out of the entries that follow the position."""
        self._gate = self._new_gate()
        self._paused.catch_up(may_be_fork=not position.get("is_own"))
        secrets.learn_from_earlier_turns(self._gate, self._paused, reader, path, position)

    def _new_gate(self) -> Gate:
        workspace = self._workspace
        gate = Gate(workspace.state, workspace.project.id, workspace.secret_patterns)
        gate.learn_purges()
        return gate

    def _commit(
        self, seen: Conversation | None, batch: list[Entry], position: Json, starts_over: bool
    ) -> bool:
        """Stores the entries with their position. False if the batch must be read again."""
        # A pause, a purge or another process may have come since the batch was read.
        if self._paused.catch_up(may_be_fork=False):
            return False
        with self._workspace.state.transaction():
            if self._gate.learn_purges():
                return False
            conversation = Conversation.open(*self._identity)
            if conversation.revision != (seen.revision if seen else 0):
                return False
            if starts_over:  # The gate does not know what an earlier release has purged.
                position["masked"] = conversation.texts_holding(MASK)
                conversation.clear()
            conversation.position = position
            self._store(conversation, batch, may_be_fork=True)
        return True

    def _store(
        self, conversation: Conversation, entries: list[Entry], *, may_be_fork: bool = False
    ) -> None:
        """Adds the new entries to the conversation and its outline, and follows any rewind."""
        position = conversation.position
        outline = Outline.of(conversation)
        for entry in entries:
            if entry.id and conversation.seq_at(entry.id) is not None:
                continue
            target = None if entry.follows is None else conversation.seq_at(entry.follows)
            if target is not None and target != conversation.tip:
                outline.put_into(conversation)
                rewind(self._workspace.state, conversation, target)
                outline = Outline.derive(conversation)
            if entry.id in position.get("masked", ()):
                entry = entry._replace(text=position["masked"].pop(entry.id))
            self._add(conversation, outline, entry)
            if may_be_fork and entry.kind in ("user", "assistant") and not position.get("is_own"):
                is_copy = conversation.is_copy(entry)
                position.update({"copied": conversation.tip} if is_copy else {"is_own": True})
        outline.put_into(conversation)
        conversation.save()

    def _add(self, conversation: Conversation, outline: Outline, entry: Entry) -> None:
        if entry.kind == "compaction":
            conversation.position["compacted_at"] = conversation.tip
            entry = entry._replace(kind="anchor")
        self.added += entry.kind not in ("anchor", "notice")
        if entry.id:
            conversation.add(
                entry if self._keeps_text else entry._replace(text="", detail="", error="")
            )
        if entry.kind == "user" and entry.detail != UNATTENDED and instructions_in(entry.text):
            conversation.position["instructed_at"] = conversation.tip
        if entry.kind != "anchor":
            is_stored = self._keeps_text and entry.id
            outline.add(entry._replace(seq=conversation.tip) if is_stored else entry)

    def _batch(self, entries: Iterable[Entry], position: Json) -> list[Entry]:
        """The entries as they are stored. One with no time, as a title, takes its neighbour's."""
        batch = list(self._admitted(entries, position))
        latest = next((entry.time for entry in batch if entry.time), clock.now())
        for place, entry in enumerate(batch):
            latest = entry.time or latest
            if not entry.time and entry.kind != "anchor":
                batch[place] = entry._replace(time=latest)
        return batch

    def _admitted(self, entries: Iterable[Entry], position: Json) -> Iterator[Entry]:
        """The entries, with an empty anchor for each that is paused, forgotten or not ours.

        The reader's memo must not carry such words on. A host's summary or title may draw on any
        turn, so none is kept after one has been withheld.
        """
        for read in entries:
            is_paused = self._paused.holds(read, position)
            secrets.learn_from_message(self._gate, read, is_paused=is_paused)
            entry, forgotten = self._cleaned_entry(read), self._forgotten_entries
            is_forgotten = bool(forgotten) and tombstones.mark_of(entry) in forgotten
            is_withheld = self._is_elsewhere(read, position) or is_forgotten or is_paused
            if is_withheld or (position.get("withheld") == "now" and read.kind != "anchor"):
                position["withheld"] = "now" if is_withheld else "earlier"
                position["memo"] = without_words(position.get("memo", {}))
            is_derived = "withheld" in position and entry.kind in ("summary", "title")
            is_dropped = is_derived or (is_withheld and entry.kind != "compaction")
            yield Entry(entry.id, "anchor", follows=entry.follows) if is_dropped else entry
        if position.get("withheld") == "now":  # A call may be waiting there for its result.
            position["memo"] = without_words(position.get("memo", {}))

    def _is_elsewhere(self, entry: Entry, position: Json) -> bool:
        """Whether the session was in another project at this entry."""
        if entry.id and entry.id in self._moves:
            position["move"] = entry.id
        if not self._moves or entry.kind == "anchor":
            return False
        project = self._workspace.registry.find(self._moves[position.get("move", "")])
        return project.id != self._workspace.project.id

    def _cleaned_entry(self, entry: Entry) -> Entry:
        """The entry redacted, and with nothing of a tool's output but its outcome."""
        text = "" if entry.kind == "anchor" else _as_plain_text(entry.text)
        if not (text or entry.kind in _WITHOUT_TEXT):
            return Entry(encodable(entry.id), "anchor", follows=entry.follows)
        entry = entry._replace(
            id=encodable(entry.id),
            text=encodable(self._relative(text)) if entry.kind == "edit" else text,
            time=clock.parse(entry.time) or "",
            name=self._clean(entry.name),
            git_branch="" if entry.git_branch == "HEAD" else self._clean(entry.git_branch),
        )
        if entry.kind == "command":
            entry = self._outcomes.of(entry)
        else:  # It is redacted before it is cut, as half a secret is not recognised.
            entry = entry._replace(detail=headline(self._clean(entry.detail), _LONGEST_DETAIL))
        return entry._replace(text=self._clean(entry.text, is_path=entry.kind == "edit"))

    def _clean(self, value: Any, *, is_path: bool = False) -> Any:
        """A string, or any JSON value, as the gate lets it through."""
        if isinstance(value, dict):
            return {name: self._clean(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._clean(item) for item in value]
        if not value or not isinstance(value, str):
            return value
        result = self._gate.clean(encodable(value), is_path=is_path)
        self.redacted.update(result.kinds)
        return result.text

    def _in_worktree(self, path: str) -> str:
        """The path relative to its worktree, if that is one of this repository's."""
        absolute, own = self._directory / path, self._checkout
        root = own.worktree if own else self._directory
        if own and (around := own.sibling_at(absolute.parent)):
            root = around.worktree
        return absolute.relative_to(root).as_posix() if absolute.is_relative_to(root) else path


def _as_plain_text(text: str) -> str:
    """Escapes and zeros come with a paste from a terminal."""
    return frame.without_injections(without_escapes(unix_newlines(text)).replace("\0", ""))


def rewind(state: Database, conversation: Conversation, seq: int) -> None:
    """Makes the entry at `seq` the tip."""
    project, host, session = conversation.name
    # A title that came before the first prompt is passed over too, and no turn is lost with it.
    undone = [turn for turn in turns.read(conversation, after=seq) if turn.typed]
    sent = [sent for turn in undone for sent in turn.sent]
    were_active = conversation.active_ids()
    conversation.drop_unanswered(after=seq)
    conversation.go_to(seq)
    abandoned = were_active - conversation.active_ids()
    proposals.drop_sources(state, project, host, session, abandoned)
    # The host has dropped that text from the window, along with the turns.
    recalled = (item.key for each in sent if each.action != "brief" for item in each.items)
    forget_sent(state, host, session, filter(None, recalled))
