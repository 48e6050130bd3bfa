"""What a compaction should keep, and what it has lost."""

from itertools import groupby
from pathlib import PurePath

from rememo.core import frame
from rememo.core.format import exchange
from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.exchange import GAP, SUMMARY, USER
from rememo.core.language.compare import MOSTLY, SAME, Statement, is_negated, subject
from rememo.core.text import one_line, sentences
from rememo.recall.brief.work import Checkpoints
from rememo.recall.packer import Packed
from rememo.sessions import turns
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

INSTRUCTED = "compaction instructed"  # a token, which lasts until the window is emptied
_KEEP = (
    "The user said the following in this conversation. In the summary, keep in their own words "
    "each request, correction and decision that still holds."
)
_NEWS = 4  # words of a sentence that a summary lacks
_ROOM = 3000  # characters of the user's words


def instructions(workspace: Workspace, session: Session) -> Packed:
    """What to tell the model that is about to summarize the session."""
    for own in Checkpoints(workspace, session).own()[:1]:
        kept = exchange.fitted(own.checked(without_answers(own.content)).exchange, _ROOM)
        if lines := [frame.item("", workspace.redact(one_line(text))) for _, text in kept]:
            return Packed(frame.wrap([_KEEP, *lines]), delivered=(INSTRUCTED,))
    return Packed()


def still_held(workspace: Workspace, session: Session, *, is_fresh: bool) -> str | None:
    """What the context window has of the conversation: the host's summary, and what followed.

    None if it has all of it. `is_fresh` says that the host has only just compacted, in which case
    a summary that a whole turn has followed is an older one.
    """
    talk = workspace.conversation(session.host, session.id)
    compacted_at = talk.compacted_at if talk else 0
    if not (talk and compacted_at):
        return "" if is_fresh else None
    entries = talk.entries(after=compacted_at - 1)  # Some hosts write the summary first.
    since = [entry for entry in entries if entry.kind == "summary" or entry.seq > compacted_at]
    if is_fresh and any(map(turns.closes_turn, since)):
        return ""
    return "\n".join(entry.text for entry in since)


def without_answers(checkpoint: Checkpoint) -> Checkpoint:
    """What cannot wait until the summary can be read."""
    typed = tuple(said for said in checkpoint.exchange if said.role == USER)
    return checkpoint._replace(exchange=typed, more_messages=0)


def only_answers(checkpoint: Checkpoint) -> Checkpoint:
    return Checkpoint(exchange=tuple(said for said in checkpoint.exchange if said.role != USER))


class Summary:
    """A text that the model has, and which a handoff therefore need not repeat."""

    def __init__(self, text: str) -> None:
        self._text, self._stems = one_line(text).casefold(), subject(text)
        self._sentences = [(subject(line), is_negated(line)) for line in sentences(text)]

    def lost_from(self, checkpoint: Checkpoint) -> Checkpoint:
        said = (m._replace(text=self._lost(m.text, m.role)) for m in checkpoint.exchange)
        files = checkpoint.files.items()
        return checkpoint._replace(
            aims=(),  # Every summary says what the work is.
            exchange=tuple(m for m in said if m.text and m.role != SUMMARY),
            files={path: edits for path, edits in files if not self._quotes(PurePath(path).name)},
            made=tuple(made for made in checkpoint.made if not self._covers(made)),
            checks=tuple(c for c in checkpoint.checks if c.status and not self._quotes(c.command)),
            steps=tuple(step for step in checkpoint.steps if not self._covers(step[4:])),
            repository=(),
            more_messages=0,
            more_files=0,
            is_working=False,
            handoff="",
        )

    def _lost(self, text: str, role: str) -> str:
        """The user's sentence must be there as one. The agent's must have much to add."""
        is_held = self._states if role == USER else self._leaves_little
        runs = [(held, "\n".join(run)) for held, run in groupby(sentences(text), is_held)]
        if all(held for held, _ in runs):
            return ""
        return exchange.with_gaps(["" if held else run for held, run in runs]) if runs[1:] else text

    def _quotes(self, text: str) -> bool:
        return one_line(text).casefold().rstrip(".!。") in self._text

    def _covers(self, text: str) -> bool:
        statement = Statement(text)
        return not statement.weights or statement.coverage(self._stems) >= MOSTLY

    def _leaves_little(self, text: str) -> bool:
        return sum(Statement(text).without(self._stems).weights.values()) < _NEWS

    def _states(self, text: str) -> bool:
        statement, is_ban = Statement(text), is_negated(text)
        alike = (stems for stems, is_also_ban in self._sentences if is_also_ban == is_ban)
        if text == GAP or not statement.weights or self._quotes(text):
            return True
        return any(statement.coverage(stems) >= SAME for stems in alike)
