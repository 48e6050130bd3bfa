"""Wipes a note's text from everywhere that rememo has copied it, and says where else it may be."""

import json
from pathlib import Path

from rememo import disk, refresh
from rememo.git import find_checkout
from rememo.index import catalog
from rememo.keys import CHECKPOINTS, INDEX_NAME, Key
from rememo.note import Note
from rememo.notes.finishing import update_overviews
from rememo.notes.scrubbing import Scrubber
from rememo.state import audit, drafts, failures
from rememo.store.remotes import HISTORY
from rememo.text import decode
from rememo.workspace import Workspace

# Every column of the state that can hold someone's words.
_TEXT_COLUMNS = {
    "entries": ("text",),
    "audit": ("key", "detail", "text"),
    "mail": ("label", "text"),
    "agents": ("name", "title"),
    "agent_lines": ("text",),
    "jobs": ("error",),
    "inbox": ("text", "topic", "replaces", "situation", "task"),
}
_JSON_COLUMNS = {"conversations": ("evidence", "position"), "marks": ("value",)}


class Purge:
    """Made before the note is removed, while its text can still be read."""

    def __init__(self, workspace: Workspace, key: Key) -> None:
        self._workspace, self._key = workspace, key
        current = workspace.files.load(key)
        self._id = current.note.text("id") if current else ""
        notes = [Note.parse(old.content) for old in workspace.journal.old_versions(key, self._id)]
        notes += [current.note] if current else []
        if not notes:
            raise workspace.files.not_found(key)
        texts = [
            text for note in notes for text in (note.name, note.text("description"), note.body)
        ]
        self._scrubber = Scrubber(texts, key.path, self._is_peculiar)
        self._was_said = False

    def run(self) -> list[str]:
        workspace = self._workspace
        workspace.state.run("PRAGMA secure_delete = ON")
        with workspace.state.transaction():
            self._wipe_state()
            audit.record(workspace.state, workspace.project.id, workspace.actor, "purge")
        warnings = self._wipe_files()
        workspace.index.db.close()
        try:  # Whole files, since FTS5 keeps the stems of deleted text.
            for path in filter(Path.is_file, workspace.home.cache.iterdir()):
                path.unlink(missing_ok=True)
        except PermissionError:
            warnings.append(
                f"Close other agents, then delete {workspace.home.cache}: it is in use."
            )
        workspace.state.run("VACUUM")
        if workspace.state.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            warnings.append("A running process holds the text in state.db-wal until it exits.")
        return [*warnings, *update_overviews(workspace, refresh.notes(workspace))]

    def copies_elsewhere(self) -> list[str]:
        root = next(root for root in self._workspace.roots if root.scope == self._key.scope)
        warnings = []
        # A personal note may be quoted in the project's checkpoints, and those are synced too.
        for folder in dict.fromkeys([root.folder, self._workspace.folder]):
            if (folder / HISTORY).is_dir():
                warnings.append(
                    f"The git history in {folder / HISTORY}, its remote and other machines may "
                    "still hold the text. docs/sharing.md says how to start that history afresh."
                )
        if checkout := find_checkout(root.folder):
            warnings.append(
                f"The git history in {checkout.worktree}, and its remotes, may still hold the text."
            )
        for kept in self._workspace.home.state.glob("*.damaged-*"):
            warnings.append(f"{kept} may still hold the text. Delete it.")
        if self._was_said:
            warnings.append("The agent host's own transcripts may still hold the text.")
        return warnings

    def _is_peculiar(self, word: str) -> bool:
        """Used by no other note or commit, and by hardly any conversation."""
        index = self._workspace.index
        docs = index.docs(doc for doc, _ in index.text.best([word], 100)).values()
        others = {(doc.kind, doc.key) for doc in docs if doc.key != str(self._key)}
        others = {(kind, key) for kind, key in others if f":{CHECKPOINTS}" not in key}
        return len(others) <= 3 and all(kind == "message" for kind, _ in others)

    def _wipe_state(self) -> None:
        state, owner = self._workspace.state, self._workspace.journal.owner(self._key)
        state.run(
            "DELETE FROM versions WHERE (owner = ?1 AND key = ?2) OR (note_id = ?3 AND ?3 != '')",
            [owner, str(self._key), self._id],
        )
        self._was_said = bool(
            state.run("DELETE FROM sent WHERE instr(item, ?)", [f"{self._key} "]).rowcount
        )
        for table, columns in (_TEXT_COLUMNS | _JSON_COLUMNS).items():
            for column in columns:
                for row, old in state.rows(f"SELECT rowid, {column} FROM {table}"):
                    value = json.loads(old) if table in _JSON_COLUMNS else old
                    if (new := self._scrubber.json(value)) != value:
                        new = json.dumps(new) if table in _JSON_COLUMNS else new
                        state.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", [new, row])
                        self._was_said |= table == "entries"
        query = "SELECT id, content FROM versions WHERE instr(key, ?)"
        for row, content in state.rows(query, [f":{CHECKPOINTS}"]):
            if self._scrubber.finds(decode(content)):
                state.run("DELETE FROM versions WHERE id = ?", [row])

    def _wipe_files(self) -> list[str]:
        """Generated files are scrubbed. Other notes are someone's own, so they are only named."""
        home = self._workspace.home
        for path in drafts.kept(home, self._key):
            disk.delete(path)
        for path in [
            *drafts.kept(home),
            *home.projects.glob(f"*/{CHECKPOINTS}*.md"),
            *home.path.rglob(f"*{disk.TEMPORARY_SUFFIX}"),
        ]:
            self._wipe_file(path)
        for path in [*home.projects.glob("*/lessons/*.md"), *home.personal.glob("lessons/*.md")]:
            self._wipe_task(path)
        for path in (failures.path(home), self._overview()):
            if path.is_file() and self._scrubber.finds(decode(path.read_bytes())):
                disk.delete(path)
        name = self._key.name
        query = "SELECT DISTINCT key, title || ' ' || text FROM docs WHERE kind = 'note'"
        holders = {
            key for key, text in self._workspace.index.db.run(query) if self._scrubber.finds(text)
        }
        holders |= {
            n.key for n in catalog.select(self._workspace.index, "instr(fields, ?)", [name])
        }
        holders = {key for key in holders if f":{CHECKPOINTS}" not in key}
        return [f"{key} also mentions it, and was left as it is." for key in sorted(holders)]

    def _wipe_file(self, path: Path) -> None:
        note = Note.parse(path.read_bytes())
        if not self._scrubber.finds(note.header + note.body):
            return
        if path.suffix != ".md":
            disk.delete(path)
            return
        fields = {name: self._scrubber.json(value) for name, value in note.fields.items()}
        changed = {name: value for name, value in fields.items() if value != note.fields[name]}
        disk.save(
            path, note.with_fields(changed).with_body(self._scrubber.text(note.body)).to_bytes()
        )

    def _wipe_task(self, path: Path) -> None:
        """A lesson quotes the request that it was learned during."""
        note = Note.parse(path.read_bytes())
        if self._scrubber.finds(task := note.text("task")):
            disk.save(path, note.with_fields({"task": self._scrubber.text(task)}).to_bytes())

    def _overview(self) -> Path:
        workspace = self._workspace
        folder = workspace.home.personal if self._key.scope == "personal" else workspace.folder
        return folder / f"{INDEX_NAME}.md"
