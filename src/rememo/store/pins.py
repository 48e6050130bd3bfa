"""Pinned text: the user's standing instructions, and what agents have pinned beside them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from rememo.core import frame
from rememo.core.format import blocks
from rememo.core.format.keys import SCOPES, SLOTS, Key, is_conflicted_copy
from rememo.core.format.note import Note
from rememo.core.format.rule import TYPE, Rule, Trigger
from rememo.core.period import local_day
from rememo.errors import TooLarge
from rememo.store.files import authorship, rules, slots
from rememo.store.files.reader import Stored
from rememo.store.index import catalog, successions
from rememo.store.workspace import Workspace

_FOR_HEADINGS = 500  # characters of a brief: its frame, headings and footer
_FOR_HANDOFFS = 1 / 8  # of a brief


class Pin(NamedTuple):
    """A passage for the brief. `token` records that a context window has it."""

    key: str
    label: str
    text: str
    is_instruction: bool
    token: str


def visible_slots(workspace: Workspace) -> list[Stored]:
    """The slots that no nearer one shadows, nearest scope first.

    They are read from the files, so they never wait for the index.
    """
    found: list[Stored] = []
    hidden: set[str] = set()
    roots = {root.scope: root.folder / SLOTS for root in workspace.roots if not root.mount}
    for scope in (scope for scope in SCOPES if scope in roots):
        with suppress(OSError):
            for name in sorted(set(os.listdir(roots[scope])) - hidden):
                is_slot = name.endswith(".md") and not is_conflicted_copy(SLOTS + name[:-3])
                stored = is_slot and workspace.files.usable(f"{scope}:{SLOTS}{name}")
                if stored:
                    found.append(stored)
                    hidden |= {name} if slots.shadows(stored.key, stored.note) else set()
    return found


def pinned_notes(workspace: Workspace) -> list[Stored]:
    """The visible pinned slots, then the other pinned notes that are current."""
    found = [slot for slot in visible_slots(workspace) if slots.is_pinned(slot.key, slot.note)]
    others = (workspace.files.usable(note.key) for note in catalog.pinned(workspace.index))
    return [*found, *filter(None, others)]


def standing_rules(workspace: Workspace) -> list[Rule]:
    """The user's rules: their own text in each pinned note, slots included."""
    return list(filter(None, (rule_in(workspace, stored) for stored in pinned_notes(workspace))))


def rule_in(workspace: Workspace, stored: Stored) -> Rule | None:
    if stored.note.has_broken_header or not rules.is_rule(stored.key, stored.note):
        return None
    text = blocks.without_markers(authorship.split(stored.note)[0])
    return Rule(str(stored.key), workspace.redact(text), Trigger.of(stored.note))


def pins(workspace: Workspace) -> list[Pin]:
    """All pinned text, the user's standing instructions first."""
    notes = (s for s in pinned_notes(workspace) if not Trigger.of(s.note).is_for_files_only)
    parts = (pin for stored in notes for pin in _pins_in(workspace, stored.key, stored.note))
    return sorted((pin for pin in parts if pin.text), key=lambda pin: not pin.is_instruction)


def check_room(workspace: Workspace, key: Key, note: Note) -> None:
    """Raise if a pinned note would grow past the brief's room. Pins that overflow it may shrink.

    The user's text has first claim, so only their other text can leave it no room.
    """
    if note.status == "retired":
        return
    if Trigger.of(note).is_for_files_only:  # It takes no room there, but must fit a hook's reply.
        size = len(frame.item("", note.body).encode())
        if size > (most := frame.HOST_BYTE_CAP - _FOR_HEADINGS):
            raise TooLarge(f"The rule takes {size:,} bytes, and a hook carries {most:,}. Split it.")
        return
    if not workspace.settings.flag("brief.enabled"):
        return
    before = pins(workspace)
    replaced = {str(key), *successions.predecessors(workspace.index, key, note)}
    after = [pin for pin in before if pin.key not in replaced] + _pins_in(workspace, key, note)
    for is_users in (True, False):
        old, new = (
            _size(workspace, (pin for pin in some if pin.is_instruction == is_users))
            for some in (before, after)
        )
        first = 0 if is_users else _size(workspace, (p for p in after if p.is_instruction))
        if new > old and new > (room := _room(workspace) - first):
            raise TooLarge(
                f"This would pin {new - old:,} more characters, and the brief has room for "
                f"{max(room - old, 0):,}. Nothing was changed. Shorten it, or unpin something: "
                "see `rememo rule list` and `rememo slot list`."
            )


def room_for_rules(workspace: Workspace) -> int:
    """The characters that pins may still take beside the standing instructions."""
    return _room(workspace) - _size(workspace, (p for p in pins(workspace) if p.is_instruction))


def room_taken_by(workspace: Workspace, rule: Note) -> int:
    is_in_brief = not Trigger.of(rule).is_for_files_only
    return _size(workspace, [Pin("", "", rule.body, True, "")]) if is_in_brief else 0


def _budget(workspace: Workspace) -> int:
    return min(workspace.settings.number("brief.budget"), frame.HOST_BYTE_CAP)


def _room(workspace: Workspace) -> int:
    return round(_budget(workspace) * (1 - _FOR_HANDOFFS)) - _FOR_HEADINGS


def _size(workspace: Workspace, some: Iterable[Pin]) -> int:
    """In characters, or more where the text would reach the hosts' limit in bytes first."""
    lines = "".join(f"{frame.item(pin.label, pin.text)}\n" for pin in some if pin.text)
    return max(len(lines), len(lines.encode()) * _budget(workspace) // frame.HOST_BYTE_CAP)


def _pins_in(workspace: Workspace, note_key: Key, note: Note) -> list[Pin]:
    key = str(note_key)
    listed = catalog.find(workspace.index, key)
    label = f"{key} · {local_day(listed.date if listed else note.date or '')}"
    token = catalog.token(listed) if listed else key

    def shown(text: str) -> str:
        return workspace.redact(blocks.without_markers(text))

    if not rules.may_hold_rules(note_key):
        source = "team" if note_key.scope == "team" else "pinned"
        return [Pin(key, f"{label} · {source}", shown(note.body), False, token)]
    lines = authorship.lines_of(note)
    users = "\n".join(line.text for line in lines if not line.change).strip()
    unreviewed = "\n".join(line.text for line in lines if line.change and not line.is_reflected)
    reflected = "\n".join(line.text for line in lines if line.change and line.is_reflected)
    # Rules are many and short, so their labels would take much of the brief.
    users_label = "" if note.type == TYPE else f"{label} · user"
    return [
        Pin(key, users_label, shown(users), not note.has_broken_header, token),
        Pin(key, f"{label} · not reviewed by the user", shown(unreviewed), False, token),
        Pin(key, f"{label} · written by rememo", shown(reflected), False, token),
    ]
