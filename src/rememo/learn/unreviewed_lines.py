"""Lines that someone else added to a pinned note, as proposed edits.

They stand in the note, marked in its `unreviewed` field, so that the mark travels with the file.
"""

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import digest
from rememo.errors import Conflict
from rememo.records import Proposal
from rememo.store import pins
from rememo.store.files import authorship, rules
from rememo.store.files.authorship import AuthoredLine
from rememo.store.files.reader import Stored
from rememo.store.files.writer import Written, change_detail
from rememo.store.state import proposals, versions
from rememo.store.state.proposals import ProposedEdit
from rememo.store.workspace import Workspace


def proposed_edits(workspace: Workspace) -> list[ProposedEdit]:
    """An edit for each write that added lines, except reflection, which rewrites its own."""
    return [
        _proposed(workspace, stored, change, text)
        for stored in pins.pinned_notes(workspace)
        if rules.may_hold_rules(stored.key)
        for change, text in authorship.additions(stored.note).items()
    ]


def settle(workspace: Workspace, proposed: ProposedEdit, wording: str | None) -> Written:
    """Puts `wording` in place of the lines. With None, they stay and become the user's."""
    key = Key.parse(proposed.key)

    def edit(old: Note | None) -> Note:
        note = old or Note()
        changes = {_id(key, *added): added[0] for added in authorship.additions(note).items()}
        if not (change := changes.get(proposed.id)):
            raise Conflict(f"{key} has changed since you saw it. Review it again.")
        lines = authorship.lines_of(note)
        if wording is None:
            settled = [AuthoredLine(line.text) if line.change == change else line for line in lines]
        else:
            first = [line.change for line in lines].index(change)
            settled = [line for line in lines if line.change != change]
            settled[first:first] = map(AuthoredLine, wording.split("\n") if wording else ())
        return authorship.with_lines(note, settled)

    return workspace.writer.change(key, edit, "slot" if wording is None else "review")


def refuse(workspace: Workspace, card: Proposal, *, kept: str) -> None:
    """Keeps the proposal's lines from coming back, apart from those in `kept`."""
    wanted = {line.strip() for line in kept.split("\n")}
    dropped = [line for line in card.text.split("\n") if line.strip() not in wanted]
    marks = rules.refusal_marks(dropped) - rules.refusal_marks(kept.split("\n"))
    proposals.reject_lines(workspace.state, workspace.project.id, card.scope, marks)


def _proposed(workspace: Workspace, stored: Stored, change: str, text: str) -> ProposedEdit:
    """The edit from the user's lines alone to those with the lines of this change."""
    key, note = stored.key, stored.note
    lines = authorship.lines_of(note)
    before, after = (
        note.with_body("\n".join(line.text for line in lines if line.change in shown)).to_bytes()
        for shown in (("",), ("", change))
    )
    write = versions.write_with(workspace.state, str(key), change_detail(change))
    return ProposedEdit(
        "pinned",
        str(key),
        after.decode(),
        {rules.source_of(write.agent, write.session, write.action): []} if write else {},
        before.decode(),
        id=_id(key, change, text),
        time=write.time if write else note.date or "",
        project=workspace.project.id,
    )


def _id(key: Key, change: str, text: str) -> str:
    """An id that changes with the text, so that nobody accepts words that they have not seen."""
    return digest(f"{key} {change} {text}", 8)
