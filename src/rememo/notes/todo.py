"""Todo lists: a `NOTES.md` checklist for each worktree, or for a session."""

import json
import re
from collections.abc import Mapping, Sequence

from rememo.core.format.checklist import BOXES, LINE, items_in
from rememo.core.format.keys import TODOS, Key
from rememo.core.format.note import Note
from rememo.core.text import digest, one_line, slug
from rememo.errors import BadInput
from rememo.records import TodoList
from rememo.store.workspace import Workspace

_SYNONYMS = {"done": "completed", "todo": "pending", "open": "pending", "canceled": "cancelled"}
_SHAPE = 'Give the whole list, such as [{"content": "Buy milk", "status": "pending"}].'

TodoItems = str | Sequence[Mapping[str, object]]


def key_of(workspace: Workspace, session: str | None = None) -> Key:
    name, owner = (
        ("session", session) if session else (workspace.worktree.name, str(workspace.worktree))
    )
    if not session and workspace.worktree == workspace.repository:
        return Key("project", f"{TODOS}NOTES")  # The main worktree has one key on every machine.
    return Key("project", f"{TODOS}{slug(name) or 'worktree'}-{digest(owner, 8)}/NOTES")


def read(workspace: Workspace, session: str | None = None) -> TodoList:
    key = key_of(workspace, session)
    stored = workspace.files.load(key)
    return TodoList(str(key), items_in(stored.note.body) if stored else ())


def write(workspace: Workspace, items: TodoItems, session: str | None = None) -> TodoList:
    """Replace the checklist. Other lines in the file stay above it."""
    checklist = [
        _checklist_line(number, item) for number, item in enumerate(_parse_items(items), 1)
    ]

    def edit(old: Note | None) -> Note:
        note = old or Note().with_fields({"name": "Todo", "type": "task", "session": session})
        others = [line for line in note.body.split("\n") if not LINE.fullmatch(line.rstrip())]
        return note.with_body("\n".join([*others, *checklist]))

    workspace.writer.change(key_of(workspace, session), edit, "todo")
    return read(workspace, session)


def _parse_items(items: TodoItems) -> Sequence[Mapping[str, object]]:
    try:
        parsed = json.loads(items) if isinstance(items, str) else items
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The todo items are not JSON ({error}). {_SHAPE}") from None
    if isinstance(parsed, dict):
        parsed = parsed.get("items", parsed.get("todos"))
    if not isinstance(parsed, list | tuple) or not all(isinstance(i, Mapping) for i in parsed):
        raise BadInput(_SHAPE)
    return parsed


def _checklist_line(number: int, item: Mapping[str, object]) -> str:
    status = re.sub(r"[ -]", "_", str(item.get("status") or "pending").strip().lower())
    status = _SYNONYMS.get(status, status)
    if status not in BOXES:
        raise BadInput(f"Item {number} has the status {status!r}. Use: {', '.join(BOXES)}.")
    if not (content := one_line(str(item.get("content") or ""))):
        raise BadInput(f"Item {number} has no content.")
    item_id = re.sub(r"\s|-->", "_", str(item.get("id", number)))
    return f"- [{BOXES[status]}] {content} <!-- {item_id} -->"
