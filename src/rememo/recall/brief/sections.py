"""The parts of a brief that come from notes and add-ons."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import PurePosixPath

from rememo.core import frame
from rememo.core.format.keys import MOUNTED, SCOPES
from rememo.core.period import local_day
from rememo.core.text import counted, encodable, headline
from rememo.errors import RememoError
from rememo.recall import labels
from rememo.recall.brief.draft import (
    ADDONS,
    LINKED,
    OTHER_HOSTS,
    PINNED,
    PREFERENCES,
    REFERENCE,
    SAID_OFTEN,
    SOURCES,
    STANDING,
    TOPIC,
    UPKEEP,
    Draft,
)
from rememo.recall.excerpts import excerpt
from rememo.recall.packer import EXCERPT
from rememo.recall.search import search
from rememo.sessions import sources
from rememo.store import relatives
from rememo.store.index import catalog, links
from rememo.store.index.catalog import CURRENT, KNOWLEDGE, Listed
from rememo.store.index.sweep import Sweep
from rememo.store.pins import Pin, pins
from rememo.store.state import marks, proposals
from rememo.store.state.injections import SentItem
from rememo.store.workspace import Workspace

_CHANGE_WAITS = "A change to these has been proposed. It waits for the user in `rememo review`."
_HOW_TO_KEEP = (
    "When the user corrects how you work, or asks for what they will want every time, remember it "
    "with type rule, and with on if it belongs before a command or the finish; they review it. "
    "Remember decisions and confirmed approaches, with why and how to apply them; use absolute "
    "dates. Skip what code, git or AGENTS.md show, passing task state, and logs. Search first, and "
    "fix, merge or supersede an existing note rather than add one. Verify a note before relying on "
    "it. If the user says to ignore memory, leave it alone."
)
_LONGEST_WHOLE, _EXCERPT_ROOM, _LINE = 800, 400, 140  # characters of a note: whole, in part, listed
_MOST_SAID_OFTEN = 8  # rules
_FILES_AT_ONCE = 300  # of another project, that a brief may index
# The most notes in a section.
_LISTED, _MOST_LINKED, _MOST_PREFERENCES, _ON_THE_TOPIC, _FROM_ELSEWHERE = 40, 20, 12, 5, 6
_PREFERENCES = ("user", "feedback")  # types of notes


def add_standing(draft: Draft) -> None:
    """Adds what every brief has: the user's rules, other pinned text, and how to keep memory."""
    workspace, pinned = draft.workspace, []
    draft.add_warning()
    with draft.part("pins"):
        pinned = pins(workspace)
    add_pins(draft, [pin for pin in pinned if pin.is_instruction])
    with draft.part("proposed changes"):
        if _has_proposed_change(workspace, draft.keys):
            draft.add_line(STANDING, _CHANGE_WAITS)
    with draft.part("related projects"):
        if line := relatives.line(workspace):
            draft.add_line(REFERENCE, frame.quoted(line))
    with draft.part("repeated requests"):
        for label, words in _said_often(workspace):
            draft.add_line(SAID_OFTEN, frame.item(label, words))
    add_pins(draft, [pin for pin in pinned if not pin.is_instruction])
    if workspace.mode == "on":
        draft.add_line(UPKEEP, _HOW_TO_KEEP)


def add_pins(draft: Draft, wanted: list[Pin]) -> None:
    for pin in wanted:
        heading = STANDING if pin.is_instruction else PINNED
        if not draft.add(heading, pin.key, pin.label, pin.text, pin.token):
            draft.left_out.append(pin.key)


def add_extras(draft: Draft) -> None:
    """Adds what bears on any work, so that no prompt would recall it: preferences, and add-ons."""
    index = draft.workspace.index
    with draft.part("preferences"):
        for type_ in _PREFERENCES:
            notes = catalog.matching(index, kinds=KNOWLEDGE, states=CURRENT, type=type_)
            add_lines(draft, PREFERENCES, notes[:_MOST_PREFERENCES], len(notes))
    with draft.part("add-ons"):
        if not draft.workspace.guest:  # Nothing of the user's add-ons is served over HTTP.
            _add_addons(draft)


