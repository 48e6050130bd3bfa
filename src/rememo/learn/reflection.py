"""reflect: keeps a few lines of three slots in step with the evidence, with no model."""

from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.errors import RememoError
from rememo.learn import lessons
from rememo.learn.trends import Trends
from rememo.records import Reflected
from rememo.store import refresh
from rememo.store.files import authorship, slots
from rememo.store.state import reflections
from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace

_MOST_LINES = 8


def reflect(workspace: Workspace) -> Reflected:
    refresh.notes(workspace)
    seen = reflections.activity(workspace.state, workspace.project.id)
    trends, withdrawn = Trends(workspace), Withdrawn(workspace)
    wanted = {
        "pending_items": trends.open_work(),
        "session_patterns": trends.failures(),
        "project_context": trends.files(),
    }
    changed, left_out, warnings = [], [], []
    for label, found in wanted.items():
        lines = [workspace.redact(line) for line in found if not withdrawn.was_forgotten(line)]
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
    changed += lessons.retire_overflow(workspace)
    reflections.record(workspace.state, workspace.project.id, seen, any(wanted.values()))
    return Reflected(tuple(changed), tuple(left_out), tuple(warnings))


def _update(workspace: Workspace, key: Key, lines: list[str]) -> tuple[bool, list[str]]:
    """Writes the lines that fit beside people's text. Returns whether it changed, and the rest."""
    with workspace.locked():
        note = workspace.files.require(key).note
        kept: list[str] = []
        no_room: list[str] = []
        for line in lines:
            fits = len(_with(note, [*kept, line]).body) <= slots.limit_of(key, note)
            (kept if fits and len(kept) < _MOST_LINES else no_room).append(line)
        new = _with(note, kept)
        if new.body == note.body:
            return False, no_room
        if key.scope != "project":  # It is shared, and a project slot would shadow it.
            raise RememoError(f"{key} is not this project's own, so it was left alone.")
        workspace.writer.change(key, lambda _: new, "reflect", origin="extracted")
    return True, no_room


def _with(note: Note, lines: list[str]) -> Note:
    return note.with_body(blocks.replace(note.body, authorship.REFLECTION, "\n".join(lines)))
