"""Each scope has its own branch on a remote, and the name says which project it holds.

So a project is recognised from the list of names, without fetching any other project's notes.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from rememo.core.text import digest, slug
from rememo.errors import BadInput, BrokenFile
from rememo.store.files import remotes
from rememo.store.project.resolver import normalise_origin
from rememo.sync.scope import Scope

PREFIX = "rememo/"
_SUFFIX = "/notes"  # So that no branch's name is the start of another's, which fetch relies on.
PERSONAL = f"{PREFIX}personal{_SUFFIX}"
_UNKNOWN = "x"
_SAME_ORIGIN, _SAME_ROOT, _SAME_NAME = 3, 2, 1  # scores, by the evidence
_PROJECT = re.compile(rf"{PREFIX}([a-z0-9-]+)\.([0-9a-f]+|x)\.([0-9a-f]+|x)(?:\.\w+)?{_SUFFIX}")


class _Identity(NamedTuple):
    """What a branch's name says of its project."""

    name: str
    origin: str  # a digest of the origin's URL
    root: str  # the start of the first commit's hash

    @property
    def branch(self) -> str:
        return PREFIX + ".".join(self) + _SUFFIX


def choose(scope: Scope, url: str, listed: list[str]) -> tuple[str, list[str]]:
    """The branch to use among those listed, or a new one; and what the user should know."""
    if scope.name == "personal":
        return PERSONAL, []
    ours, taken = _identity(scope), _used_by_other_projects(scope, url)
    projects = _projects(listed)
    free = {branch: theirs for branch, theirs in projects.items() if branch not in taken}
    likeness = {b: _likeness(ours, theirs) for b, theirs in free.items()}
    best = [branch for branch, score in likeness.items() if score == max(likeness.values()) > 0]
    if len(best) == 1 or (best and len(find_twins(scope, url, best[0], best)) == len(best) - 1):
        return best[0], []
    new = ours.branch
    if new in projects or new in taken:
        new = PREFIX + ".".join([*ours, scope.workspace.project.id]) + _SUFFIX
    others = ", ".join(branch for branch in free if branch != new)
    hint = (
        f"The remote also holds {others}, which this project was not taken to be. "
        "If it is one of them, join it with `rememo sync --branch NAME`."
    )
    return new, [hint] if others else []


def check_joinable(scope: Scope, branch: str, listed: list[str]) -> str:
    """The branch that the user named, if it is one that this scope can join."""
    fitting = [b for b in listed if scope.name == "project" and _PROJECT.fullmatch(b)]
    if branch in fitting:
        return branch
    raise BadInput(
        f"The remote has no branch {branch!r} that {scope.name} notes can join. "
        f"It has: {', '.join(fitting) or 'none'}."
    )


def find_twins(scope: Scope, url: str, branch: str, listed: list[str]) -> list[str]:
    """Other branches for the same origin: two machines that start at once may each make one."""
    projects = _projects([branch, *listed])
    if branch not in projects or (origin := projects[branch].origin) == _UNKNOWN:
        return []
    alike = {b for b, it in projects.items() if it.origin == origin and b == it.branch} - {branch}
    return sorted(alike and alike - _used_by_other_projects(scope, url))


def _projects(listed: list[str]) -> dict[str, _Identity]:
    return {b: _Identity(*m.groups()) for b in sorted(listed) if (m := _PROJECT.fullmatch(b))}


def _likeness(ours: _Identity, theirs: _Identity) -> int:
    """How surely two identities are one project; 0 if not. The strongest that both know decides."""
    if _UNKNOWN not in (ours.origin, theirs.origin):
        return _SAME_ORIGIN if ours.origin == theirs.origin else 0
    if _UNKNOWN not in (ours.root, theirs.root):
        return _SAME_ROOT if ours.root == theirs.root else 0
    return _SAME_NAME if ours.name == theirs.name else 0


def _identity(scope: Scope) -> _Identity:
    workspace = scope.workspace
    places = [p for p in workspace.registry.places.values() if p.project == workspace.project.id]
    origin = next((digest(place.origin, 10) for place in places if place.origin), _UNKNOWN)
    root = next((place.root_commit[:10] for place in places if place.root_commit), _UNKNOWN)
    if workspace.checkout and (workspace.checkout.common_dir / "shallow").exists():
        root = _UNKNOWN  # A shallow clone's first commit is not the project's.
    name = workspace.redact(workspace.name)
    return _Identity(slug(name, 30) or digest(name, 6), origin, root)


def _used_by_other_projects(scope: Scope, url: str) -> set[str]:
    taken = set()
    for project in scope.workspace.registry.projects.values():
        with suppress(BrokenFile):
            folder = scope.workspace.home.projects / project.folder
            remote = remotes.load(folder) if folder != scope.folder else None
            if remote and normalise_origin(remote.url) == normalise_origin(url):
                taken.add(remote.branch)
    return taken
