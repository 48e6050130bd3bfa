"""Masks the home's files: checkpoints, notes, drafts, and whatever else lies in `state/`."""

import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from rememo.core import disk
from rememo.core.format.keys import CHECKPOINTS, INDEX_NAME, Key, is_key
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.secrets.scan import MARK
from rememo.core.text import decode, is_unicode
from rememo.notes.edit import draft_paths
from rememo.notes.purge import pending
from rememo.notes.purge.mask import IN_A_NAME, Mask
from rememo.notes.purge.note_text import masked_note, masked_task
from rememo.notes.purge.reach import Reach
from rememo.notes.purge.tally import example
from rememo.store.files import slots

_OWN_IN_STATE = ("state.db", "projects.json", pending.FOLDER)  # by the start of their names


def mask_notes(reach: Reach) -> None:
    for folder, mask in reach.folders():
        for path in _notes_in(folder):
            key = _key_of(reach, folder, path)
            if mask is reach.here and str(key) == reach.traces.key:
                continue  # A dry run has not removed it.
            try:
                if is_unicode(path.read_bytes()):
                    _mask_by_kind(reach, folder, key, mask)
                else:  # A wrong guess at its encoding would hide the text, or garble the rest.
                    reach.tally.holders.add(f"{path}, perhaps: save it as UTF-8, and purge again")
            except FileNotFoundError:
                continue
            except PermissionError:
                reach.tally.holders.add(f"{path}, perhaps: it cannot be read")


def _mask_by_kind(reach: Reach, folder: Path, key: Key, mask: Mask) -> None:
    path = folder / f"{key.path}.md"
    if key.path.startswith(CHECKPOINTS):
        _rewrite(reach, path, "checkpoints", partial(masked_note, mask=mask, is_checkpoint=True))
    elif reach.changes_notes:
        _mask_note(reach, folder, key, mask)
    elif key.path.startswith("lessons/"):
        _rewrite(reach, path, "lessons", partial(masked_task, mask=mask))


def mask_working_files(reach: Reach) -> None:
    """Mask drafts, which are someone's text. Delete logs and leftovers that hold a trace."""
    home, key = reach.workspace.home, reach.traces.key
    of_note = draft_paths(home, Key.parse(key)) if key else []
    edit = partial(masked_note, mask=reach.here, is_checkpoint=False)
    for path in draft_paths(home):
        if path not in of_note:
            _rewrite(reach, path, "drafts", edit)
    others = [path for path in home.state.iterdir() if not path.name.startswith(_OWN_IN_STATE)]
    for folder, _ in reach.folders():
        others += folder.rglob(f"*{disk.TEMPORARY_SUFFIX}")
    for path in [*of_note, *others]:
        with suppress(FileNotFoundError):
            is_text = path.is_file() and path.suffix != ".lock"
            if path in of_note or (is_text and reach.here.finds(decode(path.read_bytes()))):
                reach.tally.add("working files")
                if not reach.dry_run:
                    disk.unlink(path)


def name_stray_copies(reach: Reach) -> None:
    """Tally the copies that editors and file-sync tools have left among the notes.

    They are not rememo's to change, and no index knows them.
    """
    for folder, mask in reach.folders():
        seen_to = {folder / f"{INDEX_NAME}.md"}
        for path in _notes_in(folder):
            if reach.changes_notes or is_key(_key_of(reach, folder, path)):
                seen_to.add(path)
        for path in set(folder.rglob("*.[mM][dD]*")) - seen_to:
            if not path.is_symlink() and os.path.isfile(path):
                with suppress(OSError), path.open("rb") as file:
                    if mask.finds(decode(file.read(MAX_BYTES))):
                        reach.tally.holders.add(str(path))


def _key_of(reach: Reach, folder: Path, path: Path) -> Key:
    scope = "personal" if folder == reach.workspace.home.personal else "project"
    return Key(scope, path.relative_to(folder).as_posix().removesuffix(".md"))


def _notes_in(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (Path(parent, name) for name in names if name.endswith(".md"))
        yield from (p for p in paths if p != folder / f"{INDEX_NAME}.md" and not p.is_symlink())


def _mask_note(reach: Reach, folder: Path, key: Key, mask: Mask) -> None:
    """Mask a note's text, and its file name if that holds a trace."""
    path, renamed = folder / f"{key.path}.md", folder / f"{mask.path(key.path)}.md"
    edit = partial(masked_note, mask=mask, is_checkpoint=False)
    data = path.read_bytes()
    holds_trace = renamed != path or edit(data) != data
    if key.scope == "personal":
        # A purge that was killed may have masked the note, and not yet every project's index.
        was_masked = any(mark in f"{key} {decode(data)}" for mark in (IN_A_NAME, MARK))
        reach.touches_personal |= holds_trace or was_masked
    if not holds_trace:
        return
    if reach.workspace.actor.origin != "user" and slots.is_pinned(key, Note.parse(data)):
        reach.tally.holders.add(f"{key}, which only the user can change")
        return
    _rewrite(reach, path, "notes", edit, mask.key(str(key)))
    if renamed != path:
        reach.tally.add("file names", mask.key(str(key)))
        if not reach.dry_run:
            with reach.workspace.locked():
                _rename(path, renamed, folder)


def _rename(path: Path, renamed: Path, folder: Path) -> None:
    if renamed.exists():
        renamed = renamed.with_stem(f"{renamed.stem}-{os.urandom(3).hex()}")
    disk.make_folder(renamed.parent)
    disk.patiently(lambda: path.rename(renamed))
    for parent in path.relative_to(folder).parents[:-1]:
        with suppress(OSError):  # Only empty folders go.
            (folder / parent).rmdir()


def _rewrite(
    reach: Reach, path: Path, place: str, edit: Callable[[bytes], bytes], label: str = ""
) -> None:
    """Edit one file under the lock, without the writer, which would keep the old version."""
    with suppress(FileNotFoundError):
        old = path.read_bytes()
        if (new := edit(old)) != old:
            shown = example(*(Note.parse(data).body for data in (old, new)))
            reach.tally.add(place, f"{label}  {shown}".strip())
            if not reach.dry_run:
                with reach.workspace.locked():
                    disk.save(path, new if (now := path.read_bytes()) == old else edit(now))