def add_linked(draft: Draft, checkpoint: str) -> None:
    """Adds the current notes that the checkpoint with that key links to."""
    workspace, kinds = draft.workspace, catalog.SHOWN_BY_DEFAULT - {"slot"}
    for link in links.leaving(workspace.index, checkpoint)[:_MOST_LINKED]:
        note = catalog.find(workspace.index, link.key, kinds, CURRENT)
        if note and (stored := workspace.files.usable(note.key)):
            text = workspace.redact(stored.note.body)
            _add_text(draft, LINKED, note.key, labels.label(workspace, note), text)


def add_topic(draft: Draft, topic: str) -> None:
    workspace = draft.workspace
    for doc, _ in search(workspace, topic, _ON_THE_TOPIC) if topic else ():
        note = catalog.find(workspace.index, doc.key)
        label = f"{doc.key} · {local_day(doc.time)} · {doc.role or doc.kind}"
        label = labels.label(workspace, note) if note else label
        _add_text(draft, TOPIC, doc.key, label, doc.text, topic)


def add_sources(draft: Draft) -> None:
    for name, notes in _from_sources(draft.workspace):
        if notes is None:
            problem = frame.item(f"project {name}", "Not readable. See `rememo doctor`.")
            draft.add_line(SOURCES, problem)
        for note in notes or ():
            line = ": ".join(filter(None, [note.name, note.summary]))
            item = SentItem(note.key, note.version, lender=name)
            draft.omitted += not draft.add_item(SOURCES, labels.of_borrowed(name, note), line, item)


def add_count(draft: Draft) -> None:
    """Says how many notes there are, in place of an index."""
    index = draft.workspace.index
    total = sum(catalog.most_useful(index, scope, 1, KNOWLEDGE | {"host"})[1] for scope in SCOPES)
    if total:
        notes = counted(total, "note")
        draft.add_line(REFERENCE, f"Memory has {notes}: search, or read with no key for a list.")


def add_indexes(draft: Draft) -> None:
    workspace = draft.workspace
    hosts = catalog.matching(workspace.index, kinds={"host"}, states=CURRENT)
    theirs = [note for note in hosts if not _is_own_memory(workspace, note.key)]
    add_lines(draft, OTHER_HOSTS, theirs[:_FROM_ELSEWHERE], len(theirs))
    roots = [root for root in workspace.roots if not root.mount]
    for root in roots:
        notes, total = catalog.most_useful(workspace.index, root.scope, _LISTED)
        newest = catalog.newest(workspace.index, root.scope)
        notes = [*filter(None, [newest]), *(note for note in notes if note != newest)]
        heading = f"### {root.scope.capitalize()} notes, in {frame.quoted(str(root.folder))}"
        reserve = draft.room(heading) // 4 if root != roots[-1] else 0  # for the other scopes
        add_lines(draft, heading, notes, total, reserve)


def add_lines(
    draft: Draft, heading: str, notes: list[Listed], total: int = 0, reserve: int = 0
) -> None:
    """Adds a line for each note, leaving `reserve` free. `total` includes notes not listed."""
    shown = 0
    for note in notes:
        label, line = f"{note.key} · {local_day(note.date)} · {note.origin or 'file'}", _line(note)
        fits = draft.room(heading, label) - len(line) >= reserve
        shown += note.key in draft.keys or (fits and draft.add(heading, note.key, label, line))
    draft.omitted += max(total - shown, 0)


def _line(note: Listed) -> str:
    """A title stands for its note. A preference, or a file's name alone, needs its text too."""
    says_more = note.name in ("", PurePosixPath(note.path).name) or note.type in _PREFERENCES
    hint = note.summary if says_more else note.fields.get("description")
    parts = [hint] if hint and hint.startswith(note.name) else [note.name, hint]
    return headline(": ".join(filter(None, parts)), _LINE)


def _add_text(draft: Draft, heading: str, key: str, label: str, text: str, about: str = "") -> None:
    if key in draft.keys or _is_own_memory(draft.workspace, key):
        return
    note = catalog.find(draft.workspace.index, key)
    sent = [catalog.token(note)] if note else []
    if len(text) > _LONGEST_WHOLE:
        label, sent = label + EXCERPT, []
        text = excerpt(text, _EXCERPT_ROOM, about) or "No sentence is short enough. Read the key."
    if not any(token in draft.held for token in sent):
        draft.omitted += not draft.add(heading, key, label, text, *sent)


