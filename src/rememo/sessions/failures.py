"""The commands that keep failing, as lines in the slot `session_patterns`.

They are derived from the checkpoints, which are synced, so that every machine finds the same.
"""

from collections import Counter

from rememo.core import clock, shell
from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import counted
from rememo.errors import RememoError
from rememo.store.files import slots
from rememo.store.index import catalog
from rememo.store.state import injections
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

SLOT = Key("project", "slots/session_patterns")
_DAYS, _MOST_LINES = 14, 8


def derive(workspace: Workspace) -> list[str]:
    """A line for each command that failed three times lately, or in two sessions."""
    notes = reversed(catalog.checkpoints(workspace.index, clock.days_ago(_DAYS)))
    # A rewound session has several checkpoints, of which the latest counts.
    latest = {n.fields.get("session", n.key): n.key for n in notes if n.scope == "project"}
    times, sessions = Counter[str](), Counter[str]()
    for key in latest.values():
        for check in workspace.files.checkpoint(key).checks:
            if check.failures and not shell.is_chore(check.command):
                times[check.command] += check.failures
                sessions[check.command] += 1
    lines = (
        f"- `{command}` failed {count} times, in {counted(sessions[command], 'session')}"
        for command, count in times.most_common()
        if count > 2 or sessions[command] > 1
    )
    withdrawn = Withdrawn(workspace)
    return [workspace.redact(line) for line in lines if not withdrawn.was_forgotten(line)]


def write(workspace: Workspace, key: Key, lines: list[str]) -> tuple[bool, list[str]]:
    """Writes the lines that fit beside people's text. Returns whether it changed, and the rest."""
    with workspace.locked():
        note = workspace.files.require(key).note
        kept: list[str] = []
        no_room: list[str] = []
        for line in lines:
            fits = len(_with_lines(note, [*kept, line]).body) <= slots.limit_of(key, note)
            (kept if fits and len(kept) < _MOST_LINES else no_room).append(line)
        new = _with_lines(note, kept)
        if new.body == note.body:
            return False, no_room
        if key.scope != "project":  # It is shared, and a project slot would shadow it.
            raise RememoError(f"{key} is not this project's own, so it was left alone.")
        workspace.writer.change(key, lambda _: new, "reflect", origin="extracted")
    return True, no_room


def derive_again(workspace: Workspace) -> list[str]:
    """Takes out what came from checkpoints that have gone. Returns the keys where that failed."""
    # The log's copies may hold lines that have since aged out of the slot.
    injections.erase_texts(workspace.state, workspace.project.id, str(SLOT))
    slot = workspace.files.usable(str(SLOT))
    try:
        if slot and blocks.read(slot.note.body, blocks.DERIVED):
            write(workspace, SLOT, derive(workspace))
    except RememoError:
        return [str(SLOT)]
    return []


def _with_lines(note: Note, lines: list[str]) -> Note:
    return note.with_body(blocks.replace(note.body, blocks.DERIVED, "\n".join(lines)))
