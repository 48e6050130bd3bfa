"""Commands for slots and todo lists."""

from typing import Any

import click

from rememo import records
from rememo.core.format.checklist import BOXES
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import TEXT, Group, Number, memory, scope_option

_limit = click.option("--limit", cls=Number, type=int, help="The most characters, up to 20,000.")
_description = click.option("--description", help="What belongs in it.")
_scope = scope_option("`personal` is for all your projects.")
_session = click.option("--session", metavar="ID", help="That session's list, not this worktree's.")


@click.group(cls=Group)
def slot() -> None:
    """Manage slots: small notes that every session starts with.

    A slot's text is the note `slots/LABEL`. Use show, append, replace, write or edit on it.
    """
    output.emit(memory().slot_list(), _slots)


@slot.command("list")
def slot_list() -> None:
    """List the slots and how full they are."""
    output.emit(memory().slot_list(), _slots)


@slot.command("create")
@click.argument("label")
@_limit
@_scope
@_description
@click.option("--read-only", is_flag=True, help="Refuse every change to its text.")
@click.option("--pin/--no-pin", "pinned", default=True, help="Put it in every brief (the default).")
def slot_create(label: str, **setup: Any) -> None:
    """Create an empty slot. A project slot hides a personal one with the same label."""
    output.emit(memory().slot_create(label, **setup), output.saved)


@slot.command("set")
@click.argument("label")
@_limit
@_scope
@_description
@click.option("--read-only/--writable", default=None, help="Refuse or allow changes to its text.")
@click.option("--pin/--no-pin", "pinned", default=None, help="Put it in every brief, or not.")
@click.option("--accept", is_flag=True, help="Adopt the lines that agents added as your own.")
def slot_set(label: str, **setup: Any) -> None:
    """Change a slot's limit, description or flags."""
    output.emit(memory().slot_set(label, **setup), output.saved)


@slot.command("delete")
@click.argument("label")
@_scope
def slot_delete(label: str, scope: str | None) -> None:
    """Delete a slot. A default slot is only emptied."""
    output.emit(memory().slot_delete(label, scope=scope), lambda r: f"Deleted {output.key(r.key)}")


@click.group(cls=Group)
@_session
def todo(session: str | None) -> None:
    """Show or set this worktree's todo list."""
    output.emit(memory().todo(session=session), _todo)


@todo.command("set")
@click.argument("items", type=TEXT)
@_session
@click.pass_context
def todo_set(ctx: click.Context, items: str, session: str | None) -> None:
    """Replace the todo list.

    ITEMS is JSON, such as `[{"content": "Ship it", "status": "pending"}]`, or `-` for stdin.
    """
    assert ctx.parent  # `--session` may also come before `set`.
    output.emit(memory().todo_set(items, session=session or ctx.parent.params["session"]), _todo)


def _slots(found: records.SlotList) -> str:
    return output.table(
        [
            output.key(slot.label),
            slot.scope,
            f"{slot.size:,}/{slot.limit:,}",
            ", ".join(
                ["pinned"] * slot.pinned
                + ["read-only"] * slot.read_only
                + [f"{slot.unreviewed} unreviewed"] * bool(slot.unreviewed)
            ),
            output.dim(slot.description),
        ]
        for slot in found.slots
    )


def _todo(found: records.TodoList) -> str:
    return "\n".join(f"[{BOXES[i.status]}] {i.content}" for i in found.items) or "Nothing to do."
