"""Who is using a `Memory`, and how much of it they may reach."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rememo.core.environment import agent_in_shell
from rememo.core.events import Actor
from rememo.core.home import Home
from rememo.errors import BadInput, NotFound
from rememo.store.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class View:
    """Who acts and what they reach, for a program that offers the memory to others."""

    surface: str = "python"  # the name under which a person's changes are logged
    person: bool = False  # a person is acting, even if an agent's shell started this process
    project: str | None = None  # a project's id or name, in place of the folder's own project
    personal: bool = True  # whether the personal scope can be reached
    guest: bool = False  # on another machine: it reaches no files and no other project
    home: Path | None = None  # in place of REMEMO_HOME

    def opener(
        self, directory: str | Path, agent: str | None, session: str | None
    ) -> Callable[[], Workspace]:
        """A function that opens the folder's workspace as this view sees it."""
        try:
            folder = Path(directory).expanduser().resolve()
        except FileNotFoundError:
            raise BadInput(
                "The current folder has been deleted. Change to one that exists."
            ) from None
        if not (self.guest or folder.is_dir()):  # `_open` tells a guest, without naming the path.
            raise BadInput(f"{folder} is not a folder.")
        return partial(self._open, folder, self._actor(agent, session))

    def _actor(self, agent: str | None, session: str | None) -> Actor:
        in_shell = None if self.person or self.guest else agent_in_shell()
        actor = in_shell or Actor(self.surface, "user")
        actor = actor._replace(agent=agent, origin="agent") if agent else actor
        return actor._replace(session=session or actor.session)

    def _open(self, folder: Path, actor: Actor) -> Workspace:
        home = Home(self.home) if self.home else None
        if not self.guest:
            own = Workspace(folder, actor, home=home, personal=self.personal)
            if not self.project:
                return own
            with closing(own):
                return own.of_project(own.registry.find(self.project).id)
        # The folder must still be the project's, as another repository there has other commits.
        if folder.is_dir():
            found = Workspace(folder, actor, home=home, personal=self.personal, guest=True)
            if self.project in (None, found.project.id):
                return found
            found.close()
        raise NotFound("This token's project has moved on the server. Ask for a new token.")
