"""What the web page calls."""

from functools import partial
from typing import NamedTuple

from rememo.api.feature import Feature
from rememo.api.web import editor, injections, items, links, notes, search, timeline
from rememo.learn import review
from rememo.notes import consequences, read, write
from rememo.notes.slots import Setup, configure
from rememo.recall.brief.build import Brief
from rememo.records import Forgotten, Saved, Shown, Why
from rememo.store import removal
from rememo.store.pins import pins
from rememo.store.workspace import Workspace


class Projects(NamedTuple):
    current: str  # its id
    names: dict[str, str]  # by id, the current one first


class Web(Feature):
    """A change takes the `version` that the user saw, and conflicts if the note has another."""

    # Around every page

    def projects(self) -> Projects:
        def work(workspace: Workspace) -> Projects:
            registry, current = workspace.registry, workspace.project.id
            names = {project.id: registry.name_of(project) for project in registry.known()}
            by_name = sorted(names.items(), key=lambda pair: pair[1].casefold())
            return Projects(current, {current: workspace.name} | dict(by_name))

        return self._calls.plain(work)

    def waiting(self) -> int:
        """How many proposals there are to review."""
        return len(self._calls.plain(review.proposals))

    # Reading

    def find(self, wanted: search.Wanted, limit: int) -> search.Found:
        return self._calls.reading(lambda w: search.find(w, wanted, limit))

    def show(self, wanted: str) -> Shown:
        return self._calls.reading(lambda w: notes.show(w, wanted))

    def surroundings(self, shown: Shown) -> notes.Surroundings:
        return self._calls.plain(lambda w: notes.surroundings(w, shown))

    def history(self, wanted: str) -> tuple[str, list[notes.Revision]]:
        return self._calls.reading(lambda w: notes.history(w, wanted))

    def slots(self) -> tuple[list[notes.SlotContents], list[items.Item]]:
        """The slots, and the other pinned notes."""
        return self._calls.reading(lambda w: (notes.slot_contents(w), notes.pinned(w)))

    def pins_left_out(self) -> list[str]:
        """The keys of the pinned notes that the brief has no room for."""
        return self._calls.plain(lambda w: list(dict.fromkeys(Brief(w).pins_left_out())))

    def starts_sessions(self, key: str) -> bool:
        """Whether the note's text is among the pins of a new session's brief."""
        is_pin = self._calls.plain(lambda w: any(pin.key == key for pin in pins(w)))
        return is_pin and key not in self.pins_left_out()

    def network(self) -> links.Network:
        return self._calls.reading(links.network)

    def described(self, key: str, ref: str = "") -> items.Item:
        return self._calls.plain(lambda w: items.described(w, key, ref))

    def source(self, given: str) -> items.Source:
        return self._calls.plain(lambda w: items.source(w, given))

    def past_work(self, day: str, agent: str, branch: str, limit: int) -> timeline.Timeline:
        return self._calls.reading(lambda w: timeline.timeline(w, day, agent, branch, limit))

    def why(self, place: str, limit: int) -> Why:
        return self._calls.reading(lambda w: timeline.behind(w, place, limit))

    def recent_sessions(self, limit: int) -> list[injections.Session]:
        return self._calls.reading(lambda w: injections.recent_sessions(w, limit))

    def given_to(self, agent: str, session: str) -> injections.Record:
        return self._calls.plain(lambda w: injections.record(w, agent, session))

    def listed_sources(self) -> dict[str, str]:
        return self._calls.plain(injections.listed_sources)

    # The editor

    def form_to_edit(self, wanted: str) -> editor.Form:
        return self._calls.reading(lambda w: editor.stored(w, wanted))

    def form_to_supersede(self, wanted: str) -> editor.Form:
        return self._calls.reading(lambda w: editor.successor_of(w, wanted))

    def after_conflict(self, typed: editor.Form) -> tuple[editor.Form, editor.Form | None]:
        return self._calls.reading(lambda w: editor.after_conflict(w, typed))

    def circumstances(self, form: editor.Form) -> editor.Circumstances:
        return self._calls.plain(lambda w: editor.circumstances(w, form))

    def save(self, typed: editor.Form) -> Saved:
        action = "write" if typed.key else "remember"
        return self._calls.changing(action, lambda w: editor.save(w, typed), sweep=True)

    # Other changes

    def check_proposal(self, proposal_id: str, seen: str) -> None:
        self._calls.reading(lambda w: review.check_unchanged(w, proposal_id, seen))

    def pin(self, key: str, version: str, *, pinned: bool) -> Saved:
        return self._configure(key, version, Setup(pinned=pinned), accept=False)

    def accept(self, key: str, version: str) -> Saved:
        """Make the lines that others added the user's own."""
        return self._configure(key, version, Setup(), accept=True)

    def forget_note(self, key: str, version: str) -> Forgotten:
        def work(w: Workspace) -> Forgotten:
            found = w.files.resolve(key)
            return consequences.on_links(w, found, partial(removal.forget, w, found, version))

        return self._calls.changing("forget", work, sweep=True)

    def restore(self, key: str, version: str, if_version: str) -> Saved:
        """Bring back `version`. An empty `if_version` stands for whatever the note is now."""

        def work(w: Workspace) -> Saved:
            found = read.resolve_with_history(w, key)
            with w.locked():
                if if_version:
                    w.writer.check_version(found, if_version)
                return write.restore(w, found, version)

        return self._calls.changing("restore", work, sweep=True)

    def _configure(self, key: str, version: str, setup: Setup, *, accept: bool) -> Saved:
        def work(w: Workspace) -> Saved:
            return configure(w, w.files.resolve(key), setup, accept=accept, if_version=version)

        return self._calls.changing("slot", work, sweep=True)
