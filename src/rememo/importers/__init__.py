"""Brings in what other tools remember. A new importer is a module in `kinds`, named here."""

import os
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from rememo.errors import BadInput, BrokenFile, NotFound, Proposed, ReadOnly, RememoError
from rememo.importers import conversation_intake, helpers, launches, past_sessions
from rememo.importers.base import Chat, Destination, Importer, Item, Problems, SourceNote, Tally
from rememo.importers.kinds import addons
from rememo.importers.note_intake import NoteIntake
from rememo.records import Imported, ImportSource, ImportSources
from rememo.store import meaning
from rememo.store.index import messages
from rememo.store.index.sweep import Progress
from rememo.store.workspace import Workspace

_KINDS = (
    *("transcripts", "chat", "markdown", "rules", "claude-code", "basic-memory"),
    *("mcp-memory", "claude-mem", "mem0", "codex", "letta", "cline"),
)


def available(workspace: Workspace) -> dict[str, Importer]:
    """The importers by kind."""
    modules = {kind: f"{__name__}.kinds.{kind.replace('-', '_')}" for kind in _KINDS}
    own = {kind: import_module(module).IMPORTER for kind, module in modules.items()}
    return own | addons.importers(workspace)


def run_import(
    workspace: Workspace,
    kind: str,
    path: Path | None,
    dry_run: bool,
    progress: Progress | None,
    from_project: str | None,
) -> Imported:
    importers = available(workspace)
    if not (importer := importers.get(kind) or importers.get(kind.lower())):
        raise BadInput(f"Unknown kind {kind!r}. Use one of: {', '.join(importers)}.")
    into = destination_of(workspace)._replace(from_project=from_project, has_path=bool(path))
    source = _source_of(kind, importer, path, into)
    tally = Tally()
    items = list(importer.read(source, into, tally.problems))
    if not items and not tally.problems.failed:
        tally.problems.warn(source, f"nothing to import. Expected {importer.expects}")
    store(workspace, items, tally, dry_run, progress)
    result = tally.result(dry_run, workspace.redact)
    if result.failed and not (result.imported or result.skipped):
        more = f" ({result.failed:,} records failed.)" if result.failed > 1 else ""
        raise BadInput(f"Nothing was imported as {kind}. {' '.join(result.warnings[:5])}{more}")
    return result


def find_sources(workspace: Workspace) -> ImportSources:
    into = destination_of(workspace)
    sources, warnings = [], []
    for kind, importer in available(workspace).items():
        try:
            for path in _default_sources(importer, into):
                count = sum(1 for _ in importer.read(path, into, Problems()))
                sources += [ImportSource(kind, str(path), count)] if count else []
        except (RememoError, OSError) as error:
            warnings.append(f"{kind}: {error}")
    return ImportSources(tuple(sources), tuple(warnings))


def destination_of(workspace: Workspace) -> Destination:
    linked = launches.worktrees(workspace.worktree) if workspace.checkout else []
    folders = [workspace.repository, workspace.worktree, workspace.directory, *linked]
    return Destination(
        workspace.name, workspace.repository, workspace.worktree, (*dict.fromkeys(folders),)
    )


def _default_sources(importer: Importer, into: Destination) -> list[Path]:
    return list(dict.fromkeys(p.resolve() for p in importer.find(into) if os.path.exists(p)))


def _source_of(kind: str, importer: Importer, path: Path | None, into: Destination) -> Path:
    if path:
        if not os.path.exists(source := Path(os.path.expanduser(path))):
            if kind.lower() == "transcripts":  # Sessions outlast the folder that they ran in.
                return source.resolve()
            raise NotFound(f"There is nothing at {source}. For {kind}, give {importer.expects}.")
        # A pipe, such as /dev/stdin, has no real path.
        return source.resolve() if source.is_file() or source.is_dir() else source
    if len(found := _default_sources(importer, into)) == 1:
        return found[0]
    if not found:
        raise NotFound(f"Found nothing for {kind}. Give the path of {importer.expects}.")
    raise BadInput(f"There are several for {kind}. Give one of: {', '.join(map(str, found))}.")


def store(
    workspace: Workspace,
    items: Sequence[Item],
    tally: Tally,
    dry_run: bool,
    progress: Progress | None,
) -> int:
    """Store the items, and return how many of them were new or updated."""
    before = tally.imported
    records = [item for item in items if isinstance(item, SourceNote)]
    if len(records) < len(items) and not workspace.settings.flag("conversations.enabled"):
        raise BadInput(
            "Conversations are not kept here, so none can be imported. "
            "Run `rememo config set conversations.enabled true`."
        )
    notes = NoteIntake(workspace, records, tally, dry_run)
    left = dict(enumerate(items))
    for number in () if dry_run else helpers.take(workspace, items, tally):
        del left[number]
        if progress:
            progress(len(items) - len(left), len(items))
    for done, item in enumerate(left.values(), len(items) - len(left) + 1):
        try:
            if isinstance(item, SourceNote):
                outcome = notes.take(item)
            elif isinstance(item, Chat):
                outcome = conversation_intake.take(workspace, item, tally, dry_run)
            else:
                outcome = past_sessions.take(workspace, item, tally, dry_run)
            tally.outcomes[outcome] += 1
        except Proposed as waiting:
            tally.problems.warn(item.where, str(waiting))
        except (BadInput, BrokenFile, NotFound, ReadOnly, PermissionError) as error:
            tally.problems.fail(item.where, str(error))  # A full disk stops the import instead.
        if progress:
            progress(done, len(items))
    if not dry_run and tally.imported > before:
        # Messages are indexed now, since a hook indexes only a few at a time.
        messages.catch_up(workspace.index, workspace.state, workspace.project.id)
        meaning.request_vectors(workspace)
    return tally.imported - before
