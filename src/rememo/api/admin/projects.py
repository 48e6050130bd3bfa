"""Listing, naming and linking projects."""

from pathlib import Path

from rememo.core.format.keys import INDEX_NAME, Key
from rememo.core.text import encodable, one_line
from rememo.errors import BadInput, NotFound
from rememo.records import ProjectList, ProjectSummary
from rememo.store.project import resolver
from rememo.store.project.registry import Project
from rememo.store.state import backlog
from rememo.store.workspace import Workspace


def listing(workspace: Workspace) -> ProjectList:
    return ProjectList(tuple(summary(workspace, project) for project in in_use(workspace)))


def in_use(workspace: Workspace) -> list[Project]:
    """The projects by name. A folder outside git in which rememo was merely run is none yet."""
    registry = workspace.registry
    used = {workspace.project.id, *registry.links.values(), *backlog.projects(workspace.state)}
    used |= {record.place.project for record in registry.records() if record.place.stamp}
    found = [p for p in registry.known() if p.id in used or registry.has_notes(p.folder)]
    return sorted(found, key=lambda project: registry.name_of(project).casefold())


def summary(workspace: Workspace, project: Project, *warnings: str) -> ProjectSummary:
    folder = workspace.home.projects / project.folder
    paths = (file.relative_to(folder).as_posix() for file in folder.rglob("*.md"))
    return ProjectSummary(
        project.id,
        workspace.registry.name_of(project),
        str(folder),
        sum(path != f"{INDEX_NAME}.md" and not Key("", path).is_checkpoint for path in paths),
        tuple(map(str, workspace.registry.directories(project.id))),
        project.id == workspace.project.id,
        warnings,
    )


def find_or_current(workspace: Workspace, wanted: str | None) -> Project:
    return workspace.registry.find(wanted) if wanted else workspace.project


def rename(workspace: Workspace, wanted: str | None, name: str) -> ProjectSummary:
    """Rename a project. Its folder keeps its name, so that no saved path goes stale."""
    from rememo.core.config.file import set_value

    if not (name := workspace.redact(one_line(encodable(name)))):
        raise BadInput("The name is empty. Give the project's new name.")
    registry, project = workspace.registry, find_or_current(workspace, wanted)._replace(name=name)
    set_value(workspace.home, project.id, "project.name", name)
    with registry.editing():
        registry.projects[project.id] = project
    namesakes = [p for p in registry.known() if p != project and registry.name_of(p) == name]
    warnings = (f"Project {p.id} has that name too. They stay apart." for p in namesakes)
    return summary(workspace, project, *warnings)


def link(workspace: Workspace, wanted: str, directory: str | Path | None) -> ProjectSummary:
    """Make a folder, by default this repository, use another project's memory."""
    registry, project = workspace.registry, workspace.registry.find(wanted)
    folder = _folder(workspace, directory)
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder.")
    place = registry.places.get(str(folder / ".git")) or registry.places.get(str(folder))
    before = registry.links.get(str(folder)) or (place.project if place else project.id)
    left = summary(workspace, registry.find(before)) if before != project.id else None
    with registry.editing():
        resolver.link(registry, folder, project)
    if not (left and left.notes):
        return summary(workspace, project)
    warning = (
        f"The folder's earlier notes ({left.notes:,}) stay in {left.name}. "
        f"`rememo project merge {left.id} {project.id}` brings them along."
    )
    return summary(workspace, project, warning)


def unlink(workspace: Workspace, directory: str | Path | None) -> ProjectSummary:
    registry, folder = workspace.registry, _folder(workspace, directory)
    with registry.editing():
        if not (project_id := registry.links.pop(str(folder), None)):
            linked = ", ".join(registry.links) or "none"
            raise NotFound(f"{folder} is not linked to a project. Linked folders: {linked}.")
    return summary(workspace, registry.find(project_id))


def _folder(workspace: Workspace, directory: str | Path | None) -> Path:
    return Path(directory).expanduser().resolve() if directory else workspace.repository
