"""reflect: notes the commands that keep failing and retires surplus lessons, with no model.

It reads checkpoints, which are synced, so that every machine finds the same.
"""

from collections import Counter

from rememo.core import clock, shell
from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import counted
from rememo.errors import RememoError
from rememo.learn import new_notes
from rememo.records import Reflected
from rememo.store import refresh
from rememo.store.files import authorship, slots
from rememo.store.index import catalog
from rememo.store.state import backlog
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

_DAYS, _MOST_LINES = 14, 8


def reflect(workspace: Workspace) -> Reflected:
    refresh.notes(workspace)
    seen = backlog.latest_work(workspace.state, workspace.project.id)
    withdrawn = Withdrawn(workspace)
    failures = [workspace.redact(x) for x in _failures(workspace) if not withdrawn.was_forgotten(x)]
    # Release 0.2 also wrote into two pinned slots. Those lines go, or every brief would have them.
    wanted = {"session_patterns": failures, "pending_items": [], "project_context": []}
    changed, left_out, warnings = [], [], []
    for label, lines in wanted.items():
        key = workspace.files.slot_key(label)
        try:
            has_changed, no_room = _update(workspace, key, lines)
        except RememoError as error:
            left_out += lines
            warnings.append(str(error))
            continue
        changed += [str(key)] if has_changed else []
        if no_room:
            left_out += no_room
            warnings.append(f"{key} has no room for {len(no_room)} of {len(lines)} lines.")
    changed += new_notes.retire_surplus_lessons(workspace)
    backlog.record_reflection(workspace.state, workspace.project.id, seen, bool(failures))
    return Reflected(tuple(changed), tuple(left_out), tuple(warnings))


def _failures(workspace: Workspace) -> list[str]:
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
    return [
        f"- `{command}` failed {count} times, in {counted(sessions[command], 'session')}"
        for command, count in times.most_common()
        if count > 2 or sessions[command] > 1
    ]


def _update(workspace: Workspace, key: Key, lines: list[str]) -> tuple[bool, list[str]]:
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


def _with_lines(note: Note, lines: list[str]) -> Note:
    return note.with_body(blocks.replace(note.body, authorship.REFLECTION, "\n".join(lines)))
