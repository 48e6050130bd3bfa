"""Writes the notes to a folder, and reads such a folder back."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from rememo.core import disk
from rememo.core.format.keys import Key
from rememo.core.format.note import Note, version_of
from rememo.core.text import decode, rewritten
from rememo.errors import BadInput, BrokenFile, RememoError
from rememo.importers import folders
from rememo.importers.base import Problems, SourceNote
from rememo.records import Exported
from rememo.store.index import catalog
from rememo.store.index.sweep import Progress
from rememo.store.workspace import Workspace

MANIFEST = "rememo-export.json"
FORMAT = 1
_SCOPES = ("project", "personal")  # The team's notes are in its repository already.


def export(workspace: Workspace, path: Path, progress: Progress | None) -> Exported:
    folder = Path(os.path.expanduser(path)).resolve()
    if any(folder.is_relative_to(root.folder.resolve()) for root in workspace.roots):
        raise BadInput(f"{folder} is inside the memory itself. Choose another folder.")
    earlier = _earlier_export(folder, workspace.project.id)
    keys = [Key(n.scope, n.path) for n in catalog.own_notes(workspace.index) if n.scope in _SCOPES]
    versions, warnings = {}, []
    try:
        for done, key in enumerate(sorted(keys), 1):
            name = f"{key.scope}/{key.path}.md"
            if problem := _copy(workspace, key, folder / name):
                warnings.append(problem)
            else:
                versions[name] = version_of((folder / name).read_bytes())
            if progress:
                progress(done, len(keys))
        for name in earlier.keys() - versions.keys():
            disk.delete(folder / name)
        earlier = {}
    finally:  # With a manifest, an interrupted export can be repeated.
        manifest = {"format": FORMAT, "project": workspace.project.id, "notes": earlier | versions}
        disk.save(folder / MANIFEST, json.dumps(manifest, indent=1).encode())
    return Exported(len(versions), str(folder), tuple(warnings))


def records(folder: Path, problems: Problems) -> Iterator[SourceNote]:
    """The notes of an export, with their scope, key and every field."""
    project, versions = _manifest(folder)

    def record(file: Path, text: str) -> Iterator[SourceNote]:
        name = file.relative_to(folder).as_posix()
        parts = name.split("/")[:-1]
        scope = parts.pop(0) if parts and parts[0] in _SCOPES else "project"
        key = Key.parse(f"{scope}:{'/'.join([*parts, file.stem])}")
        note = Note.parse(file.read_bytes() if text else b"")
        identity = f"{project if scope == 'project' else ''} {key}"
        yield SourceNote(
            file, note, "", (*parts,), file.stem, identity, scope, versions.get(name, "-")
        )

    for file in folders.files(folder, problems, expected=MANIFEST):
        yield from folders.read_file(file, partial(record, file), problems)


def _copy(workspace: Workspace, key: Key, target: Path) -> str:
    """Copy a note, redacted. Returns a warning if it cannot be read."""
    try:
        stored = workspace.files.require(key)
    except RememoError as error:
        return f"{key} was left out: {error}"
    # A file written by hand has not been through the write path.
    disk.save(target, rewritten(stored.content, workspace.redact))
    with suppress(OSError):  # A note that states no date is dated by its file.
        os.utime(target, (stored.path.stat().st_mtime,) * 2)
    return ""


def _earlier_export(folder: Path, project: str) -> dict[str, str]:
    """The versions of the files in an earlier export. Refuses a folder that has other text."""
    if not folder.exists() or (folder.is_dir() and not any(folder.glob("[!.]*"))):
        return {}
    owner, versions = _manifest(folder) if (folder / MANIFEST).is_file() else ("", {})
    if owner != project:
        raise BadInput(f"{folder} is neither empty nor this project's export. Choose a new folder.")
    present = {}
    for file in _exported_files(folder):
        name = file.relative_to(folder).as_posix()
        present[name] = version_of(file.read_bytes())
        if present[name] != versions.get(name):
            raise BadInput(f"{file} has changed since it was exported. Choose a new folder.")
    return present


def _exported_files(folder: Path) -> list[Path]:
    scopes, problems = [folder / name for name in _SCOPES], Problems()
    found = [file for scope in scopes if scope.is_dir() for file in folders.files(scope, problems)]
    if problems.failed:
        raise BadInput(f"{folder} holds a link or an unreadable folder. Choose a new folder.")
    return found


def _manifest(folder: Path) -> tuple[str, dict[str, str]]:
    """The exported project's id, and the version of each file."""
    path = folder / MANIFEST
    try:
        manifest = json.loads(decode(path.read_bytes()))
        if manifest["format"] != FORMAT:
            raise BrokenFile(f"{path} was written by a newer rememo. Upgrade rememo.")
        return str(manifest["project"]), {k: str(v) for k, v in manifest["notes"].items()}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise BrokenFile(
            f"{path} is damaged. Export again, or delete it to import the files as plain Markdown."
        ) from None
