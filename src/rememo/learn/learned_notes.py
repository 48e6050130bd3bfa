"""Writes an observation as a note, or into the note that already says it."""

from collections.abc import Sequence
from functools import reduce

from rememo.core.format import keys
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import slug
from rememo.errors import BadKey
from rememo.learn import lessons
from rememo.store.fields import Details, Fields
from rememo.store.files.writer import Written
from rememo.store.state.inbox import Observation
from rememo.store.workspace import Workspace


def create(
    workspace: Workspace, observation: Observation, sources: Sequence[str], origin: str
) -> Written:
    key = Key(observation.scope, keys.generate(observation.gist, _topic(observation)))
    when = observation.situation.splitlines() if observation.kind == "fact" else None
    details = Details(type=observation.type, supersedes=observation.replaces, when=when)
    # A lesson names the files that were edited once, and does not go stale when they change.
    is_lesson = observation.kind == "lesson"
    fields = Fields(workspace, key, "" if is_lesson else observation.text, details)
    note = Note(observation.text).with_fields(lessons.fields_of(observation) if is_lesson else {})
    note = reduce(Note.with_source, sources, fields.on(note, is_new=True))
    return workspace.writer.change(key, lambda _: note, "learn", origin=origin)


def reinforce(
    workspace: Workspace, key: Key, observation: Observation, sources: Sequence[str]
) -> Written:
    """Adds the sources to a note that already says it. A lesson may also gain a remedy."""
    is_automatic = workspace.settings.text("learn.extracted") == "automatic"

    def edit(old: Note | None) -> Note:
        note = old or workspace.files.require(key).note
        is_news = observation.source not in note.items("sources")
        if is_news and observation.kind == "lesson" and note.text("origin") == "extracted":
            may_add = is_automatic and key.scope == "project"
            note = lessons.merged(note, observation, with_remedy=may_add)
        return reduce(Note.with_source, sources, note)

    return workspace.writer.change(key, edit, "learn")


def _topic(observation: Observation) -> str:
    topic = slug(observation.topic, 30)
    try:
        Key("", topic).check_portable()
    except BadKey:
        return ""
    return "" if f"{topic}/" in keys.RESERVED else topic
