"""Makes a change to a note, and tells what else it did: to links, to other notes, to the pin."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import some_of
from rememo.records import Forgotten, Saved
from rememo.store.files import slots, tombstones
from rememo.store.files.writer import Written
from rememo.store.index import catalog, links, successions
from rememo.store.index.documents import Index
from rememo.store.recovery import warning_on_failure
from rememo.store.similar import messages_saying
from rememo.store.workspace import Workspace

_Result = TypeVar("_Result", Saved, Forgotten)
_MOST_NAMED = 5  # notes, in one warning


def forget(workspace: Workspace, key: Key, if_version: str | None = None) -> Forgotten:
    """Like `remove`, and also warn of the links that led to the note."""
    return warn_of_links(workspace, key, lambda: remove(workspace, key, if_version))


def remove(workspace: Workspace, key: Key, if_version: str | None = None) -> Forgotten:
    """Remove a note, and warn of each note that is current again.

    Its old versions stay, and a tombstone keeps it from being learned again.
    """
    with workspace.locked():
        key, note, *_ = workspace.writer.remove(key, "forget", if_version=if_version)
        sources = [*note.items("sources"), *messages_saying(workspace, note.body)]
        # The team's folder holds only notes, so its tombstones stay with the project.
        tombstones.leave(workspace.folder_of(key.scope), note.text("id"), note.body, sources)
    warnings: list[str] = []
    with warning_on_failure(workspace, warnings, "What it superseded was not checked"):
        warnings += [
            f"{older} is current again, since {key} superseded it."
            for older in sorted(successions.predecessors(workspace.index, key, note))
            if not catalog.is_retired(workspace.index, older)
        ]
    return Forgotten(str(key), warnings=tuple(warnings))


def warn_of_links(workspace: Workspace, key: Key | None, change: Callable[[], _Result]) -> _Result:
    """Make the change, and warn of each link that the note has lost or taken from another.

    A note that is still to be made has no `key`.
    """
    before = set(links.reaching(workspace.index, str(key))) if key else set()
    result: _Result = change()
    warnings: list[str] = list(result.warnings)
    with warning_on_failure(workspace, warnings, "Links to it were not checked"):
        warnings += _describe_moved_links(workspace.index, result.key, before)
    return replace(result, warnings=tuple(warnings))


def warn_of_rewriting(
    workspace: Workspace,
    key: Key,
    change: Callable[[], Saved],
    retiring: Collection[str] = (),
    *,
    is_of_body: bool = False,
) -> Saved:
    """Make the change, and warn of links, of notes retired or brought back, and of a lost pin.

    `retiring` are the notes that the writer asked to supersede, and needs no warning of. A change
    that `is_of_body` alone leaves the note its names, and so the links to it.
    """
    old = _note(workspace, key)
    saved = change() if old and is_of_body else warn_of_links(workspace, key, change)
    warnings = list(saved.warnings)
    with warning_on_failure(workspace, warnings, "What it supersedes was not checked"):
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


def _describe_moved_links(index: Index, key: str, before: set[links.Resolved]) -> Iterator[str]:
    after, others = set(links.reaching(index, key)), links.Resolver(index, but=key)
    sources: dict[str, set[str]] = {}
    for link in before ^ after:
        if link.relation == "supersedes":
            continue
        was = others.key_of(link.target, link.source)
        if link in before:
            what = "no longer leads to this note"
        elif was and not catalog.is_retired(index, was):
            what = f"now leads to this note and not to {was}"
        else:
            continue
        sources.setdefault(f"`[[{link.target}]]` {what}", set()).add(link.source)
    for what, keys in sorted(sources.items()):
        yield f"{what}, in {some_of(sorted(keys), _MOST_NAMED)}."


def finish(
    workspace: Workspace, written: Written, *, repeat: bool = False, may_replace: Sequence[str] = ()
) -> "Saved":
    """The record of a change, with warnings about what it means."""
    from rememo.records import Saved

    warnings = [*written.warnings, *_warn_of_shadowing(workspace, written)]
    return Saved(
        str(written.key),
        written.version,
        str(written.path),
        repeat,
        written.redacted,
        tuple(may_replace),
        tuple(warnings),
        written.changed,
    )


def _warn_of_shadowing(workspace: Workspace, written: Written) -> list[str]:
    if not written.key.is_slot or not slots.shadows(written.key, written.note):
        return []
    personal = workspace.files.usable(f"personal:{written.key.path}")
    if personal and personal.note.body:
        return [f"In this project, {written.key} takes the place of {personal.key}."]
    return []
