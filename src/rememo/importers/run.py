"""Runs an importer: finds its source, reads it, and hands each item to its intake."""

import os
from pathlib import Path

from rememo.core.git import git
from rememo.errors import BadInput, BrokenFile, NotFound, Proposed, ReadOnly
from rememo.importers.base import Chat, Importer, Item, Place, Problem, Record, Transcript
from rememo.importers.conversation_intake import ConversationIntake
from rememo.importers.note_intake import NoteIntake
from rememo.importers.tally import Tally
from rememo.records import Imported
from rememo.store.index import messages
from rememo.store.index.sweep import Progress
from rememo.store.workspace import Workspace


def place_of(workspace: Workspace) -> Place:
    listed = workspace.checkout and git(workspace.worktree, "worktree", "list", "--porcelain")
    lines = (listed or "").split("\n")
    linked = [Path(line.partition(" ")[2]) for line in lines if line.startswith("worktree ")]
    folders = [workspace.repository, workspace.worktree, workspace.directory, *linked]
    return Place(
        workspace.name, workspace.repository, workspace.worktree, (*dict.fromkeys(folders),)
    )


def found_by(importer: Importer, place: Place) -> list[Path]:
    return list(dict.fromkeys(p.resolve() for p in importer.find(place) if os.path.exists(p)))


def source_of(kind: str, importer: Importer, path: Path | None, place: Place) -> Path:
    if path:
        if not os.path.exists(source := Path(os.path.expanduser(path))):
            raise NotFound(f"There is nothing at {source}. For {kind}, give {importer.expects}.")
        # A pipe, such as /dev/stdin, has no real path.
        return source.resolve() if source.is_file() or source.is_dir() else source
    if len(found := found_by(importer, place)) == 1:
        return found[0]
    if not found:
        raise NotFound(f"Found nothing for {kind}. Give the path of {importer.expects}.")
    raise BadInput(f"There are several for {kind}. Give one of: {', '.join(map(str, found))}.")


def store(
    workspace: Workspace, items: list[Item], dry_run: bool, progress: Progress | None
) -> Imported:
    tally = Tally(workspace.redact)
    records = [item for item in items if isinstance(item, Record)]
    notes = NoteIntake(workspace, records, tally, dry_run)
    conversations = ConversationIntake(workspace, tally, dry_run)
    if any(isinstance(item, Chat | Transcript) for item in items):
        conversations.check_possible()
    for done, item in enumerate(items, 1):
        try:
            if isinstance(item, Problem):
                tally.report(item)
            else:
                outcome = notes.take(item) if isinstance(item, Record) else conversations.take(item)
                tally.outcomes[outcome] += 1
        except Proposed as waiting:
            tally.report(Problem(item.where, str(waiting), is_loss=False))
        except (BadInput, BrokenFile, NotFound, ReadOnly, PermissionError) as error:
            tally.report(Problem(item.where, str(error)))  # A full disk stops the import instead.
        if progress:
            progress(done, len(items))
    if not dry_run and (tally.outcomes["new"] or tally.outcomes["updated"]):
        # Messages are indexed now, since a hook indexes only a few at a time.
        messages.catch_up(workspace.index, workspace.state, workspace.project.id)
    return tally.result(dry_run)
