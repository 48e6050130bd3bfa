"""This machine's record of its projects and where they are."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from rememo.core import disk
from rememo.core.config.settings import Settings
from rememo.core.format.keys import INDEX_NAME
from rememo.core.home import Home
from rememo.core.lock import locked
from rememo.core.text import slug
from rememo.errors import BrokenFile, NotFound, SeveralMatches, StorageError


class Project(NamedTuple):
    id: str
    name: str
    folder: str  # under `projects/`; fixed, whatever the project is renamed to


class Place(NamedTuple):
    """A git common directory, or a folder outside git."""

    project: str
    origin: str = ""
    root_commit: str = ""
    stamp: str = ""  # of the git config file, when the rest was read; empty outside git
    birth: str = ""  # its inode and, for a repository, when it was made
    tip: str = ""  # a commit that was checked out

    @property
    def made(self) -> str:
        return self.birth.partition(" ")[2]


class RecordedPlace(NamedTuple):
    """A place and its path."""

    path: str
    place: Place
    links: tuple[tuple[str, str], ...] = ()  # set aside while another repository has the path


class Registry:
    """`state/projects.json`, read once. Change it only inside `editing`."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._path = home.state / "projects.json"
        self._backup = home.state / "projects.json.backup"
        if not self._load():
            with suppress(StorageError), self.editing():  # Editing writes the file anew.
                pass

    def _load(self) -> bool:
        """Read the file. False if it is missing or damaged, and its backup was read instead."""
        self._stamp = disk.stamp(self._path)
        failure: Exception | None = None
        for path in (self._path, self._backup):
            try:
                self._set_from(json.loads(path.read_bytes()))
            except FileNotFoundError:
                continue
            except (ValueError, TypeError, KeyError, AttributeError) as error:
                failure = failure or error
            else:
                return path == self._path
        if failure and self._stamp:
            raise BrokenFile(
                f"{self._path} is damaged ({failure}). Restore it, or delete it and use "
                "`rememo project link` in each repository."
            ) from failure
        self._set_from({})
        return True

    def _set_from(self, stored: dict[str, Any]) -> None:
        self.projects = {p["id"]: Project(**p) for p in stored.get("projects", [])}
        self.places = {path: Place(**p) for path, p in stored.get("places", {}).items()}
        self._displaced = [
            RecordedPlace(r["path"], Place(**r["place"]), tuple(r["links"].items()))
            for r in stored.get("displaced", [])
        ]
        self.links: dict[str, str] = stored.get("links", {})
        # The birth of each linked folder that is outside git, by path: see `resolver.link`.
        self.link_births: dict[str, str] = stored.get("link_births", {})
        self.merged: dict[str, str] = stored.get("merged", {})  # old id: the id it joined
        self.trusted: list[str] = stored.get("trusted", [])
        self.machine: str = stored.get("machine") or os.urandom(4).hex()

    @contextmanager
    def editing(self, patience: float = 30) -> Iterator[None]:
        """Reload under the lock, and save what the block changes."""
        with locked(self._path.with_suffix(".lock"), patience):
            was_whole = self._load()
            yield
            stored = {
                "machine": self.machine,
                "projects": [project._asdict() for project in self.projects.values()],
                "places": {path: place._asdict() for path, place in self.places.items()},
                "displaced": [
                    {"path": path, "place": place._asdict(), "links": dict(links)}
                    for path, place, links in self._displaced
                ],
                "links": self.links,
                "link_births": self.link_births,
                "merged": self.merged,
                "trusted": self.trusted,
            }
            content = json.dumps(stored, indent=1).encode()
            disk.save(self._path, content)
            self._stamp = disk.stamp(self._path)
            with suppress(StorageError):
                disk.save(self._backup, content, durable=False)
            if not was_whole:
                from rememo.core import notices

                message = "projects.json was missing or damaged, and is restored from its backup."
                notices.add(self._home, message)

    def records(self) -> list[RecordedPlace]:
        """Every place, and after them those whose path something else has taken."""
        return [*(RecordedPlace(*item) for item in self.places.items()), *self._displaced]

    def settle(self, path: str, place: Place) -> None:
        """Put a place at a path. What was there is kept, with its links, for when it comes back."""
        before = self.places.get(path)
        if before and before.project != place.project:
            folder = Path(path).parent if Path(path).name == ".git" else None
            inside = [at for at in self.links if folder and Path(at).is_relative_to(folder)]
            links = tuple((at, self.links.pop(at)) for at in inside if at not in self.link_births)
            self._displaced.append(RecordedPlace(path, before, links))
        for back in [r for r in self._displaced if r.path == path]:
            if back.place.project == place.project:
                self._displaced.remove(back)
                self.links |= back.links
        self.places[path] = place

    def vacate(self, record: RecordedPlace) -> None:
        """Drop the record of a place that has moved."""
        if record in self._displaced:
            self._displaced.remove(record)
        else:
            del self.places[record.path]

    def is_outdated(self) -> bool:
        return self._stamp != disk.stamp(self._path)

    def add(self, name: str) -> Project:
        project_id = os.urandom(5).hex()
        project = Project(project_id, name, f"{slug(name) or 'project'}-{project_id}")
        self.projects[project_id] = project
        return project

    def directories(self, project_id: str) -> list[Path]:
        """Where the project is on this machine."""
        places = [Path(path) for path, place in self.places.items() if place.project == project_id]
        linked = [Path(path) for path, linked in self.links.items() if linked == project_id]
        found = [path.parent if path.name == ".git" else path for path in places] + linked
        return [path for path in dict.fromkeys(found) if path.is_dir()]

    def name_of(self, project: Project) -> str:
        return Settings(self._home, project.id).text("project.name") or project.name

    def known(self) -> list[Project]:
        """All projects, also folders of notes with no record, as in a home copied without state."""
        recorded = {project.folder for project in self.projects.values()}
        strays = [
            Project(named[2], named[1], folder.name)
            for folder in sorted(self._home.projects.glob("*-*"))
            if folder.name not in recorded
            and (named := re.fullmatch(r"(.+)-([0-9a-f]{10})", folder.name))
            and self.has_notes(folder.name)
        ]
        return [*self.projects.values(), *strays]

    def has_notes(self, folder: str) -> bool:
        return any(path.stem != INDEX_NAME for path in (self._home.projects / folder).rglob("*.md"))

    def absorb(self, source: Project, target: Project) -> None:
        """Point every place, link and id of `source` to `target`."""

        def moved(project_id: str) -> str:
            return target.id if project_id == source.id else project_id

        self.projects.pop(source.id, None)
        self.projects.setdefault(target.id, target)
        self.places = {at: p._replace(project=moved(p.project)) for at, p in self.places.items()}
        self.links = {at: moved(linked) for at, linked in self.links.items()}
        self._displaced = [
            RecordedPlace(
                path,
                place._replace(project=moved(place.project)),
                tuple((at, moved(linked)) for at, linked in links),
            )
            for path, place, links in self._displaced
        ]
        self.merged = {old: moved(new) for old, new in self.merged.items()} | {source.id: target.id}
        self.trusted = [token.replace(source.id, target.id, 1) for token in self.trusted]

    def find(self, wanted: str) -> Project:
        """The project with that id, folder or name."""
        if by_id := self.projects.get(self.merged.get(wanted, wanted)):
            return by_id
        names = {project: self.name_of(project) for project in self.known()}
        found = [p for p, name in names.items() if wanted in (p.id, p.folder, name)]
        found = found or [project for project in names if project.name == wanted]
        if not found:
            import difflib

            close = difflib.get_close_matches(wanted, names.values(), 1)
            hint = f"Did you mean {close[0]}?" if close else "`rememo project list` shows them."
            raise NotFound(f"No project {wanted!r}. {hint}")
        if len(found) > 1:
            ids = ", ".join(project.id for project in found)
            raise SeveralMatches(f"{len(found)} projects are called {wanted!r}. Use an id: {ids}.")
        return found[0]
