"""Some tools keep every project in one store. Another project's memory stays out of this one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from rememo.core.text import some_of
from rememo.importers.base import MOST_NAMED, Place, Problem, Record


def of_this_project(
    found: Iterable[tuple[str, Record]], is_ours: Callable[[str], bool], source: Path, place: Place
) -> Iterator[Record | Problem]:
    """This project's records and those of none, with a remark on the others.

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
