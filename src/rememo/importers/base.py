"""What an importer is, what it hands over, and how that is counted. It only reads its source."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from rememo.core.entries import Entry
from rememo.core.format.note import Note
from rememo.core.text import encodable, is_unicode, some_of
from rememo.records import Imported

MOST_NAMED = 20  # files or projects in one warning
_LONGEST_FIELD = 6000  # characters
Outcome = Literal["new", "updated", "unchanged", "forgotten"]


class Place(NamedTuple):
    """The project that is importing."""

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


class Transcript(NamedTuple):
    host: str
    session: str
    file: Path

    @property
    def where(self) -> str:
        return str(self.file)


class Problem(NamedTuple):
    """Something in a source that the import reports to the user."""

    where: str
    reason: str
    is_loss: bool = True  # false for a remark about something that was still taken


Item = SourceNote | Chat | Transcript | Problem


class Importer(NamedTuple):
    read: Callable[[Path, Place], Iterable[Item]]
    expects: str = "its file or folder"  # what PATH is
    find: Callable[[Place], Iterable[Path]] = lambda _: ()  # where to look without one


def check_encoding(file: Path, data: bytes) -> Iterator[Problem]:
    """A remark if the file can only be read by a guess at its encoding."""
    if not is_unicode(data):
        reason = "it is not in UTF-8. If its text came out wrong, save it as that and import again"
        yield Problem(str(file), reason, is_loss=False)


def note_of(body: str, **fields: object) -> Note:
    """A note without the empty fields. A field that is too long for a header goes into the body."""
    given = {name: value for name, value in fields.items() if value}
    long = {name: given.pop(name) for name in [*given] if len(ascii(given[name])) > _LONGEST_FIELD}
    body = "\n\n".join([body, *(f"{name}: {value}" for name, value in long.items())])
    return Note(body).with_fields(given)


def bullets(lines: Iterable[str]) -> str:
    return "\n".join("- " + line.strip().replace("\n", "\n  ") for line in lines if line.strip())


def of_this_project(
    found: Iterable[tuple[str, SourceNote]],
    is_ours: Callable[[str], bool],
    source: Path,
    place: Place,
) -> Iterator[SourceNote | Problem]:
    """From a store of all projects: this one's records and those of none, and a remark on the rest.

    `found` pairs each record with the source's name for its project, which may be empty.
    """
    found = list(found)
    projects = Counter(project for project, _ in found if project)
    ours = set(filter(is_ours, projects))
    if not ours and len(projects) == 1 and place.has_path and not place.from_project:
        ours = set(projects)
        reason = f"its only project, {min(ours)}, was taken to be this one"
        yield Problem(str(source), reason, is_loss=False)
    yield from (record for project, record in found if not project or project in ours)
    if others := [f"{name} ({n})" for name, n in projects.most_common() if name not in ours]:
        names = some_of(others, MOST_NAMED)
        reason = f"other projects' records were left out: {names}. --from-project NAME takes one"
        yield Problem(str(source), reason, is_loss=False)


class Tally:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self.outcomes: Counter[Outcome] = Counter()
        self.redacted: set[str] = set()
        self._problems: list[Problem] = []
        self._redact = redact

    @property
    def imported(self) -> int:
        return self.outcomes["new"] + self.outcomes["updated"]

    def report(self, problem: Problem) -> None:
        self._problems.append(problem)

    def result(self, dry_run: bool) -> Imported:
        counts = self.outcomes
        warnings = (f"{where}: {reason.rstrip('.')}." for where, reason, _ in self._problems)
        return Imported(
            imported=self.imported,
            skipped=counts["unchanged"] + counts["forgotten"],
            updated=counts["updated"],
            forgotten=counts["forgotten"],
            failed=sum(problem.is_loss for problem in self._problems),
            dry_run=dry_run,
            redacted=tuple(sorted(self.redacted)),
            warnings=tuple(self._redact(encodable(warning)) for warning in warnings),
        )
