"""Claude Code's auto memory."""

from collections.abc import Iterable
from pathlib import Path

from rememo import hosts
from rememo.importers import folders
from rememo.importers.base import Destination, Importer, Item, Problems


def read(source: Path, into: Destination, problems: Problems) -> Iterable[Item]:
    is_project_folder = (source / "memory").is_dir() and not any(source.glob("*.md"))
    folder = source / "memory" if is_project_folder else source
    return folders.records_with_index(folder, "claude-code", problems)


def find(into: Destination) -> Iterable[Path]:
    return filter(None, [hosts.get("claude-code").memory_folder(into.repository, into.worktree)])


IMPORTER = Importer(read, "the project's memory folder, under ~/.claude/projects", find)
