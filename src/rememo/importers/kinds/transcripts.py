"""The project's past sessions, in every host."""

from contextlib import suppress
from pathlib import Path

from rememo import hosts
from rememo.errors import BadInput, NotFound, RememoError
from rememo.importers import launches
from rememo.importers.base import Destination, Importer, Problems, TranscriptFile
from rememo.sessions.transcript import has_turns


def read(source: Path, into: Destination, problems: Problems) -> list[TranscriptFile]:
    """A folder stands for the sessions that were launched in it, or else for those it holds."""
    if source.exists() and not source.is_dir():
        return _recognise([source], problems)
    found = launches.find([*into.folders, source], problems)
    if source in into.folders:
        wanted = [x for x in found if x.folder in into.folders or x.repository in into.folders]
    elif not (wanted := [launch for launch in found if _is_within(launch, source)]):
        if not source.exists():
            raise NotFound(f"There is nothing at {source}, and no session ran there.")
        files = sorted(source.glob("*.jsonl*")) or sorted(source.rglob("*.jsonl*"))
        return _recognise(files, problems)
    return launches.oldest_first(t for launch in wanted for t in launch.transcripts)


def _is_within(launch: launches.Launch, root: Path) -> bool:
    """Whether it ran in that repository, or under that folder with no other repository between."""
    own = launch.repository
    is_nested = own and root in own.parents and (own / ".git").exists()
    return own == root or (launch.folder.is_relative_to(root) and not is_nested)


def _recognise(files: list[Path], problems: Problems) -> list[TranscriptFile]:
    found = []
    for file in files:
        try:
            found.append(_as_transcript(file))
        except (RememoError, OSError) as error:
            problems.fail(file, str(error))
    return launches.oldest_first(found)


def _as_transcript(file: Path) -> TranscriptFile:
    """The file as a transcript of the first host whose reader finds a turn in it."""
    for reader in map(hosts.reader, hosts.NAMES):
        with suppress(BadInput):  # The file is not this host's.
            if has_turns(reader, file):
                return TranscriptFile(reader.host.name, reader.session_of(file), file)
    raise BadInput(f"not a transcript in UTF-8 from any of {', '.join(hosts.NAMES)}")


IMPORTER = Importer(
    read, "a transcript, or the folder that sessions ran in", lambda into: [into.worktree]
)
