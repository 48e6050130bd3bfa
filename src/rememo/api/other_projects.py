"""Extends search and show to the user's other projects."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Protocol, TypeVar

from rememo.errors import BadInput, NotFound, RememoError
from rememo.notes import read
from rememo.recall import results
from rememo.recall.filters import Filters
from rememo.records import Hit, Hits, Shown
from rememo.store import recovery, refresh
from rememo.store.project.registry import Project
from rememo.store.workspace import Workspace


class Match(Protocol):
    """What orders a search's results: a `Hit`, or a row of the page."""

    @property
    def key(self) -> str: ...
    @property
    def date(self) -> str: ...
    @property
    def score(self) -> float: ...
    @property
    def weak(self) -> bool: ...


_Match = TypeVar("_Match", bound=Match)


def search(workspace: Workspace, query: str, limit: int, filters: Filters, every: bool) -> Hits:
    def find(other: Workspace, at_most: int) -> Sequence[Hit]:
        return results.hits(other, query, at_most, filters).hits

    own = results.hits(workspace, query, limit, filters)
    found, warnings = extend(workspace, own.hits, find, query, limit, every)
    hits = (replace(hit, project=project) for project, hit in found)
    return Hits(tuple(hits), own.method, (*own.warnings, *warnings))


def extend(
    workspace: Workspace,
    own: Sequence[_Match],
    find: Callable[[Workspace, int], Sequence[_Match]],
    query: str,
    limit: int,
    every: bool,
) -> tuple[list[tuple[str, _Match]], list[str]]:
    """Adds to `own` what is found in the projects of `project.sources`, or with `every` in all.

    Returns the first matches, each with its project's name if that is another, and warnings.
    """
    found, warnings = [("", match) for match in own], []
    searched = {workspace.project.id}
    for name in _names(workspace, every):
        try:
            if (project := workspace.registry.find(name)).id not in searched:
                searched.add(project.id)
                with _opened(workspace, project) as other:
                    theirs = find(other, 2 * limit)  # The personal notes are in `own` already.
                found += [(name, one) for one in theirs if not one.key.startswith("personal:")]
        except RememoError as error:
            warnings.append(f"The project {name} was not searched: {error}")
    if not query.strip():
        found.sort(key=lambda pair: pair[1].date, reverse=True)
    elif len(found) > len(own):  # Each project's best has the score 1, however poor it is.
        found.sort(key=lambda pair: (not pair[1].weak, pair[1].score), reverse=True)
    return found[:limit], warnings


def show(
    workspace: Workspace, key: str, around: str | None, context: int, project: str | None
) -> Shown:
    if not project:
        return read.show(workspace, key, around, context)
    if not workspace.sees_other_projects:
        raise NotFound(f"No project {project!r} can be read from here.")
    with _opened(workspace, workspace.registry.find(project)) as other:
        return read.show(other, key, around, context)


def _names(workspace: Workspace, every: bool) -> list[str]:
    """The names of the projects to search. Where two share a name, their ids are used."""
    if not workspace.sees_other_projects:
        return []
    if not every:
        return workspace.settings.names("project.sources")
    registry = workspace.registry
    names = {project.id: registry.name_of(project) for project in registry.known()}
    return [name if [*names.values()].count(name) == 1 else id_ for id_, name in names.items()]


@contextmanager
def _opened(workspace: Workspace, project: Project) -> Iterator[Workspace]:
    with closing(workspace.of_project(project.id)) as other:
        if other.mode == "off":
            raise BadInput(f"Memory is off in {other.name}.")
        recovery.run_with_repair(other, lambda: refresh.everything(other))
        yield other
