"""Listing, creating and setting up slots. Their content is written like any note's."""

from typing import NamedTuple

from rememo.core.format.keys import DEFAULT_SLOTS, Key
from rememo.core.format.note import Note
from rememo.errors import AlreadyExists, BadInput
from rememo.records import Forgotten, Saved, Slot, SlotList
from rememo.store import consequences
from rememo.store.files import authorship, slots, superseding
from rememo.store.files.authorship import AuthoredLine
from rememo.store.files.reader import Stored
from rememo.store.pins import visible_slots
from rememo.store.workspace import Workspace


class SlotSettings(NamedTuple):
    """A slot's settings. What is None stays as it is."""

    limit: int | None = None
    description: str | None = None
    read_only: bool | None = None
    pinned: bool | None = None


def listing(workspace: Workspace) -> SlotList:
    """The default slots, written or not, and then the others."""
    written: dict[str, list[Stored]] = {label: [] for label in DEFAULT_SLOTS}
    for stored in visible_slots(workspace):
        written.setdefault(stored.key.name, []).append(stored)
    found = (
        stored
        for label, namesakes in written.items()
        for stored in namesakes or [workspace.files.require(workspace.files.slot_key(label))]
    )
    return SlotList(tuple(_describe(stored.key, stored.note) for stored in found))


def create(workspace: Workspace, label: str, scope: str | None, settings: SlotSettings) -> Saved:
    key = workspace.files.slot_key(label, scope or "project")
    default = slots.default_of(key)

    def edit(old: Note | None) -> Note:
        if old or (default and default.scope == key.scope):
            raise AlreadyExists(f"{key} exists. Change it with `rememo slot set {label}`.")
        return _configured(slots.blank(key), settings)

    return consequences.report(workspace, workspace.writer.change(key, edit, "slot"))


def delete(workspace: Workspace, label: str, scope: str | None) -> Forgotten:
    return consequences.forget(workspace, workspace.files.slot_key(label, scope))


def set_up(
    workspace: Workspace,
    label: str,
    scope: str | None,
    settings: SlotSettings,
    accept: bool,
    if_version: str | None,
) -> Saved:
    return configure(
        workspace, str(workspace.files.slot_key(label, scope)), settings, accept, if_version
    )


def configure(
    workspace: Workspace, wanted: str, settings: SlotSettings, accept: bool, if_version: str | None
) -> Saved:
    """Change a slot's settings, or pin any note. `accept` makes every line the user's own."""
    key = workspace.files.resolve(wanted)

    def edit(old: Note | None) -> Note:
        note = old or workspace.files.require(key).note
        if settings.pinned and not key.is_slot:
            _check_current(workspace, key, note)
        note = _configured(note, settings)
        if not accept or workspace.actor.origin != "user":
            return note
        lines = authorship.lines_of(note)
        return authorship.with_lines(
            note, [x if x.is_reflected else AuthoredLine(x.text) for x in lines]
        )

    written = workspace.writer.change(key, edit, "slot", if_version=if_version)
    if accept and workspace.actor.origin != "user":
        refusal = "No line was accepted: only the user can do that, in a terminal of their own."
        written = written._replace(warnings=(*written.warnings, refusal))
    return consequences.report(workspace, written)


def _check_current(workspace: Workspace, key: Key, note: Note) -> None:
    why = superseding.why_lapsed(workspace.index, key)
    if why or note.status == "retired":
        why = why or f"{key} is retired. Make it active first."
        raise BadInput(f"No session would be given it, so it was not pinned: {why}")


def _configured(note: Note, settings: SlotSettings) -> Note:
    if settings.limit is not None:
        slots.check_limit(settings.limit)
    return note.with_fields(
        {name: value for name, value in settings._asdict().items() if value is not None}
    )


def _describe(key: Key, note: Note) -> Slot:
    return Slot(
        str(key),
        key.name,
        key.scope,
        slots.limit_of(key, note),
        len(note.body),
        slots.is_pinned(key, note),
        note.flag("read_only"),
        note.text("description"),
        sum(len(text.split("\n")) for text in authorship.additions(note).values()),
    )
