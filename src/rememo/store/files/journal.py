"""Records what the store does: old versions and the audit."""

import re
from collections.abc import Callable, Mapping

from rememo.core import clock
from rememo.core.config.settings import Settings
from rememo.core.database import Database
from rememo.core.events import Actor
from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.core.text import rewritten
from rememo.store.files.reader import Files, Stored
from rememo.store.index.notes import IndexedFile
from rememo.store.state import audit, versions

# Actions that bring in someone else's text, so that the actor is not its author.
RELAYS = ("sync", "import", "reflect", "adopt")


class Journal:
    def __init__(
        self,
        state: Database,
        files: Files,
        project: str,
        settings: Settings,
        redact: Callable[[str], str],
    ) -> None:
        self.changes = 0  # that have reached the disk
        self.state = state
        self.project = project
        self.redact = redact
        self._files = files
        self._settings = settings

    def keep(self, old: Stored, actor: Actor, action: str) -> None:
        """Store the old version of a note that is about to change, without its secrets."""
        content = rewritten(old.content, self.redact)
        row = versions.OldVersion(old.version, clock.now(), actor.agent, action, content)
        self._keep(old.key, old.note.text("id"), row)

    def keep_current(self, files: Mapping[Key, IndexedFile | None]) -> None:
        """Store what these notes' files now hold. None stands for a file that is gone.

        Whatever else was stored as current becomes an old version, unless it was only renamed.
        """
        wanted = {key: file for key, file in files.items() if _keeps_history(key)}
        if not wanted:
            return
        arrived = {file.version for file in wanted.values() if file}
        with self.state.transaction():
            for key, file in wanted.items():
                place = self.state, self.owner(key), str(key)
                known = versions.current(*place)
                if not file:
                    (versions.drop_current if known in arrived else versions.mark_replaced)(*place)
                elif file.version != known:
                    now, action = clock.now(), versions.CURRENT
                    row = versions.OldVersion(file.version, now, "", action, file.content)
                    self._keep(key, file.note_id, row)

    def notice_deletions(self) -> None:
        """Record the notes that were deleted while the index did not exist."""
        owners = (self.project, "personal")
        known = (key for owner in owners for key in versions.current_keys(self.state, owner))
        gone = (Key.stored(key) for key in known if not self._files.usable(key))
        self.keep_current(dict.fromkeys(gone))

    def _keep(self, key: Key, note_id: str, row: versions.OldVersion) -> None:
        """Store a version. A copied note's is stored with no id, to keep the histories apart."""
        holders = versions.current_with_id(self.state, self.owner(key), note_id)
        if any(other != str(key) and self._has_id(other, note_id) for other in holders):
            note_id = ""
        row = row._replace(content=blocks.without_derived(row.content))
        at_most = self._settings.number("history.versions")
        versions.keep(self.state, self.owner(key), str(key), note_id, row, at_most=at_most)

    def record(
        self, actor: Actor, action: str, key: Key, version: str = "", detail: str = ""
    ) -> None:
        self.changes += 1
        audit.record(
            self.state, self.project, actor, action, key=str(key), version=version, detail=detail
        )

    def old_versions(self, key: Key, note_id: str = "") -> list[versions.OldVersion]:
        """A note's stored versions, newest first. A restored one comes each time it stood."""
        return versions.of(self.state, self._lineage(key, note_id))

    def erase(self, key: Key, note_id: str) -> None:
        versions.erase(self.state, self._lineage(key, note_id))

    def owner(self, key: Key) -> str:
        return "personal" if key.scope == "personal" else self.project

    def _has_id(self, key: str, note_id: str) -> bool:
        stored = self._files.usable(key)
        return stored is not None and stored.note.text("id") == note_id

    def _lineage(self, key: Key, note_id: str) -> versions.Lineage:
        """The note and its former keys, which are found by its id.

        People also choose ids and copy files that have one. So only a random id is followed into
        another scope, and a key whose file still has the id is another note.
        """
        if not note_id and (stored := self._files.usable(str(key))):
            note_id = stored.note.text("id")
        elif not note_id:  # A forgotten note's id is on record.
            note_id = versions.last_id(self.state, self.owner(key), str(key))
        is_random = re.fullmatch(r"[0-9a-f]{12}", note_id)
        owners = (self.project, "personal") if is_random else (self.owner(key),)
        former = [
            (owner, old_key)
            for owner, old_key in versions.places_of(self.state, note_id)
            if owner in owners and not self._has_id(old_key, note_id)
        ]
        return versions.Lineage(self.owner(key), str(key), note_id, former)


def _keeps_history(key: Key) -> bool:
    """False for a host's own memory, and for checkpoints, which only repeat conversations."""
    return not key.is_mounted and not key.is_checkpoint
