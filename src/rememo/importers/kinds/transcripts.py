"""The project's past sessions, in every host."""

from collections.abc import Iterator
from pathlib import Path

from rememo import hosts
from rememo.capture.transcript import Transcript as Reader
from rememo.errors import RememoError
from rememo.importers.base import Importer, Item, Place, Problem, Transcript

_ENOUGH_TO_TELL = 1024 * 1024


def read(source: Path, place: Place) -> Iterator[Item]:
    """A folder stands for the sessions that were launched in it, or else for those it holds."""
    launched = _launched_in(place.folders if source in place.folders else (source,))
    if launched or source in place.folders:
        yield from launched.values()
        return
    known = _launched_in(place.folders)
    for file in sorted(source.glob("*.jsonl")) if source.is_dir() else [source]:
        yield known.get(file) or _recognised(file)


def _launched_in(folders: tuple[Path, ...]) -> dict[Path, Transcript]:
    return {
        file.resolve(): Transcript(name, session, file)
        for name in hosts.NAMES
        for folder in folders
        for session, file in hosts.get(name).transcripts(folder).items()
    }


def _recognised(file: Path) -> Transcript | Problem:
    try:
        for name in hosts.NAMES:
            entries = Reader(hosts.get(name), file, {}).read(_ENOUGH_TO_TELL)
            if any(entry.kind in ("user", "assistant") for entry in entries):
                return Transcript(name, file.stem, file)
    except (RememoError, OSError) as error:
        return Problem(str(file), str(error))
    return Problem(str(file), f"not a transcript of {', '.join(hosts.NAMES)}")


IMPORTER = Importer(
    read, "a transcript, or the folder that sessions ran in", lambda place: [place.worktree]
)
