"""Puts the brief together from its parts, within the budget."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from rememo.core import error_log, frame
from rememo.core.database import is_damage
from rememo.core.format import rule
from rememo.core.period import local_day
from rememo.core.text import headline
from rememo.recall import labels
from rememo.recall.brief import addon_parts, sections, work
from rememo.recall.brief.offer import Offer, offer
from rememo.recall.brief.repeats import PROJECT_LINE, NewsPacker
from rememo.recall.excerpts import excerpt
from rememo.recall.packer import EXCERPT, Packed
from rememo.recall.search import search
from rememo.store import relatives
from rememo.store.index import catalog
from rememo.store.index.catalog import Listed
from rememo.store.pins import Pin, pins
from rememo.store.state import sessions
from rememo.store.state.injections import Item
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_STANDING = rule.HEADING
_UPKEEP = "## Keeping memory (rememo tools: search, remember, read, edit, forget)"
_REFERENCE = f"## {frame.WARNING} That holds for all below."
_PINNED = "### Pinned"
_SAID_OFTEN = "### Said by the user in several sessions, and not yet reviewed as a rule"
_TOPIC = "### On the topic"
_OPEN = "### Open tasks and decisions"
_LINKED = "### Linked from the checkpoint"
_SOURCES = "### From other projects, read-only; they describe those projects, not this one"
_LAST_WEEK = "### The last week in this folder"
_OTHER_HOSTS = "### In other agents' own memory, read-only"
_HEADINGS = [
    *(
        _STANDING,
        _UPKEEP,
        _REFERENCE,
        _PINNED,
        _SAID_OFTEN,
        work.OWN,
        work.EARLIER,
        _LINKED,
        work.OTHERS,
    ),
    *(_TOPIC, addon_parts.HEADING, _OPEN, _SOURCES, _LAST_WEEK, _OTHER_HOSTS),
]
_CHANGE_WAITS = "A change to these has been proposed. It waits for the user in `rememo review`."
_RULES = (
    "When the user corrects how you work, or asks for what they will want every time, remember it "
    "with type rule, and with on if it belongs before a command or the finish; they review it. "
    "Remember decisions and confirmed approaches, with why and how to apply them; use absolute "
    "dates. Skip what code, git or AGENTS.md show, passing task state, and logs. Search first, and "
    "fix, merge or supersede an existing note rather than add one. Verify a note before relying on "
    "it. If the user says to ignore memory, leave it alone."
)
# Characters: for the footer, a label, a text that is given whole, an excerpt, and a note's line.
_FOOTER_ROOM, _LABEL_ROOM, _LONGEST_WHOLE, _EXCERPT_ROOM, _LINE = 260, 120, 800, 400, 140
# The most notes: of each scope, on the topic, and from other hosts' memory.
_LISTED, _ON_THE_TOPIC, _FROM_OTHER_HOSTS = 60, 5, 8


class Brief:
    def __init__(
        self, workspace: Workspace, budget: int | None = None, *, held: Collection[str] = ()
    ) -> None:
        """`held` is what the session's context window has already been sent."""
        self._workspace = workspace
        self._budget = workspace.settings.number("brief.budget") if budget is None else budget
        self._packer = NewsPacker(self._budget, _HEADINGS, _FOOTER_ROOM, held)
        self._pins: list[Pin] = []
        with self._part("pins"):
            self._pins = pins(workspace)
        self._left_out: list[str] = []
        self._omitted = 0
        self.continues = ""  # the latest checkpoint of the line of work that was handed over

    def for_session(self, session: Session | None, source: str, topic: str = "") -> Packed:
        """The whole brief. Parts are added in the order of their claim on the budget."""
        workspace = self._workspace
        is_labelled = self._packer.add_line(_REFERENCE, PROJECT_LINE + frame.quoted(workspace.name))
        self._add_pins([pin for pin in self._pins if pin.is_instruction])
        with self._part("proposed changes"):
            if sections.has_proposed_change(workspace, self._packer.keys):
                self._packer.add_line(_STANDING, _CHANGE_WAITS)
        with self._part("related projects"):
            if line := relatives.line(workspace):
                self._packer.add_line(_REFERENCE, frame.quoted(line))
        with self._part("repeated requests"):
            for label, words in sections.said_often(workspace):
                self._packer.add_line(_SAID_OFTEN, frame.item(label, words))
        other_pins = [pin for pin in self._pins if not pin.is_instruction]
        offered = Offer()
        with self._part("checkpoint"):
            offered = offer(workspace, session, source)
        handed_over = work.Work(workspace, self._packer, offered)
        self.continues, full = offered.continues, offered.full
        with self._part("checkpoint"):
            texts = [_RULES, *(pin.text for pin in other_pins)]
            reserved = sum(len(text) + _LABEL_ROOM for text in texts)
            if full and not handed_over.add_checkpoint(full, reserved):
                self._left_out.append(full.key)
        self._add_pins(other_pins)
        if workspace.mode == "on":
            self._packer.add_line(_UPKEEP, _RULES)
        with self._part("add-ons"):
            self._left_out += addon_parts.add(workspace, session, self._packer, _UPKEEP)
        with self._part("other sessions"):
            self._omitted += handed_over.add_others()
        with self._part("topic"):
            self._add_topic(topic)
        with self._part("linked notes"):
            for note in sections.linked(workspace, full.key) if full else ():
                self._add_text(_LINKED, note.key, labels.label(workspace, note), self._body(note))
        self._add_orientation()
        packed = self._finish()
        if is_labelled:
            return packed
        self.continues = ""
        return Packed(omitted=packed.omitted + len(packed.keys))  # Nothing goes without a warning.

    def on_request(self, topic: str) -> Packed:
        """The brief that a command or tool asks for, for the caller's session if it has one."""
        actor = self._workspace.actor
        session = sessions.find(self._workspace.state, actor.agent, actor.session)
        return self.for_session(session, "startup", topic)

    def for_subagent(self) -> Packed:
        self._add_pins([pin for pin in self._pins if pin.is_instruction])
        return self._finish()

    def pins_left_out(self) -> list[str]:
        """The pinned notes that even an otherwise empty brief has no room for."""
        self._packer.add_line(_REFERENCE, PROJECT_LINE + self._workspace.name)
        self._add_pins(self._pins)
        return self._left_out

    def _add_pins(self, wanted: list[Pin]) -> None:
        for pin in wanted:
            heading = _STANDING if pin.is_instruction else _PINNED
            if not self._packer.add(heading, pin.key, pin.label, pin.text, pin.token):
                self._left_out.append(pin.key)

    @contextmanager
    def _part(self, name: str) -> Iterator[None]:
        """Logs a part of the brief that fails, so that the others still go out."""
        try:
            yield
        except Exception as error:
            if isinstance(error, sqlite3.Error) and is_damage(error):
                raise  # The caller rebuilds the index, and asks again.
            message = f"{type(error).__name__}: {error}"
            workspace = self._workspace
            error_log.record(workspace.home, f"brief, {name}", workspace.actor.session, message)

    def _add_orientation(self) -> None:
        with self._part("open tasks"):
            self._add_lines(_OPEN, sections.open_items(self._workspace))
        with self._part("other projects"):
            self._add_sources()
        with self._part("last week"):
            if not self._workspace.checkout:
                self._add_lines(_LAST_WEEK, sections.last_week(self._workspace))
        with self._part("other hosts"):
            elsewhere = sections.in_other_hosts(self._workspace)
            self._add_lines(_OTHER_HOSTS, elsewhere[:_FROM_OTHER_HOSTS], len(elsewhere))
        with self._part("index"):
            self._add_indexes()

    def _add_topic(self, topic: str) -> None:
        for doc, _ in search(self._workspace, topic, _ON_THE_TOPIC) if topic else ():
            note = catalog.find(self._workspace.index, doc.key)
            if not sections.is_own_memory(self._workspace, doc.key):
                label = f"{doc.key} · {local_day(doc.time)} · {doc.role or doc.kind}"
                label = labels.label(self._workspace, note) if note else label
                self._add_text(_TOPIC, doc.key, label, doc.text, topic)

    def _add_text(self, heading: str, key: str, label: str, text: str, about: str = "") -> None:
        if key not in self._packer.keys:
            note = catalog.find(self._workspace.index, key)
            is_whole = len(text) <= _LONGEST_WHOLE
            sent = [catalog.token(note)] if note and is_whole else []
            if not is_whole:
                label += EXCERPT
                text = (
                    excerpt(text, _EXCERPT_ROOM, about)
                    or "No sentence is short enough. Read the key."
                )
            self._omitted += not self._packer.add(heading, key, label, text, *sent)

    def _add_sources(self) -> None:
        for name, notes in sections.from_sources(self._workspace):
            if notes is None:
                problem = frame.item(f"project {name}", "Not readable. See `rememo doctor`.")
                self._packer.add_line(_SOURCES, problem)
            for note in notes or ():
                label = labels.of_borrowed(name, note)
                line = ": ".join(filter(None, [note.name, note.summary]))
                item = Item(note.key, note.version, lender=name)
                self._omitted += not self._packer.add_item(_SOURCES, item, label, line)

    def _add_indexes(self) -> None:
        roots = [root for root in self._workspace.roots if not root.mount]
        for position, root in enumerate(roots):
            notes, total = catalog.most_useful(self._workspace.index, root.scope, _LISTED)
            newest = catalog.newest(self._workspace.index, root.scope)
            if newest and (newest.type, newest.origin) != ("lesson", "extracted"):
                notes = [newest, *(note for note in notes if note != newest)]
            total -= sum(map(_is_unlisted, notes))
            notes = [note for note in notes if not _is_unlisted(note)]
            heading = f"### {root.scope.capitalize()} notes, in {frame.quoted(str(root.folder))}"
            # Leave a share for the scopes that follow.
            reserve = self._packer.room(heading) // 4 if position < len(roots) - 1 else 0
            self._add_lines(heading, notes, total, reserve)

    def _add_lines(
        self, heading: str, notes: list[Listed], total: int = 0, reserve: int = 0
    ) -> None:
        """Adds a line for each note, leaving `reserve` free. `total` includes notes not listed."""
        shown = 0
        for note in notes:
            label = f"{note.key} · {local_day(note.date)} · {note.origin or 'file'}"
            line = _line(note)
            fits = self._packer.room(heading, label) - len(line) >= reserve
            shown += note.key in self._packer.keys or (
                fits and self._packer.add(heading, note.key, label, line)
            )
        self._omitted += max(total - shown, 0)

    def _body(self, note: Listed) -> str:
        stored = self._workspace.files.usable(note.key)
        return self._workspace.redact(stored.note.body) if stored else ""

    def _finish(self) -> Packed:
        names = list(dict.fromkeys(self._left_out))
        parts = [*names, *([f"{self._omitted:,} more notes"] if self._omitted else [])]
        listing = frame.quoted(", ".join(parts))
        if len(listing.encode()) > _FOOTER_ROOM - 50:
            listing = f"{len(names)} pinned (read slots/) and {self._omitted:,} more notes"
        footer = f"Left out for room: {listing}. Read or search them."
        return self._packer.packed(self._omitted + len(names), footer)


def _line(note: Listed) -> str:
    """A title stands for its note, whose text recall brings when it matters.

    The user's preferences and corrections give their text too: they hold for any prompt.
    """
    says_more = not note.name or note.type in ("user", "feedback")
    hint = note.summary if says_more else note.fields.get("description")
    parts = [hint] if hint and hint.startswith(note.name) else [note.name, hint]
    return headline(": ".join(filter(None, parts)), _LINE)


def _is_unlisted(note: Listed) -> bool:
    """Whether it is a lesson that says little until its command fails."""
    return (note.type, note.origin) == ("lesson", "extracted") and note.name.startswith("`")
