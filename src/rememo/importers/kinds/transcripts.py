"""The project's past sessions, in every host."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from rememo import hosts
from rememo.errors import BadInput, RememoError
from rememo.importers.base import Importer, Item, Place, Problem, Transcript
from rememo.sessions.transcript import has_turns


def read(source: Path, place: Place) -> list[Item]:
    """A folder stands for the sessions that were launched in it, or else for those it holds."""
    if not source.is_dir():
        return [_recognised(source)]
    if source in place.folders:
        return [*of_project(place)]
    launched = _launched([source], lambda folder: _is_within(folder, source))
    return [*(launched or _held_in(source))]


def of_project(place: Place) -> list[Transcript | Problem]:
    """The project's sessions. Outside git, a subfolder is a project of its own, and is left out."""
    worktrees = [folder for folder in place.folders if (folder / ".git").exists()]
    return _launched(place.folders, lambda folder: any(_is_within(folder, w) for w in worktrees))


def _launched(
    folders: Sequence[Path], is_wanted: Callable[[Path], bool]
) -> list[Transcript | Problem]:
    """The sessions that were launched in the folders, or in any other folder that is wanted."""
    found: list[Transcript | Problem] = []
    for name in hosts.NAMES:
        try:
            reader = hosts.reader(name)
            places = dict.fromkeys([*folders, *filter(is_wanted, reader.launch_folders())])
            files = {s: file for d in places for s, file in reader.transcripts(d).items()}
            found += _oldest_first([Transcript(name, *pair) for pair in files.items()])
        except (RememoError, OSError) as error:
            found.append(Problem(name, str(error)))
    return found


def _is_within(folder: Path, root: Path) -> bool:
    """Whether the folder, which may be gone, is under the root with no other repository between."""
    if not folder.is_relative_to(root):
        return False
    between = (above for above in (folder, *folder.parents) if root in above.parents)
    return not any(os.path.lexists(above / ".git") for above in between)


def _held_in(folder: Path) -> Iterator[Transcript | Problem]:
    files = sorted(folder.glob("*.jsonl*")) or sorted(folder.rglob("*.jsonl*"))
    found = [*map(_recognised, files)]
    yield from _oldest_first([item for item in found if isinstance(item, Transcript)])
    yield from (item for item in found if isinstance(item, Problem))


def _oldest_first(transcripts: list[Transcript]) -> list[Transcript]:
    """Sorted by time, so that a session comes before the forks that repeat it."""
    return sorted(transcripts, key=lambda t: t.file.stat().st_mtime if t.file.is_file() else 0)


def _recognised(file: Path) -> Transcript | Problem:
    """The file as a transcript of the first host whose reader finds a turn in it."""
    for reader in map(hosts.reader, hosts.NAMES):
        try:
            if has_turns(reader, file):
                return Transcript(reader.host.name, reader.session_of(file), file)
        except BadInput:  # The file is not this host's.
            continue
        except (RememoError, OSError) as error:
            return Problem(str(file), str(error))
    return Problem(str(file), f"not a transcript in UTF-8 from any of {', '.join(hosts.NAMES)}")


IMPORTER = Importer(
    read, "a transcript, or the folder that sessions ran in", lambda place: [place.worktree]
)
