"""A learned fact, lesson or rule: as a proposed edit, as a saved note, or as one more source."""

from collections.abc import Iterable
from functools import reduce

from rememo.core.format import keys
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.format.rule import FOLDER, Trigger
from rememo.core.text import slug
from rememo.errors import BadKey
from rememo.store.fields import Details, Fields
from rememo.store.files import validate
from rememo.store.files.writer import Written
from rememo.store.index import catalog, successions
from rememo.store.index.catalog import Listed
from rememo.store.state.proposals import ProposedEdit, Sources
from rememo.store.workspace import Workspace


def propose(
    workspace: Workspace, kind: str, note: Note, sources: Sources, scope: str, topic: str
) -> ProposedEdit:
    """The edit that would create the note, redacted."""
    note, _ = validate.redact_note(note, None, workspace.redaction)
    note = workspace.gate.masked_note(note, None)
    key = key_for(note, scope, workspace.redact(topic))
    return ProposedEdit(kind, str(key), None, sources).with_note(note)


def propose_rule(
    workspace: Workspace, text: str, trigger: Trigger, sources: Sources, scope: str
) -> ProposedEdit:
    return propose(workspace, "rule", trigger.set_on(Note(text)), sources, scope, FOLDER)


def key_for(note: Note, scope: str, topic: str) -> Key:
    """A new key. A topic that is no plain folder is left out, as a model may have chosen it."""
    folder = slug(topic, 30)
    try:
        Key("", folder).check_portable()
    except BadKey:
        folder = ""
    folder = "" if f"{folder}/" in keys.RESERVED else folder
    return Key(scope, keys.generate(note.body.partition("\n")[0], folder))


def replaced_by(workspace: Workspace, edit: ProposedEdit) -> Listed | None:
    """The note that the new one would supersede, or the one that has superseded that since."""
    return successions.current(workspace.index, edit.note.text("supersedes"))


def save(workspace: Workspace, edit: ProposedEdit, origin: str, action: str = "learn") -> Written:
    key, note, rival = Key.parse(edit.key), edit.note, replaced_by(workspace, edit)
    # The files that a lesson or a rule names may change without making it stale.
    cited_in = note.body if edit.kind == "fact" else ""
    fields = Fields(workspace, key, cited_in, Details(supersedes=rival.key if rival else ()))
    note = with_sources(
        fields.on(note.with_fields({"supersedes": None}), is_new=True), edit.sources
    )
    return workspace.writer.change(key, lambda _: note, action, origin=origin)


def reinforce(workspace: Workspace, key: Key, repeat: ProposedEdit) -> Written:
    """Adds the sources to a note that already says it."""

    def edit(old: Note | None) -> Note:
        return with_sources(old or workspace.files.require(key).note, repeat.sources)

    return workspace.writer.change(key, edit, "learn")


def takes_sources(note: Listed) -> bool:
    return Key.parse(note.key).takes_sources and not note.problem


def with_sources(note: Note, sources: Iterable[str]) -> Note:
    return reduce(Note.with_source, sources, note)


def retire_surplus_lessons(workspace: Workspace) -> list[str]:
    """Retires the lessons beyond the cap, the least confirmed first, but never a person's own."""
    active = [note for note in catalog.lessons(workspace.index) if note.scope == "project"]
    surplus = max(len(active) - workspace.settings.number("learn.lessons"), 0)
    learned = [n for n in active if n.origin in ("extracted", "agent") and not n.pinned]
    weakest = sorted(learned, key=lambda note: len(note.fields.get("sources", ())))[:surplus]
    return [str(workspace.writer.retire(Key.parse(note.key), "retire").key) for note in weakest]
