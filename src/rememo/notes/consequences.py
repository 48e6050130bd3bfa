"""Makes a change to a note, and tells what else it did: to links, to other notes, to the pin."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import TypeVar

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import some_of
from rememo.records import Forgotten, Saved
from rememo.store.aftermath import after_saving
from rememo.store.files import slots
from rememo.store.index import catalog, links, successions
from rememo.store.index.documents import Index
from rememo.store.workspace import Workspace

_Result = TypeVar("_Result", Saved, Forgotten)
_MOST_NAMED = 5  # notes, in one warning


def on_links(workspace: Workspace, key: Key | None, change: Callable[[], _Result]) -> _Result:
    """Warn of each link that the note has lost, or has taken from a current note.

    A note that is still to be made has no `key`.
    """
    before = set(links.reaching(workspace.index, str(key))) if key else set()
    result: _Result = change()
    warnings: list[str] = list(result.warnings)
    with after_saving(workspace, warnings, "Links to it were not checked"):
        warnings += _moved_links(workspace.index, result.key, before)
    return replace(result, warnings=tuple(warnings))


def of_rewriting(
    workspace: Workspace, key: Key, change: Callable[[], Saved], retiring: Collection[str] = ()
) -> Saved:
    """Warn of links, of notes that the new text retires or brings back, and of a lost pin.

    `retiring` are the notes that the writer asked to supersede, and needs no warning of.
    """
    old = _note(workspace, key)
    saved = on_links(workspace, key, change)
    warnings = list(saved.warnings)
    with after_saving(workspace, warnings, "What it supersedes was not checked"):
        new, index = _note(workspace, key), workspace.index
        before, after = (successions.predecessors(index, key, note) for note in (old, new))
        warnings += [
            f"{other} is now retired, since this note supersedes it."
            for other in sorted(after - before)
            if other not in retiring and catalog.is_retired(index, other)
        ]
        warnings += [
            f"{other} is current again, since this note no longer supersedes it."
            for other in sorted(before - after)
            if not catalog.is_retired(index, other)
        ]
        if old and new and slots.is_pinned(key, old) and not slots.is_pinned(key, new):
            warnings.append("This note is no longer pinned.")
    return replace(saved, warnings=tuple(warnings))


def _note(workspace: Workspace, key: Key) -> Note | None:
    stored = workspace.files.usable(str(key))
    return stored.note if stored else None


def _moved_links(index: Index, key: str, before: set[links.Resolved]) -> Iterator[str]:
    after, others = set(links.reaching(index, key)), links.Resolver(index, but=key)
    sources: dict[str, set[str]] = {}
    for link in before ^ after:
        if link.relation == "supersedes":
            continue
        if link in before:
            what = "no longer leads to this note"
        elif (was := others.key_of(link.target, link.source)) and not catalog.is_retired(
            index, was
        ):
            what = f"now leads to this note and not to {was}"
        else:
            continue
        sources.setdefault(f"`[[{link.target}]]` {what}", set()).add(link.source)
    for what, keys in sorted(sources.items()):
        yield f"{what}, in {some_of(sorted(keys), _MOST_NAMED)}."
