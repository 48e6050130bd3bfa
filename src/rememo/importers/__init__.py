"""Brings in what other tools remember. A new importer is a module in `kinds` and a line here."""

from importlib import import_module
from pathlib import Path

from rememo.errors import BadInput, RememoError, TooLarge
from rememo.importers import added, run
from rememo.importers.base import Importer, Problem
from rememo.records import Imported, ImportSource, ImportSources
from rememo.store.index.sweep import Progress
from rememo.store.workspace import Workspace

_MODULES = {
    "transcripts": "transcripts",
    "chat": "chat",
    "markdown": "markdown",
    "rules": "rules",
    "claude-code": "claude_code",
    "basic-memory": "basic_memory",
    "mcp-memory": "mcp_memory",
    "claude-mem": "claude_mem",
    "mem0": "mem0",
    "codex": "codex",
    "letta": "letta",
    "cline": "cline",
}


def available(workspace: Workspace) -> dict[str, Importer]:
    """The importers by kind. An add-on's wins, as it may have had the name before rememo did."""
    own = {kind: import_module(f"{__name__}.kinds.{m}").IMPORTER for kind, m in _MODULES.items()}
    return own | added.importers(workspace)  # An add-on may have had a name before rememo did.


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
    place = run.place_of(workspace)._replace(from_project=from_project, has_path=bool(path))
    source = run.source_of(kind, importer, path, place)
    try:
        items = list(importer.read(source, place))
    except MemoryError:
        raise TooLarge(
            f"{source} does not fit in memory. Split it. Nothing was imported."
        ) from None
    if all(isinstance(item, Problem) and not item.is_loss for item in items):
        reason = f"nothing to import. Expected {importer.expects}"
        items.append(Problem(str(source), reason, is_loss=False))
    result = run.store(workspace, items, dry_run, progress)
    if result.failed and not (result.imported or result.skipped):
        more = f" ({result.failed:,} records failed.)" if result.failed > 1 else ""
        raise BadInput(f"Nothing was imported as {kind}. {' '.join(result.warnings[:5])}{more}")
    return result


def find_sources(workspace: Workspace) -> ImportSources:
    place = run.place_of(workspace)
    sources, warnings = [], []
    for kind, importer in available(workspace).items():
        try:
            for path in run.found_by(importer, place):
                count = sum(not isinstance(item, Problem) for item in importer.read(path, place))
                sources += [ImportSource(kind, str(path), count)] if count else []
        except (RememoError, OSError) as error:
            warnings.append(f"{kind}: {error}")
    return ImportSources(tuple(sources), tuple(warnings))
