"""What an importer is, what it hands over, and how that is counted. It never changes its source."""

from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Literal, NamedTuple

from rememo.core.entries import Entry
from rememo.core.format.note import Note
from rememo.core.text import encodable, is_unicode, some_of
from rememo.records import Imported

MOST_NAMED = 20  # files or projects in one warning
_LONGEST_FIELD = 6000  # characters
Outcome = Literal["new", "updated", "unchanged", "forgotten"]


class Destination(NamedTuple):
    """The project that records are imported into."""

    name: str
    repository: Path  # the main worktree
    worktree: Path
    folders: tuple[Path, ...]  # every worktree, and the current folder
    from_project: str | None = None  # another tool's name for it, if the user gave one
    has_path: bool = False  # the user named the source


class SourceNote(NamedTuple):
    """A note that an importer has read, and where it came from."""

    file: Path
    note: Note
    part: str = ""  # tells it from the file's other records, and is the same at each import
    folders: tuple[str, ...] = ()  # of its key
    file_name: str = ""  # of its key; without one, the name is made from its title
    identity: str = ""  # in place of file and part, for a source whose ids are unique everywhere
    scope: str = "project"
    exported_at: str = ""  # the note's version, if the source is rememo's own export

    @property
    def where(self) -> str:
        return f"{self.file}, {self.part}" if self.part else str(self.file)


class Chat(NamedTuple):
    id: str  # may be empty, and need not be unique
    messages: tuple[Entry, ...]
    where: str


class TranscriptFile(NamedTuple):
    host: str
    session: str
    file: Path

    @property
    def where(self) -> str:
        return str(self.file)


Item = SourceNote | Chat | TranscriptFile


class Problems:
    """What an import tells the user about its source, in the order in which it was found."""

    def __init__(self) -> None:
        self.warnings: list[str] = []
        self.failed = 0

    def warn(self, where: str | Path, reason: str) -> None:
        self.warnings.append(f"{where}: {reason.rstrip('.')}.")

    def fail(self, where: str | Path, reason: str) -> None:
        """Warn of a record that could not be imported, and count it."""
        self.warn(where, reason)
        self.failed += 1


class Importer(NamedTuple):
    read: Callable[[Path, Destination, Problems], Iterable[Item]]
    expects: str = "its file or folder"  # what PATH is
    find: Callable[[Destination], Iterable[Path]] = lambda _: ()  # where to look without one


def check_encoding(file: Path, data: bytes, problems: Problems) -> None:
    """Warn if the file can only be read by a guess at its encoding."""
    if not is_unicode(data):
        reason = "it is not in UTF-8. If its text came out wrong, save it as that and import again"
        problems.warn(file, reason)


def note_of(body: str, **fields: object) -> Note:
    """A note without the empty fields. A field that is too long for a header goes into the body."""
    given = {name: value for name, value in fields.items() if value}
    long = {name: given.pop(name) for name in [*given] if len(ascii(given[name])) > _LONGEST_FIELD}
    body = "\n\n".join([body, *(f"{name}: {value}" for name, value in long.items())])
    return Note(body).with_fields(given)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join("- " + line.strip().replace("\n", "\n  ") for line in lines if line.strip())


def of_this_project(
    found: list[tuple[str, SourceNote]],
    is_ours: Callable[[str], bool],
    source: Path,
    into: Destination,
    problems: Problems,
) -> list[SourceNote]:
    """From a store of all projects: this one's records and those of none. The rest are named.

    `found` pairs each record with the source's name for its project, which may be empty.
    """
    projects = Counter(project for project, _ in found if project)
    ours = set(filter(is_ours, projects))
    if not ours and len(projects) == 1 and into.has_path and not into.from_project:
        ours = set(projects)
        problems.warn(source, f"its only project, {min(ours)}, was taken to be this one")
    if others := [f"{name} ({n})" for name, n in projects.most_common() if name not in ours]:
        names = some_of(others, MOST_NAMED)
        reason = f"other projects' records were left out: {names}. --from-project NAME takes one"
        problems.warn(source, reason)
    return [record for project, record in found if not project or project in ours]


class Tally:
    """What has become of the records of one import."""

    def __init__(self) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.redacted: set[str] = set()
        self.problems = Problems()

    @property
    def imported(self) -> int:
        return self.outcomes["new"] + self.outcomes["updated"]

    def result(self, dry_run: bool, redact: Callable[[str], str]) -> Imported:
        return Imported(
            imported=self.imported,
            skipped=self.outcomes["unchanged"] + self.outcomes["forgotten"],
            updated=self.outcomes["updated"],
            forgotten=self.outcomes["forgotten"],
            failed=self.problems.failed,
            dry_run=dry_run,
            redacted=tuple(sorted(self.redacted)),
            warnings=tuple(redact(encodable(warning)) for warning in self.problems.warnings),
        )
