"""One actor's view of one project: its settings, files and databases, each opened on first use."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from rememo import hosts
from rememo.core import disk
from rememo.core.config.settings import MODE_VARIABLE, Settings
from rememo.core.events import Actor
from rememo.core.format.keys import TEAM_FOLDER, Root
from rememo.core.git import Head, find_checkout
from rememo.core.home import Home
from rememo.errors import BadInput, ReadOnly
from rememo.store.index.documents import Index
from rememo.store.project.registry import Registry
from rememo.store.project.resolver import is_taken, resolve
from rememo.store.state import pauses
from rememo.store.state.conversations import Conversation
from rememo.store.state.schema import open_state

if TYPE_CHECKING:
    from rememo.addons.registry import Addons
    from rememo.core.secrets.redaction import Redacted
    from rememo.store.files.journal import Journal
    from rememo.store.files.reader import Files
    from rememo.store.files.writer import Writer
    from rememo.store.gate import Gate


class Workspace:
    """Belongs to one thread. `patience` is how many seconds it waits for a lock.

    Without `personal` it has no personal notes and no host's memory. A `guest` is on another
    machine: it gets this project's notes, but no files or other projects. One that is opened in the
    folder of the personal notes has only those.
    """

    def __init__(
        self,
        directory: Path | str,
        actor: Actor,
        *,
        home: Home | None = None,
        patience: float = 60,
        project: str | None = None,
        personal: bool = True,
        guest: bool = False,
    ) -> None:
        self.directory = Path(directory).expanduser().resolve()
        self.actor = actor
        self.home = (home or Home()).open()
        self.patience = patience
        self.personal = personal
        self.guest = guest
        self._is_only_personal = personal and self.directory == self.home.personal.resolve()
        self.checkout = None if self._is_only_personal else find_checkout(self.directory)
        self.worktree = self.checkout.worktree if self.checkout else self.directory
        self.registry = Registry(self.home)
        self.project = (
            self.registry.find(project)
            if project
            else resolve(self.registry, self.directory, self.checkout, patience)
        )
        self.folder = self.home.projects / self.project.folder
        self.settings = Settings(self.home, self.project.id)
        if guest:
            self.settings.override("project.sources", [])
        self.state = open_state(self.home, patience)
        self.roots = self._roots()
        # A view without the personal scope gets its own index, so no query can reach that scope.
        name = self.project.id if personal else f"{self.project.id}-alone"
        self.index = Index(self.home.cache, name, patience)
        self._holds_lock = False

    @property
    def name(self) -> str:
        return self.settings.text("project.name") or self.project.name

    @property
    def mode(self) -> str:
        """The setting, unless the actor's session has a switch of its own."""
        if not (pause := self._pause()):
            return self.settings.text("mode")
        return pause.switch or str(self.settings.in_file("mode"))

    @property
    def repository(self) -> Path:
        """The main worktree, or outside git the folder."""
        return self.checkout.main_worktree if self.checkout else self.worktree

    @property
    def trust_token(self) -> str:
        """What `registry.trusted` holds once the user has accepted this clone's team notes."""
        return f"{self.project.id} {self.repository}"

    @property
    def trusts_team(self) -> bool:
        return self.trust_token in self.registry.trusted

    @property
    def sees_other_projects(self) -> bool:
        """False for a view that is served to other people, which ends at its own project."""
        return self.personal and not self.guest

    def folder_of(self, scope: str) -> Path:
        """The scope's folder in the home. For the team that is the project's."""
        return self.home.personal if scope == "personal" else self.folder

    def of_project(
        self, project_id: str, *, actor: Actor | None = None, personal: bool | None = None
    ) -> "Workspace":
        """A new workspace for any project, opened where its code is if that is on this machine."""
        is_own = project_id == self.project.id
        return Workspace(
            self.directory if is_own else self._directory_of(project_id),
            actor or self.actor,
            home=self.home,
            project=project_id,
            personal=self.personal if personal is None else personal,
        )

    def _directory_of(self, project_id: str) -> Path:
        """A folder of that project. One that another repository has taken since does not count."""
        project = self.registry.find(project_id)
        for directory in self.registry.directories(project_id):
            if not is_taken(self.registry, directory, project, self.patience):
                return directory
        return self.home.state

    def conversation(self, host: str, session: str) -> Conversation | None:
        """What this project has stored of that session."""
        return Conversation.find(self.state, self.project.id, host, session)

    def head(self) -> Head:
        return self.checkout.head() if self.checkout else Head()

    @cached_property
    def files(self) -> "Files":
        from rememo.store.files.reader import Files

        return Files(self.roots, self.index)

    @cached_property
    def journal(self) -> "Journal":
        from rememo.store.files.journal import Journal

        return Journal(self.state, self.files, self.project.id, self.settings, self.redact)

    @cached_property
    def gate(self) -> "Gate":
        from rememo.store.gate import Gate

        return Gate(self.state, self.project.id, self.secret_patterns)

    @property
    def writer(self) -> "Writer":
        from rememo.store.files.writer import Writer
        from rememo.store.pins import check_room

        self.check_writable()
        parts = self.files, self.index, self.journal, self.gate
        return Writer(
            *parts,
            actor=self.actor,
            redact=self.redaction,
            lock=self.locked,
            check_room=partial(check_room, self),
        )

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The home's write lock. It nests; never hold it across git or a model."""
        from rememo.core.lock import locked

        if self._holds_lock:
            yield
            return
        with locked(self.home.state / "write.lock", self.patience):
            self._holds_lock = True
            try:
                yield
            finally:
                self._holds_lock = False

    @contextmanager
    def as_agent(self) -> Iterator[None]:
        """Act with only an agent's rights inside the block, whoever opened the workspace."""
        actor, self.actor = self.actor, self.actor._replace(origin="agent")
        try:
            yield
        finally:
            self.actor = actor

    def redaction(self, text: str, keep: str = "") -> "Redacted":
        """The text without secrets, and their kinds. `keep` is the text that is being edited."""
        from rememo.core.secrets.redaction import redact

        return redact(text, keep=keep, extra=self.secret_patterns)

    def redact(self, text: str) -> str:
        return self.redaction(text).text

    @cached_property
    def addons(self) -> "Addons":
        from rememo.addons.registry import Addons

        return Addons(self.home, self.patience)

    @cached_property
    def secret_patterns(self) -> Mapping[str, str]:
        return self.addons.secret_patterns()

    def check_writable(self) -> None:
        if self.mode != "on":
            raise ReadOnly(f"Memory is {self.mode}, so nothing was saved. {self.way_to_turn_on()}")

    def check_readable(self) -> None:
        if self.mode == "off":
            raise BadInput(f"Memory is off. {self.way_to_turn_on()}")

    def is_outdated(self) -> bool:
        """Whether a long-lived process should open a new workspace."""
        return (
            self.settings.stamp != disk.stamp(self.home.config)
            or self.registry.is_outdated()
            or ("addons" in vars(self) and self.addons.is_outdated())
            or self.roots != self._roots()
        )

    def close(self) -> None:
        self.index.db.close()
        self.state.close()

    def _roots(self) -> list[Root]:
        if self._is_only_personal:
            return [Root("personal", self.home.personal)]
        roots = [Root("project", self.folder)]
        team = self.worktree / TEAM_FOLDER
        if self.trusts_team and not team.is_symlink():
            roots.append(Root("team", team))
        if self.personal:
            roots.append(Root("personal", self.home.personal))
            if self.settings.flag("recall.host_memory"):
                folders = hosts.memory_folders(self.repository, self.directory)
                roots += [Root("project", folder, f"@{host}/") for host, folder in folders.items()]
        return roots

    def _pause(self) -> pauses.Pause | None:
        """The actor's session, if it was paused or unpaused by other means than the settings."""
        with suppress(sqlite3.Error):  # Notes stay readable even if the state is damaged.
            found = self.actor.session and pauses.find(
                self.state, self.actor.agent, self.actor.session
            )
            if found and (found.switch or found.origin != "variable"):
                return found
        return None

    def way_to_turn_on(self) -> str:
        if (pause := self._pause()) and pause.switch:
            return "The user has paused this session, and can type `rememo on` to end that."
        origin = self.settings.origin("mode")
        flag = " --global" if origin == "global" else ""
        unset = origin == "environment"
        return f"Unset {MODE_VARIABLE}." if unset else f"Run `rememo config set mode on{flag}`."
