"""Proposals of the kind `pinned`: lines that someone else added to a pinned note in one edit."""

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import digest
from rememo.errors import Conflict
from rememo.records import Proposal
from rememo.store import pins
from rememo.store.files import authorship, rules
from rememo.store.files.authorship import Line
from rememo.store.files.reader import Stored
from rememo.store.files.writer import Written, change_detail
from rememo.store.state import inbox, versions
from rememo.store.workspace import Workspace


def proposals(workspace: Workspace) -> list[Proposal]:
    """One for each such edit. Reflection's lines come and go by themselves, and are left out."""
    return [
        _proposal(workspace, stored, change, text)
        for stored in pins.pinned_notes(workspace)
        if rules.may_hold_rules(stored.key)
        for change, text in authorship.additions(stored.note).items()
    ]


def accept(workspace: Workspace, proposal: Proposal, text: str | None) -> Written:
    """Make the lines the user's own: as they are, or as `text`."""
    written = _settle(workspace, proposal, text)
    if text is not None:
        refuse(workspace, proposal, kept=text)
    return written


def reject(workspace: Workspace, proposal: Proposal) -> None:
    _settle(workspace, proposal, "")
    refuse(workspace, proposal, kept="")


def refuse(workspace: Workspace, proposal: Proposal, *, kept: str) -> None:
    """Keep the proposal's lines from coming back, apart from those in `kept`."""
    wanted = {line.strip() for line in kept.split("\n")}
    dropped = [line for line in proposal.text.split("\n") if line.strip() not in wanted]
    marks = rules.refusal_marks(dropped) - rules.refusal_marks(kept.split("\n"))
    inbox.refuse(workspace.state, workspace.project.id, proposal.scope, marks)


def _proposal(workspace: Workspace, stored: Stored, change: str, text: str) -> Proposal:
    key, note = stored.key, stored.note
    lines = authorship.lines_of(note)
    before, after = (
        note.with_body("\n".join(line.text for line in lines if line.change in shown))
        for shown in (("",), ("", change))
    )
    write = versions.write_with(workspace.state, str(key), change_detail(change))
    return Proposal(
        _id(key, change, text),
        "pinned",
        workspace.redact(text),
        key.scope,
        write.time if write else note.date or "",
        sources=(rules.source_of(write.agent, write.session, write.action),) if write else (),
        key=str(key),
        diff=workspace.redact(rules.diff(rules.Edit(key, before, after))),
    )


def _settle(workspace: Workspace, proposal: Proposal, text: str | None) -> Written:
    """Puts `text` in place of the proposed lines. With None, they stay and become the user's."""
    key = Key.parse(proposal.key)

    def edit(old: Note | None) -> Note:
        note = old or Note()
        changes = {_id(key, *added): added[0] for added in authorship.additions(note).items()}
        if not (change := changes.get(proposal.id)):
            raise Conflict(f"{key} has changed since you saw it. Review it again.")
        lines = authorship.lines_of(note)
        if text is None:
            settled = [Line(line.text) if line.change == change else line for line in lines]
        else:
            first = [line.change for line in lines].index(change)
            settled = [line for line in lines if line.change != change]
            settled[first:first] = map(Line, text.split("\n") if text else ())
        return authorship.with_lines(note, settled)

    return workspace.writer.change(key, edit, "slot" if text is None else "review")


def _id(key: Key, change: str, text: str) -> str:
    """An id that changes with the text, so that nobody accepts words that they have not seen."""
    return digest(f"{key} {change} {text}", 8)
