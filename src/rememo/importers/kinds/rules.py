"""A repository's rule files for Cursor, Claude Code and Copilot, each with its globs."""

from collections.abc import Iterator
from pathlib import Path

from rememo.core.git import git
from rememo.importers import folders
from rememo.importers.base import Destination, Importer, Problems, SourceNote

_TOPIC = "rules"
_FOLDERS = (".cursor/rules", ".claude/rules", ".github/instructions")


def read(source: Path, into: Destination, problems: Problems) -> Iterator[SourceNote]:
    for folder in _rule_folders(source) or ([] if source == into.worktree else [source]):
        package = _package_of(folder, into.worktree)
        for rule in folders.records(folder, _TOPIC, problems):
            yield _within(package, rule) if package else rule


def _rule_folders(root: Path) -> list[Path]:
    """The rule folders at the top, and those in packages below it that git does not ignore."""
    if not root.is_dir():
        return []
    patterns = [f":(glob)**/{name}/**" for name in _FOLDERS]
    listed = git(root, "ls-files", "-z", "-co", "--exclude-standard", "--", *patterns) or ""
    found = {root / name for name in _FOLDERS}
    for file, name in ((file, name) for file in listed.split("\0") for name in _FOLDERS):
        package, is_inside, _ = file.partition(f"/{name}/")
        found |= {root / package / name} if is_inside else set()
    # A link in a cloned repository could point at any folder on this machine.
    return sorted(folder for folder in found if folder.is_dir() and folder.resolve() == folder)


def _package_of(folder: Path, worktree: Path) -> str:
    """The part of the repository that a nested rule folder governs; empty for the whole."""
    is_nested = folder.match("*/rules") and worktree in folder.parent.parent.parents
    return folder.parent.parent.relative_to(worktree).as_posix() if is_nested else ""


def _within(package: str, rule: SourceNote) -> SourceNote:
    """The rule with its globs and its key confined to the package."""
    paths = [
        glob if glob.startswith(f"{package}/") else f"{package}/{'**/' * ('/' not in glob)}{glob}"
        for glob in rule.note.paths or ["*"]
    ]
    folders = (_TOPIC, *package.split("/"), *rule.folders[1:])
    return rule._replace(note=rule.note.with_fields({"paths": paths}), folders=folders)


def find(into: Destination) -> list[Path]:
    return [into.worktree] if _rule_folders(into.worktree) else []


IMPORTER = Importer(read, f"a repository with {' or '.join(_FOLDERS)}, or such a folder", find)
