"""Lessons: their form, how a repeat is merged, and the cap on their number."""

from contextlib import suppress

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import fingerprint, headline
from rememo.store.index import catalog
from rememo.store.index.catalog import Listed
from rememo.store.workspace import Workspace

_WORKED = "- Worked: "
_MOST_REMEDIES = 3
_USUAL_CONFIDENCE = 0.5  # of a lesson that does not say
_MOST_CONFIDENCE = 0.95
_CONFIRMATION = 0.1  # what a repeat adds to the confidence


def note_of(summary: str, worked: str, failed: str, applies: str, confidence: float) -> Note:
    body = f"{summary}\n- Applies: {applies}\n- Failed: {failed}\n{_WORKED}{worked}"
    header = {"name": headline(summary.rstrip("."), 100), "description": applies}
    return Note(body).with_fields({"type": "lesson", **header, "confidence": f"{confidence:.2g}"})


def for_situation(workspace: Workspace, situation: str) -> list[Listed]:
    lessons = catalog.lessons(workspace.index)
    wanted = fingerprint(situation)
    return [n for n in lessons if fingerprint(n.fields.get("description", "")) == wanted]


def merged(note: Note, repeat: Note, *, with_remedy: bool) -> Note:
    """The lesson after a repeat. The same remedy raises its confidence, and another is added.

    A doubtful repeat does neither, so that routine work never adds up to a confident lesson.
    """
    if _confidence_of(repeat) < _USUAL_CONFIDENCE:
        return note
    lines = note.body.split("\n")
    remedy = repeat.body.rpartition("\n")[2]
    if remedy in lines:
        raised = min(_confidence_of(note) + _CONFIRMATION, _MOST_CONFIDENCE)
        return note.with_fields({"confidence": f"{max(raised, _confidence_of(note)):.2g}"})
    has_room = sum(line.startswith(_WORKED) for line in lines) < _MOST_REMEDIES
    if not (with_remedy and has_room):
        return note
    is_better = _confidence_of(note) < _USUAL_CONFIDENCE
    return note.with_body(f"{note.body}\n{remedy}").with_fields(repeat.fields if is_better else {})


def _confidence_of(note: Note) -> float:
    with suppress(ValueError):
        return float(note.text("confidence"))
    return _USUAL_CONFIDENCE


def retire_overflow(workspace: Workspace) -> list[str]:
    """Retires the lessons beyond the cap, the least confirmed first, but never a person's own."""
    active = [note for note in catalog.lessons(workspace.index) if note.scope == "project"]
    if (excess := len(active) - workspace.settings.number("learn.lessons")) <= 0:
        return []
    learned = [n for n in active if n.origin in ("extracted", "agent") and not n.pinned]
    files = filter(None, (workspace.files.load(Key.parse(note.key)) for note in learned))
    weakest = sorted(files, key=lambda f: (len(f.note.items("sources")), _confidence_of(f.note)))
    for stored in weakest[:excess]:
        workspace.writer.change(stored.key, _retired, "retire", if_version=stored.version)
    return [str(stored.key) for stored in weakest[:excess]]


def _retired(note: Note | None) -> Note:
    return (note or Note()).with_fields({"status": "retired"})
