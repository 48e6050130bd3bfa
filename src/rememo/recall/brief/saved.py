"""A checkpoint that the index lists. Its file is read on first use, and only once."""

from functools import cached_property

from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.note import Note
from rememo.store.index.catalog import Listed
from rememo.store.workspace import Workspace


class SavedCheckpoint:
    def __init__(self, workspace: Workspace, listed: Listed) -> None:
        self._workspace = workspace
        self.key, self.date, self.fields = listed.key, listed.date, listed.fields
        self.host: str = listed.fields.get("host", "")
        self.session: str = listed.fields.get("session", "")
        self.started: str = listed.fields.get("started", listed.date)
        self.continues: str = listed.fields.get("continues", "")  # an earlier checkpoint's key
        self.is_scripted = bool(listed.fields.get("one_shot"))  # a headless run of one prompt

    @cached_property
    def content(self) -> Checkpoint:
        return Checkpoint.parse(self._note.body)

    @property
    def is_attended_work(self) -> bool:
        """Whether a person drove the session, and it did more than talk."""
        return not self.is_scripted and self.content.has_work

    @property
    def has_current_handoff(self) -> bool:
        """Whether a summarizer's handoff covers the session up to its last entry."""
        fields = self._note.fields
        return bool(self.content.handoff) and (
            fields.get("handoff_entries", -1) == fields.get("entries")
        )

    @cached_property
    def _note(self) -> Note:
        stored = self._workspace.files.usable(self.key)
        return stored.note if stored else Note()
