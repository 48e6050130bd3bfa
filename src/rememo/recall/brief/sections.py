"""The notes that tell a session where things stand, beyond its checkpoint and the pins."""

from collections.abc import Collection, Iterator
from contextlib import closing

from rememo.core import clock
from rememo.core.format.keys import MOUNTED
from rememo.core.period import local_day
from rememo.errors import RememoError
from rememo.sessions import sources
from rememo.store import relatives
from rememo.store.index import catalog, links
from rememo.store.index.catalog import Listed
from rememo.store.index.sweep import Sweep
from rememo.store.state import proposals
from rememo.store.workspace import Workspace

_MOST_SAID_OFTEN = 8  # rules
_FILES_AT_ONCE = 300  # of another project, that a brief may index
_MOST_OPEN, _MOST_LINKED, _MOST_RECENT, _FROM_A_PROJECT = 12, 20, 10, 6  # notes


def open_items(workspace: Workspace) -> list[Listed]:
    return catalog.open_items(workspace.index, _MOST_OPEN)


def linked(workspace: Workspace, checkpoint: str) -> list[Listed]:
    """The current notes that the checkpoint with that key links to."""
    leaving = links.leaving(workspace.index, checkpoint)[:_MOST_LINKED]
    kinds = catalog.SHOWN_BY_DEFAULT - {"slot"}
    found = (catalog.find(workspace.index, link.key, kinds, catalog.CURRENT) for link in leaving)
    return [note for note in found if note and not is_own_memory(workspace, note.key)]


def has_proposed_change(workspace: Workspace, keys: Collection[str]) -> bool:
    """Whether an edit to one of the notes waits for review, and no later edit has overtaken it."""
    waiting = proposals.with_status(workspace.state, workspace.project.id, "waiting")
    notes = ((c, catalog.find(workspace.index, c.key)) for c in waiting if c.key in keys)
    return any(note and note.date <= change.time for change, note in notes)


def said_often(workspace: Workspace) -> list[tuple[str, str]]:
    """A label and the user's latest words, for the waiting rules that they have repeated most."""
    waiting = proposals.with_status(workspace.state, workspace.project.id, "waiting")
    counts = {edit.id: sources.sessions_among(edit.sources) for edit in waiting}
    repeated = (edit for edit in waiting if edit.kind == "rule" and counts[edit.id] > 1)
    found = []
    for edit in sorted(repeated, key=lambda edit: -counts[edit.id])[:_MOST_SAID_OFTEN]:
        said = (s for s in sources.sayings(workspace.state, edit) if s.message.kind == "user")
        if latest := next(said, None):
            found.append(
                (f"{counts[edit.id]} sessions · {local_day(latest.message.time)}", latest.words)
            )
    return found


def last_week(workspace: Workspace) -> list[Listed]:
    """The week's new notes, for a folder outside git, where no commits show what went on."""
    return catalog.recent(workspace.index, clock.days_ago(7), _MOST_RECENT)


def in_other_hosts(workspace: Workspace) -> list[Listed]:
    """Notes in other hosts' own memory, newest first. Their `MEMORY.md`, an index, comes last."""
    folders = [root.prefix for root in workspace.roots if root.mount]
    notes = [
        note
        for folder in folders
        if not is_own_memory(workspace, folder)
        for note in catalog.under(workspace.index, folder)
    ]
    return sorted(notes, key=lambda n: (not n.path.endswith("/MEMORY"), n.date), reverse=True)


def is_own_memory(workspace: Workspace, key: str) -> bool:
    """Whether the key is in the receiving host's own memory, which it has already loaded."""
    return key.startswith(f"project:{MOUNTED}{workspace.actor.agent}/")


def from_sources(workspace: Workspace) -> Iterator[tuple[str, list[Listed] | None]]:
    """Each listed project's tasks and decisions, and the notes of a submodule's parent.

    None for a project that cannot be read.
    """
    if not workspace.personal:
        return  # A view that is served to other people ends at its own project.
    if parent := relatives.parent(workspace):
        yield workspace.registry.name_of(parent), _notes_of(workspace, parent.id, every_kind=True)
    for name in workspace.settings.names("project.sources"):
        yield name, _notes_of(workspace, name, every_kind=False)


def _notes_of(workspace: Workspace, project: str, *, every_kind: bool) -> list[Listed] | None:
    try:
        source = Workspace(
            workspace.home.path,  # No repository's files belong in this view.
            workspace.actor,
            home=workspace.home,
            patience=workspace.patience,
            project=project,
            personal=False,
        )
        with closing(source):
            if source.mode == "off" or source.project.id == workspace.project.id:
                return []
            sweep = Sweep(source.index, source.roots).scan(every_file=True)
            sweep.apply(source.redact, at_most=_FILES_AT_ONCE)
            if every_kind:
                return catalog.most_useful(source.index, "project", _FROM_A_PROJECT)[0]
            return catalog.tasks_and_decisions(source.index, _FROM_A_PROJECT)
    except RememoError:
        return None
