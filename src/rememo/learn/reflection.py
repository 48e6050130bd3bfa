"""reflect: notes the commands that keep failing and retires surplus lessons, with no model."""

from rememo.errors import RememoError
from rememo.learn import new_notes
from rememo.records import Reflected
from rememo.sessions import failures
from rememo.store import refresh
from rememo.store.state import backlog
from rememo.store.workspace import Workspace


def reflect(workspace: Workspace) -> Reflected:
    refresh.notes(workspace)
    seen = backlog.latest_work(workspace.state, workspace.project.id)
    failing = failures.derive(workspace)
    # Release 0.2 also wrote into two pinned slots. Those lines go, or every brief would have them.
    wanted = {failures.SLOT.name: failing, "pending_items": [], "project_context": []}
    changed, left_out, warnings = [], [], []
    for label, lines in wanted.items():
        key = workspace.files.slot_key(label)
        try:
            has_changed, no_room = failures.write(workspace, key, lines)
        except RememoError as error:
            left_out += lines
            warnings.append(str(error))
            continue
        changed += [str(key)] if has_changed else []
        if no_room:
            left_out += no_room
            warnings.append(f"{key} has no room for {len(no_room)} of {len(lines)} lines.")
    changed += new_notes.retire_surplus_lessons(workspace)
    backlog.record_reflection(workspace.state, workspace.project.id, seen, bool(failing))
    return Reflected(tuple(changed), tuple(left_out), tuple(warnings))
