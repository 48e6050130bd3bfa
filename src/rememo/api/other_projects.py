"""Extends search and show to the user's other projects."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from rememo.errors import NotFound, RememoError
from rememo.notes import read
from rememo.recall import results
from rememo.recall.filters import Filters
from rememo.records import Hit, Hits, Shown
from rememo.store import recovery, refresh
from rememo.store.project.registry import Project
from rememo.store.workspace import Workspace


def search(workspace: Workspace, query: str, limit: int, filters: Filters, every: bool) -> Hits:
    """Search this project and those that `project.sources` lists, or with `every` all of them."""
    own = results.hits(workspace, query, limit, filters)
    hits, warnings = list(own.hits), list(own.warnings)
    searched = {workspace.project.id}
    for name in _names(workspace, every):
        try:
            if (project := workspace.registry.find(name)).id not in searched:
                searched.add(project.id)
                found = _hits_in(workspace, project, query, limit, filters)
                hits += [replace(hit, project=name) for hit in found]
        except RememoError as error:
            warnings.append(f"The project {name} was not searched: {error}")
    if not query.strip():
        hits.sort(key=lambda hit: hit.date, reverse=True)
    elif len(hits) > len(own.hits):  # Each project's best has the score 1, however poor it is.
        hits.sort(key=lambda hit: (not hit.weak, hit.score), reverse=True)
    return Hits(tuple(hits[:limit]), own.method, tuple(warnings))


def show(
    workspace: Workspace, key: str, around: str | None, context: int, project: str | None
) -> Shown:
    if not project:
        return read.show(workspace, key, around, context)
    if not workspace.sees_other_projects:
        raise NotFound(f"No project {project!r} can be read from here.")
    with _opened(workspace, workspace.registry.find(project)) as other:
        other.check_readable()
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


def _hits_in(
    workspace: Workspace, project: Project, query: str, limit: int, filters: Filters
) -> list[Hit]:
    """Another project's hits, without the personal notes, which were searched already."""
    with _opened(workspace, project) as other:
        found = results.hits(other, query, 2 * limit, filters).hits if other.mode != "off" else ()
    return [hit for hit in found if not hit.key.startswith("personal:")]


@contextmanager
def _opened(workspace: Workspace, project: Project) -> Iterator[Workspace]:
    with closing(workspace.of_project(project.id)) as other:
        if other.mode != "off":
            recovery.run_with_repair(other, lambda: refresh.everything(other))
        yield other
