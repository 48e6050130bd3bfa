"""What the agents' tools need beyond the commands."""

from dataclasses import replace

from rememo.api.feature import Feature
from rememo.errors import NotFound
from rememo.records import Shown


class Tools(Feature):
    def redacted(self, found: Shown) -> Shown:
        """The note without secrets, which a file that was written by hand may still hold."""
        if not found.path:
            return found
        texts = [found.name, found.body, *found.when]
        name, body, *when = self._calls.plain(lambda w: [*map(w.redact, texts)])
        return replace(found, name=name, body=body, when=tuple(when))

    def check_listed(self, project: str) -> None:
        """Refuse a project outside `project.sources`, since hosts run `read` without asking."""
        if project not in self._calls.plain(lambda w: w.settings.names("project.sources")):
            raise NotFound(f"The user has not listed {project!r} in the setting project.sources.")
