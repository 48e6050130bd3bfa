"""What pages work with: every project's memory, and one request."""

import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, TypeVar
from urllib.parse import urlencode

from starlette.responses import HTMLResponse, RedirectResponse, Response

from rememo.api.admin.projects import in_use
from rememo.api.memory import Memory
from rememo.api.operations import PLAIN, READ, run
from rememo.api.view import View
from rememo.core.config.options import Value
from rememo.errors import Conflict, NotFound, RememoError, StorageError
from rememo.learn import review
from rememo.records import Forgotten, RuleAdded, Saved
from rememo.store.workspace import Workspace
from rememo.surfaces.web.jinja import TEMPLATES

_Value = TypeVar("_Value")
_Arguments = ParamSpec("_Arguments")
_MOST_TICKETS = 50
_LONGEST_LIMIT = 6  # digits


class Projects(NamedTuple):
    current: str  # its id
    names: dict[str, str]  # by id, the current one first


class Notice(NamedTuple):
    """What a form did, for the page that follows it to say."""

    text: str
    warnings: tuple[str, ...]
    draft: str  # the name of the browser's copy of the form, which is no longer needed


class Tickets(Generic[_Value]):
    """The latest few values that a later request may ask for, each under a random ticket."""

    def __init__(self) -> None:
        self._values: deque[tuple[str, _Value]] = deque(maxlen=_MOST_TICKETS)

    def put(self, value: _Value) -> str:
        self._values.append((ticket := os.urandom(4).hex(), value))
        return ticket

    def get(self, ticket: str) -> _Value | None:
        return dict(self._values.copy()).get(ticket)


class Site:
    """What the server keeps between requests."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._memories: dict[str, Memory] = {}
        self.notices = Tickets[Notice]()
        self.prompts = Tickets[str]()  # under "Try a prompt"; kept out of the browser's history
        # Fail now on an unusable home, so that the error is in the terminal.
        run(self.memory(""), PLAIN, _list_projects)

    def memory(self, project: str) -> Memory:
        """A project's memory; by default, that of the folder in which the server was started."""
        if project not in self._memories:
            # Whichever shell started the server, a person is at the page.
            view = View(surface="web", person=True, project=project or None)
            self._memories[project] = Memory(self._directory, view=view)
        return self._memories[project]


class Visit:
    """One request. `visit[name]` is a value from its query or form, or "" if there is none."""

    def __init__(self, site: Site, given: dict[str, str]) -> None:
        self.site = site
        self.given = given

    def __getitem__(self, name: str) -> str:
        return self.given.get(name, "")

    def limit(self, default: int) -> int:
        """How many rows to show. "Show more" raises it."""
        given = self["limit"][:_LONGEST_LIMIT]
        return (given.isdecimal() and int(given)) or default

    @property
    def memory(self) -> Memory:
        return self.site.memory(self["project"])

    def query(
        self,
        question: Callable[Concatenate[Workspace, _Arguments], _Value],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Value:
        """Read what only a page shows, from a fresh index. Every change goes through `memory`."""
        return run(self.memory, READ, question, *args, **kwargs)

    def look_up(
        self,
        question: Callable[Concatenate[Workspace, _Arguments], _Value],
        /,
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Value:
        """Like `query`, for a detail that need not wait for the index to be checked again."""
        return run(self.memory, PLAIN, question, *args, **kwargs)

    @cached_property
    def projects(self) -> Projects:
        return self.look_up(_list_projects)

    @cached_property
    def settings(self) -> dict[str, Value]:
        return {setting.name: setting.value for setting in self.memory.config().settings}

    def url(self, page: str, /, **query: object) -> str:
        """The address of a page in this visit's project. Empty values are left out."""
        query = {"project": self["project"], **query}
        return f"{page}?{urlencode({k: v for k, v in query.items() if v}, safe=':/')}".rstrip("?")

    def again(self, page: str, **changes: object) -> str:
        """The address of this visit, with some of its query changed."""
        return self.url(page, **{**self.given, "notice": "", **changes})

    def render(
        self, template: str, status: int = 200, address: str = "", **values: Any
    ) -> Response:
        """A whole page. One that answers a form needs an `address` for Back and reload to use."""
        projects, waiting = Projects("", {}), 0
        with suppress(RememoError):  # The error page must show even when the settings are broken.
            projects, waiting = self.projects, len(self.look_up(review.proposals))
        page = TEMPLATES.get_template(f"{template}.html").render(
            visit=self,
            url=self.url,
            address=address,
            projects=projects,
            waiting=waiting,
            notice=self.site.notices.get(self["notice"]),
            **values,
        )
        return HTMLResponse(page.encode(errors="replace"), status)

    def done(
        self, text: str, result: Saved | Forgotten | RuleAdded | None, page: str, **query: str
    ) -> Response:
        """Redirect to `page`, which says `text` and the result's warnings."""
        warnings = result.warnings if result else ()
        if isinstance(result, Saved | RuleAdded) and result.redacted:
            warnings += (f"Redacted before saving: {', '.join(result.redacted)}.",)
        if result and result.key.startswith("personal:"):
            text += " This applies in every project."
        ticket = self.site.notices.put(Notice(text, warnings, self["draft"]))
        return RedirectResponse(self.url(page, notice=ticket, **query), 303)


def _list_projects(workspace: Workspace) -> Projects:
    registry, current = workspace.registry, workspace.project.id
    names = {project.id: registry.name_of(project) for project in in_use(workspace)}
    return Projects(current, {current: workspace.name} | names)


def status_of(error: RememoError) -> int:
    statuses = {NotFound: 404, Conflict: 409, StorageError: 500}
    return next((status for kind, status in statuses.items() if isinstance(error, kind)), 400)
