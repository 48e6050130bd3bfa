"""The notes under one topic, which is all of the memory that an adapter can reach."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from rememo.api.memory import Memory
from rememo.api.operations import READ, change, run
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.recall import results
from rememo.records import Saved
from rememo.store import consequences
from rememo.store.files import validate
from rememo.store.files.reader import Stored
from rememo.store.index import catalog
from rememo.store.workspace import Workspace

_Result = TypeVar("_Result")
_RANKED = 1000  # hits to look at, since the search covers more than the topic


class Shelf:
    """The topic's notes, for the length of one call. Paths are relative to the topic."""

    def __init__(self, workspace: Workspace, topic: Key) -> None:
        self._workspace, self._topic = workspace, topic
        self.redaction, self.redact = workspace.redaction, workspace.redact

    def key(self, path: str) -> Key:
        return Key.parse(f"{self._topic}/{path}")

    def load(self, path: str) -> Stored | None:
        return self._workspace.files.load(self.key(path))

    def under(self, folder: str) -> dict[str, Stored]:
        """The notes in a folder, at any depth, by path."""
        top = f"{self._topic}/"
        listed = catalog.under(self._workspace.index, f"{top}{folder}/" if folder else top)
        paths = [note.key.removeprefix(top) for note in listed if not note.problem]
        return {path: stored for path in paths if (stored := self.load(path))}

    def scores(self, query: str) -> dict[str, float]:
        """How well notes match a search, by full key."""
        hits = results.hits(self._workspace, query, _RANKED).hits
        return {hit.key: hit.score for hit in reversed(hits)}

    def save(self, path: str, note: Note, action: str) -> Saved:
        return consequences.save(self._workspace, self.key(path), lambda _: note, action)

    def forget(self, path: str) -> None:
        consequences.forget(self._workspace, self.key(path))

    def move(self, moves: Mapping[str, str]) -> None:
        """Give notes new paths. Each keeps its id, and so its history."""
        workspace = self._workspace
        for source, target in moves.items():  # Checked first, so that a refusal moves nothing.
            workspace.writer.check_movable(self.key(source))
            validate.check_key(self.key(target), self.redaction)
        for source, target in moves.items():
            self.save(target, workspace.files.require(self.key(source)).note, "rename")
            workspace.writer.remove(self.key(source), "rename")


class Topic:
    """Runs an adapter's work on the `Shelf` of one topic."""

    def __init__(self, memory: Memory, topic: str, scope: str) -> None:
        self._memory = memory
        self._key = Key.parse(f"{scope}:{topic.strip('/')}")
        self._key.check_portable()

    def read(self, work: Callable[[Shelf], _Result]) -> _Result:
        return run(self._memory, READ, lambda w: work(Shelf(w, self._key)))

    def change(
        self, action: str, work: Callable[[Shelf], _Result], *, searches: bool = False
    ) -> _Result:
        """Run work under the write lock, and with only the rights of an agent."""

        def locked(workspace: Workspace) -> _Result:
            with workspace.as_agent(), workspace.locked():
                return work(Shelf(workspace, self._key))

        return run(self._memory, change(action, searches=searches), locked)
