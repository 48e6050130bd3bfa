"""The project's past sessions, in every host."""

from collections.abc import Iterator
from pathlib import Path

from rememo import hosts
from rememo.errors import BadInput, NotFound, RememoError
from rememo.importers import launches
from rememo.importers.base import Importer, Item, Place, Problem, Transcript
from rememo.sessions.transcript import has_turns


def read(source: Path, place: Place) -> list[Item]:
    """A folder stands for the sessions that were launched in it, or else for those it holds."""
    if source.exists() and not source.is_dir():
        return [_recognised(source)]
    found, problems = launches.find([*place.folders, source])
    if source in place.folders:
        wanted = [x for x in found if x.folder in place.folders or x.repository in place.folders]
    elif not (wanted := [launch for launch in found if _is_within(launch, source)]):
        return [*_held_in(source)]
    return [*launches.oldest_first(t for launch in wanted for t in launch.transcripts), *problems]


def _is_within(launch: launches.Launch, root: Path) -> bool:
    """Whether it ran in that repository, or under that folder with no other repository between."""
    own = launch.repository
    is_nested = own and root in own.parents and (own / ".git").exists()
    return own == root or (launch.folder.is_relative_to(root) and not is_nested)


def _held_in(folder: Path) -> Iterator[Transcript | Problem]:
    if not folder.exists():
        raise NotFound(f"There is nothing at {folder}, and no session ran there.")
    files = sorted(folder.glob("*.jsonl*")) or sorted(folder.rglob("*.jsonl*"))
    found = [*map(_recognised, files)]
    yield from launches.oldest_first(item for item in found if isinstance(item, Transcript))
    yield from (item for item in found if isinstance(item, Problem))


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