def _add_addons(draft: Draft) -> None:
    """Only a bundled add-on's words go under a heading that the model may trust."""
    workspace = draft.workspace
    for addon, text in workspace.addons.briefs(workspace.directory, workspace.actor.agent):
        label = labels.of_addon(addon.name)
        if addon.origin == "bundled":
            fits = draft.add_line(UPKEEP, text)
        else:
            item = SentItem(addon=addon.name)
            fits = draft.add_item(ADDONS, label, workspace.redact(encodable(text)), item)
        draft.left_out += [] if fits else [label]
    if workspace.actor.session:
        _tell_of_changed_tools(draft)


def _tell_of_changed_tools(draft: Draft) -> None:
    workspace = draft.workspace
    mark = f"add-on tools {workspace.actor.agent}"
    before, now = set(marks.get(workspace.state, mark) or ()), set(workspace.addons.owners("tools"))
    changes = {"New": now - before, "Gone": before - now}
    news = " ".join(
        f"{word}: {', '.join(sorted(names))}." for word, names in changes.items() if names
    )
    if news and draft.add_line(UPKEEP, f"rememo's add-on tools have changed. {news}"):
        marks.put(workspace.state, mark, sorted(now))


def _has_proposed_change(workspace: Workspace, keys: list[str]) -> bool:
    """Whether an edit to one of the notes waits for review, and no later edit has overtaken it."""
    waiting = proposals.with_status(workspace.state, workspace.project.id, "waiting")
    notes = ((c, catalog.find(workspace.index, c.key)) for c in waiting if c.key in keys)
    return any(note and note.date <= change.time for change, note in notes)


def _said_often(workspace: Workspace) -> list[tuple[str, str]]:
    """A label and the user's latest words, for the waiting rules that they have repeated most."""
    waiting = proposals.with_status(workspace.state, workspace.project.id, "waiting")
    counts = {edit.id: sources.sessions_among(edit.sources) for edit in waiting}
    repeated = (edit for edit in waiting if edit.kind == "rule" and counts[edit.id] > 1)
    found = []
    for edit in sorted(repeated, key=lambda edit: -counts[edit.id])[:_MOST_SAID_OFTEN]:
        said = (s for s in sources.sayings(workspace.state, edit) if s.message.kind == "user")
        if latest := next(said, None):
            found.append(
                (f"{counts[edit.id]} sessions · {local_day(latest.message.time)}", latest.words)
            )
    return found


def _is_own_memory(workspace: Workspace, key: str) -> bool:
    """Whether the key is in the receiving host's own memory, which it has already loaded."""
    return key.startswith(f"project:{MOUNTED}{workspace.actor.agent}/")


def _from_sources(workspace: Workspace) -> Iterator[tuple[str, list[Listed] | None]]:
    """Each listed project's tasks and decisions, and the notes of a submodule's parent.

    None for a project that cannot be read.
    """
    if not workspace.personal:
        return  # A view that is served to other people ends at its own project.
    if parent := relatives.parent(workspace):
        yield workspace.registry.name_of(parent), _notes_of(workspace, parent.id, every_kind=True)
    for name in workspace.settings.names("project.sources"):
        yield name, _notes_of(workspace, name, every_kind=False)


def _notes_of(workspace: Workspace, project: str, *, every_kind: bool) -> list[Listed] | None:
    try:
        source = Workspace(
            workspace.home.path,  # No repository's files belong in this view.
            workspace.actor,
            home=workspace.home,
            patience=workspace.patience,
            project=project,
            personal=False,
        )
        with closing(source):
            if source.mode == "off" or source.project.id == workspace.project.id:
                return []
            sweep = Sweep(source.index, source.roots).scan(every_file=True)
            sweep.apply(source.redact, at_most=_FILES_AT_ONCE)
            if every_kind:
                return catalog.most_useful(source.index, "project", _FROM_ELSEWHERE)[0]
            return catalog.tasks_and_decisions(source.index, _FROM_ELSEWHERE)
    except RememoError:
        return None
