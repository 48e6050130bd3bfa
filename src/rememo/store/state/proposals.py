"""Edits to notes that have been proposed and not made. None is indexed, so no agent can find one.

A learned row is `new` until consolidation has saved it, dropped it or left it `waiting` for the
user. A rule that a model is not yet sure of is `tentative`. A `rejected` row keeps what stops a
repeat: its digests and, of a rule, the text.
"""

import json
from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.events import MessageSource
from rememo.core.format.note import Note
from rememo.core.text import digest, fingerprint

ProposalStatus = Literal["new", "tentative", "waiting", "rejected"]
# Messages as `host:session#id`, each with the start and end of its words that matter, if known.
Sources = dict[str, list[int]]

_IN_REACH = "(project = ? OR key GLOB 'personal:*')"  # Personal notes are every project's.


class ProposedEdit(NamedTuple):
    kind: str  # a new fact, lesson or rule, or a `change` to the user's own text
    key: str
    new_text: str | None  # the note's whole file; None if the edit would remove it
    sources: Sources
    old_text: str | None = None  # None if the edit would create the note
    is_sure: bool = False  # whether it may be saved without review
    id: str = ""
    fingerprint: str = ""  # of the gist
    time: str = ""
    project: str = ""  # where it was proposed

    @property
    def note(self) -> Note:
        return Note.parse((self.new_text or "").encode())

    @property
    def gist(self) -> str:
        """A lesson's summary, a fact's one line, or a whole rule."""
        return self.note.body if self.kind == "rule" else self.note.body.partition("\n")[0]

    @property
    def scope(self) -> str:
        return self.key.partition(":")[0]

    def with_note(self, note: Note) -> "ProposedEdit":
        """The edit with other text, and so under another id: nobody accepts unseen words."""
        return self._replace(new_text=note.to_bytes().decode(), id="", fingerprint="")


def put(state: Database, project: str, edit: ProposedEdit, status: ProposalStatus) -> str:
    """Stores an edit, which must be redacted, in place of one with its id. Returns the id."""
    edit = edit._replace(
        id=edit.id or digest(f"{project} {edit.key} {edit.new_text} {[*edit.sources]}", 8),
        fingerprint=edit.fingerprint or ("" if edit.kind == "change" else fingerprint(edit.gist)),
        time=edit.time or clock.now(),
        project=edit.project or project,
    )
    values = edit._asdict() | {"sources": json.dumps(edit.sources)}
    with state.transaction():
        drop(state, edit.id)
        state.insert("proposals", status=status, **values)
    return edit.id


def with_status(state: Database, project: str, status: ProposalStatus) -> list[ProposedEdit]:
    """The project's edits and the personal ones, oldest first."""
    query = f"""SELECT {", ".join(ProposedEdit._fields)} FROM proposals
                WHERE {_IN_REACH} AND status = ? ORDER BY time, rowid"""
    edits = map(ProposedEdit._make, state.rows(query, [project, status]))
    return [edit._replace(sources=json.loads(str(edit.sources))) for edit in edits]


def drop(state: Database, edit_id: str) -> None:
    state.run("DELETE FROM proposals WHERE id = ?", [edit_id])


def reject(state: Database, edit: ProposedEdit) -> None:
    """A rule keeps its text, so that a model can be told not to propose it in other words."""
    kept = edit.note.body if edit.kind == "rule" else ""
    sources = edit.sources if edit.kind != "change" else {}
    rejected = edit._replace(key=f"{edit.scope}:", new_text=kept, old_text=None, sources=sources)
    put(state, edit.project, rejected, "rejected")


def reject_lines(state: Database, project: str, scope: str, fingerprints: Iterable[str]) -> None:
    """Records the rejection of single lines of a pinned note."""
    for mark in fingerprints:
        line = ProposedEdit("pinned", f"{scope}:", "", {}, fingerprint=mark)
        put(state, project, line._replace(id=digest(f"{project} {scope} {mark}")), "rejected")


def rejected_marks(state: Database, project: str) -> set[str]:
    """The ids, fingerprints and source messages of what the user rejected or reworded."""
    rejected = with_status(state, project, "rejected")
    return {mark for e in rejected for mark in (e.id, e.fingerprint, *e.sources) if mark}


def drop_sources(
    state: Database, project: str, host: str, session: str, ids: Collection[str] | None = None
) -> None:
    """Takes a session's erased messages, by default all, out of the edits' sources.

    An edit that rested on no others is deleted.
    """

    def is_gone(name: str) -> bool:
        source = MessageSource.parse(name)
        is_erased = bool(source.message) if ids is None else source.message in ids
        return is_erased and source.conversation == (host, session)

    query = "SELECT id, sources, status FROM proposals WHERE project = ? AND instr(sources, '#')"
    with state.transaction():
        for edit_id, listed, status in state.rows(query, [project]):
            left = {name: span for name, span in json.loads(listed).items() if not is_gone(name)}
            if left:
                change = "sources = ?2"
            elif status == "rejected":
                change = "new_text = '', sources = ?2"
            else:
                drop(state, edit_id)
                continue
            state.run(f"UPDATE proposals SET {change} WHERE id = ?1", [edit_id, json.dumps(left)])


def expire(state: Database, project: str, days: int) -> None:
    query = f"DELETE FROM proposals WHERE {_IN_REACH} AND status != 'rejected' AND time < ?"
    state.run(query, [project, clock.days_ago(days)])
