"""Saves or forgets a note, and tells what else that did: to links, to other notes, to the pin."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import some_of
from rememo.records import Forgotten, Saved
from rememo.store.files import slots, superseding, tombstones
from rememo.store.files.writer import Rewrite, Written
from rememo.store.index import catalog, links, successions
from rememo.store.index.documents import Index
from rememo.store.recovery import warning_on_failure
from rememo.store.similar import messages_saying
from rememo.store.workspace import Workspace


def save(
    workspace: Workspace,
    key: Key,
    edit: Rewrite,
    action: str,
    *,
    if_version: str | None = None,
    retiring: Collection[str] = (),
) -> Saved:
    """Change a note, and warn of moved links, of notes retired or brought back, and of a lost pin.

    `retiring` are the notes that the writer asked to supersede, and needs no warning of.
    """
    index, old = workspace.index, workspace.files.usable(str(key))
    keeps_names = old and action in ("append", "replace")  # and so the links to it
    linking = links.reaching(index, str(key)) if old and not keeps_names else []
    written = workspace.writer.change(key, edit, action, if_version=if_version)
    warnings = list(written.warnings)
    with warning_on_failure(workspace, warnings, "Other notes were not checked"):
        warnings += () if keeps_names else _describe_moved_links(index, str(written.key), linking)
        warnings += _describe_successions(index, old and old.note, written, retiring)
        if old or action == "restore":
            warnings += filter(None, [superseding.why_lapsed(index, written.key)])
    if old and slots.is_pinned(key, old.note) and not slots.is_pinned(key, written.note):
        warnings.append("This note is no longer pinned.")
    return report(workspace, written._replace(warnings=tuple(warnings)))


def report(workspace: Workspace, written: Written) -> Saved:
    """The record of a write, for whoever asked for it."""
    return Saved(
        str(written.key),
        written.version,
        str(written.path),
        redacted=written.redacted,
        warnings=(*written.warnings, *_warn_of_shadowing(workspace, written)),
        changed=written.changed,
    )


def forget(workspace: Workspace, key: Key, if_version: str | None = None) -> Forgotten:
    """Like `remove`, and also warn of the links that led to the note."""
    linking = links.reaching(workspace.index, str(key))
    forgotten = remove(workspace, key, if_version)
    warnings = list(forgotten.warnings)
    with warning_on_failure(workspace, warnings, "Links to it were not checked"):
        warnings += _describe_moved_links(workspace.index, forgotten.key, linking)
    return replace(forgotten, warnings=tuple(warnings))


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


def _describe_successions(
    index: Index, old: Note | None, written: Written, retiring: Collection[str]
) -> Iterator[str]:
    key = written.key
    before, after = (successions.predecessors(index, key, note) for note in (old, written.note))
    for name in sorted(after - before):
        later = sorted(successions.successors(index, name))
        if name not in retiring and later == [str(key)]:
            yield f"{name} is now retired, since this note supersedes it."
        for other in later:  # A second successor is no error, since a note may be split in two.
            if (rival := successions.current(index, other)) and str(key) not in (other, rival.key):
                yield f"{name} was already superseded by {rival.key}, which is still current."
    for name in sorted(before - after):
        if not catalog.is_retired(index, name):
            yield f"{name} is current again, since this note no longer supersedes it."


def _describe_moved_links(index: Index, key: str, before: list[links.Resolved]) -> Iterator[str]:
    """A warning for each link that the note has lost, or has taken from another."""
    after, others = set(links.reaching(index, key)), links.Resolver(index, but=key)
    sources: dict[str, set[str]] = {}
    for link in after.symmetric_difference(before):
        if link.relation == "supersedes":
            continue
        was = others.key_of(link.target, link.source)
        if link not in after:
            what = "no longer leads to this note"
        elif was not in ("", key) and not catalog.is_retired(index, was):
            what = f"now leads to this note and not to {was}"
        else:
            continue
        sources.setdefault(f"`[[{link.target}]]` {what}", set()).add(link.source)
    for what, keys in sorted(sources.items()):
        yield f"{what}, in {some_of(sorted(keys))}."


def _warn_of_shadowing(workspace: Workspace, written: Written) -> list[str]:
    if not written.key.is_slot or not slots.shadows(written.key, written.note):
        return []
    personal = workspace.files.usable(f"personal:{written.key.path}")
    if personal and personal.note.body:
        return [f"In this project, {written.key} takes the place of {personal.key}."]
    return []
