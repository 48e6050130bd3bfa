"""Accepted instructions, which become the user's own lines in a pinned slot."""

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.language import compare
from rememo.core.text import fingerprint
from rememo.errors import ReadOnly, RememoError, TooLarge
from rememo.learn.lessons import retired
from rememo.store.files import authorship, slots
from rememo.store.files.authorship import Line
from rememo.store.files.writer import Written
from rememo.store.pins import pins
from rememo.store.state.inbox import Observation
from rememo.store.workspace import Workspace

_LABELS = {"project": "guidance", "personal": "user_preferences"}


class NoPlace(RememoError):
    """The slot cannot take the instruction, or would not show it."""


def add(workspace: Workspace, instruction: Observation) -> Written:
    """Adds the instruction to its scope's slot, and retires the note that it replaces."""
    key, text = workspace.files.slot_key(_LABELS[instruction.scope]), instruction.text.strip()
    if key.scope != instruction.scope:
        raise NoPlace(f"{key} stands in for the {instruction.scope} slot")
    replaced = Key.parse(instruction.replaces) if instruction.replaces else None
    if replaced and (replaced.is_mounted or replaced.scope == "team"):
        raise NoPlace(f"Only a note can supersede {replaced}")

    def edit(old: Note | None) -> Note:
        note = old or slots.blank(key)
        if not slots.is_pinned(key, note):
            raise NoPlace(f"{key} is not pinned")
        lines = authorship.lines_of(note)
        if all(line.text != text for line in lines):
            return note.with_body(f"{note.body}\n{text}")
        return authorship.with_lines(note, [Line(text) if x.text == text else x for x in lines])

    try:
        written = workspace.writer.change(key, edit, "review")
    except TooLarge:
        raise NoPlace(f"{key} is full") from None
    except ReadOnly:
        raise NoPlace(f"{key} is read-only") from None
    if replaced:
        workspace.writer.change(replaced, retired, "retire")
    return written


def holds(workspace: Workspace, observation: Observation) -> bool:
    """Whether one of the user's standing lines says it already, and as widely."""
    return observation.kind != "lesson" and any(
        fingerprint(line) == fingerprint(observation.text)
        or compare.repeats(observation.text, line)
        for pin in pins(workspace)
        if pin.is_instruction and pin.key.startswith(("personal:", f"{observation.scope}:"))
        for line in pin.text.split("\n")
    )
