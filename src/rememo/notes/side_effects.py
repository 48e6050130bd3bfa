"""Makes a change to a note, and tells what else it did: to links, to other notes, to the pin."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import some_of
from rememo.records import Forgotten, Saved
from rememo.store.files import slots
from rememo.store.index import catalog, links, successions
from rememo.store.index.documents import Index
from rememo.store.workspace import Workspace

_Result = TypeVar("_Result", Saved, Forgotten)
_MOST_NAMED = 5  # notes, in one warning


def on_links(workspace: Workspace, change: Callable[[], _Result]) -> _Result:
    """Warn of each link that the changed note has lost, or has taken from a current note."""
    before = links.resolved(workspace.index)
    result: _Result = change()
    moved: list[str] = list(_moved_links(workspace.index, result.key, before))
    return replace(result, warnings=(*result.warnings, *moved))


def of_rewriting(workspace: Workspace, key: Key, change: Callable[[], Saved]) -> Saved:
    """Warn of links, of notes that the new text retires or brings back, and of a changed pin."""
    old = _note(workspace, key)
    saved = on_links(workspace, change)
    new, index = _note(workspace, key), workspace.index
    before, after = successions.predecessors(index, old), successions.predecessors(index, new)
    warnings = [
        f"{other} is now retired, since this note supersedes it."
        for other in sorted(after - before)
        if catalog.is_retired(index, other)
    ]
    warnings += [
        f"{other} is current again, since this note no longer supersedes it."
        for other in sorted(before - after)
        if not catalog.is_retired(index, other)
    ]
    if old and new and slots.is_pinned(key, old) and not slots.is_pinned(key, new):
        warnings.append("This note is no longer pinned.")
    return replace(saved, warnings=(*saved.warnings, *warnings))


def _note(workspace: Workspace, key: Key) -> Note | None:
    stored = workspace.files.usable(str(key))
    return stored.note if stored else None


def _moved_links(index: Index, key: str, before: list[links.Resolved]) -> Iterator[str]:
    reaching = {(link.source, link.target) for link in links.reaching(index, key)}
    sources: dict[str, set[str]] = {}
    for source, relation, target, was in before:
        if relation == "supersedes" or source == key:
            continue
        if (source, target) not in reaching:
            what = "no longer leads to this note" if was == key else ""
        else:
            is_taken = was not in ("", key) and not catalog.is_retired(index, was)
            what = f"now leads to this note and not to {was}" if is_taken else ""
        if what:
            sources.setdefault(f"`[[{target}]]` {what}", set()).add(source)
    for what, keys in sorted(sources.items()):
        yield f"{what}, in {some_of(sorted(keys), _MOST_NAMED)}."
