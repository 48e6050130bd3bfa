"""The `summarize` job: a model reads one chunk of a conversation.

The handoff is written first, and then the findings with the receipt, in one transaction. A job that
is killed in between asks again, and the second handoff replaces the first.
"""

from rememo.core import error_log
from rememo.core.format import blocks
from rememo.core.format.checkpoint import FOCUS, HANDOFF, checkpoint_key
from rememo.core.format.note import Note
from rememo.core.text import headline
from rememo.learn import answer, extraction, prompt
from rememo.learn.consolidation import consolidate
from rememo.learn.model import ask, setup_for
from rememo.learn.prompt import Chunk, next_chunk
from rememo.learn.summarizers.setup import Refused
from rememo.sessions import checkpoint
from rememo.store import refresh, schedule
from rememo.store.index import catalog
from rememo.store.index.query import Query
from rememo.store.state import proposals
from rememo.store.state.backlog import Backlog, Receipt
from rememo.store.state.conversations import Conversation
from rememo.store.state.sessions import Session
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

_KNOWN_NOTES = 10  # that a prompt shows
_PASSAGES = 200  # among which those notes are looked for; most are messages
_SHOWN = 300  # characters of each note


class SummaryJob:
    def __init__(self, workspace: Workspace, session: Session, conversation: Conversation) -> None:
        self._workspace, self._session, self._conversation = workspace, session, conversation
        self._backlog = Backlog(workspace.state, conversation)
        self._progress = self._backlog.summarized
        self._key = checkpoint_key(session.host, session.id, conversation.branch)
        self._model = setup_for(workspace, session.host)
        self._batch = schedule.summary_batch(workspace)

    def advance(self) -> None:
        """Summarizes one chunk. The next is queued as a new run, with attempts of its own."""
        if self._batch and not (self._model.command or self._model.preset):
            self._progress.confirm(Receipt(self._conversation.tip + 1))
            return  # The host has no CLI here that can summarize.
        refresh.notes(self._workspace)
        if self._is_needed():
            self._summarize_chunk()
        consolidate(self._workspace)
        if self._is_needed():
            schedule.request_for(self._workspace, "summarize", self._session)

    def _is_needed(self) -> bool:
        return bool(self._batch) and self._backlog.needs_summary(self._batch)

    def _summarize_chunk(self) -> None:
        workspace, session = self._workspace, self._session
        chunk = next_chunk(self._conversation, self._progress.confirmed(), self._batch)
        needing_when = extraction.notes_needing_when(workspace)
        try:
            reply = answer.parse(ask(workspace, self._model, self._prompt(chunk, needing_when)))
        except Refused as refusal:
            self._pass_over(chunk, refusal)
            return
        text = extraction.handoff_text(workspace, self._conversation, reply, session.continues)
        found = extraction.proposed_notes(workspace, session, chunk, reply)
        if self._ensure_checkpoint():
            self._write(text, is_complete=chunk.end.seq > self._conversation.tip)
        with workspace.state.transaction():
            for edit in found:
                proposals.put(workspace.state, workspace.project.id, edit, "new")
            self._progress.confirm(chunk.end)
        extraction.save_when_lines(workspace, needing_when, reply.notes)

    def _pass_over(self, chunk: Chunk, refusal: Refused) -> None:
        """Goes on after a chunk that would be refused again, and says so in `status`."""
        message = f"{len(chunk.entries)} entries were left out of the handoff. {refusal}"
        error_log.record(self._workspace.home, "summarizer", self._session.id, message)
        self._progress.confirm(chunk.end)

    def _prompt(self, chunk: Chunk, needing_when: dict[str, str]) -> str:
        clean = Withdrawn(self._workspace).for_a_model
        return prompt.build(
            clean(self._block(HANDOFF)),
            clean(self._block(FOCUS).removeprefix("## Focus\n")),
            _known_notes(self._workspace, chunk),
            {key: clean(text) for key, text in needing_when.items()},
            [entry._replace(text=clean(entry.text)) for entry in chunk.entries],
        )

    def _ensure_checkpoint(self) -> bool:
        """Writes the checkpoint if there is none. Returns False if the user wants none."""
        workspace = self._workspace
        is_wanted = any(map(workspace.settings.flag, checkpoint.TRIGGERS.values()))
        if is_wanted and not workspace.files.load(self._key):
            checkpoint.save(workspace, self._session)
        return workspace.files.load(self._key) is not None

    def _write(self, text: str, *, is_complete: bool) -> None:
        covered = self._conversation.count_work() if is_complete else None

        def edit(old: Note | None) -> Note:
            note = old or self._workspace.files.require(self._key).note
            body = blocks.replace(note.body, HANDOFF, text)
            return note.with_fields({"handoff_entries": covered}).with_body(body)

        # Its date stays that of the work, by which later sessions order their checkpoints.
        self._workspace.writer.change(self._key, edit, "handoff", keeps_date=True)

    def _block(self, name: str) -> str:
        stored = self._workspace.files.load(self._key)
        return blocks.read(stored.note.body, name) if stored else ""


def _known_notes(workspace: Workspace, chunk: Chunk) -> dict[str, str]:
    """Project and team notes related to these turns. No personal or mounted note is sent."""
    query = Query(workspace.index, " ".join(entry.text for entry in chunk.entries))
    known: dict[str, str] = {}
    for doc, _ in query.ranked(_PASSAGES):
        note = catalog.find(workspace.index, doc.key, catalog.KNOWLEDGE, catalog.CURRENT)
        if note and doc.kind == "note" and note.scope != "personal":
            known.setdefault(note.key, headline(doc.text, _SHOWN))
    return dict(list(known.items())[:_KNOWN_NOTES])
