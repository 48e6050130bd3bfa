"""Finding notes, messages and commits, in one project or in all."""

import re
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from starlette.responses import Response

from rememo.api.operations import READ, run
from rememo.core.entries import SAID_BY
from rememo.core.format import blocks
from rememo.core.format.keys import SCOPES
from rememo.core.format.note import TYPES, Note
from rememo.core.text import headline, one_line
from rememo.errors import RememoError
from rememo.notes import read
from rememo.recall.filters import Filters
from rememo.recall.results import hits as search
from rememo.records import Hit
from rememo.store.index import catalog
from rememo.store.index.catalog import Listed
from rememo.store.index.links import folded
from rememo.store.workspace import Workspace
from rememo.surfaces.web import items
from rememo.surfaces.web.items import ListedItem
from rememo.surfaces.web.markdown import MOST_WORDS
from rememo.surfaces.web.site import Visit

_PAGE = 50
_HISTORY = ("message", "commit")
_TYPE_CHOICES = (*TYPES, *_HISTORY)
_STATUS_CHOICES = ("pinned", "open", "done", "retired", "forgotten")

_SNIPPET = 220  # characters


class Wanted(NamedTuple):
    """The search box and the filters. An empty one lets everything pass."""

    text: str
    type: str
    scope: str
    status: str
    speaker: str

    @property
    def words(self) -> list[str]:
        return self.text.split()[:MOST_WORDS]


class Found(NamedTuple):
    items: list[ListedItem]
    warnings: tuple[str, ...]


def listing(visit: Visit) -> Response:
    choices: dict[str, Any] = {
        "types": _TYPE_CHOICES,
        "scopes": SCOPES,
        "statuses": _STATUS_CHOICES,
        "speakers": SAID_BY,
    }
    return visit.render("notes", **choices, **_list_rows(visit))


def results(visit: Visit) -> Response:
    """Only the list, for a page that is already open."""
    return visit.render("results", **_list_rows(visit))


def _list_rows(visit: Visit) -> dict[str, Any]:
    wanted = Wanted(visit["q"], visit["type"], visit["scope"], visit["status"], visit["speaker"])
    limit, (current, names) = visit.limit(_PAGE), visit.projects
    lists, warnings = [], list[str]()
    for project in names if visit["all"] else [current]:
        memory = visit.memory if project == current else visit.site.memory(project)
        try:
            found = run(memory, READ, _find, wanted, limit + 1)
        except RememoError as error:
            if not visit["all"]:
                raise
            warnings.append(f"{names[project]} was not searched. {error}")
        else:
            lists.append([(project, item) for item in found.items])
            warnings += found.warnings
    rows = _interleave(lists)
    if wanted.words:
        rows.sort(key=lambda row: row[1].weak)
    else:
        rows.sort(key=lambda row: row[1].date, reverse=True)
    return {
        "rows": rows[:limit],
        "more": limit * 2 if len(rows) > limit else 0,
        "is_filtered": any(wanted),
        "problems": list(dict.fromkeys(warnings)),
    }


def _interleave(lists: list[list[tuple[str, ListedItem]]]) -> list[tuple[str, ListedItem]]:
    """The projects' rows in turns, as their scores do not compare. A personal note comes once."""
    unique: dict[object, tuple[str, ListedItem]] = {}
    for project, item in filter(None, chain(*zip_longest(*lists))):
        is_personal = item.key.startswith("personal:")
        unique.setdefault(item.key if is_personal else (project, item), (project, item))
    return list(unique.values())


def _find(workspace: Workspace, wanted: Wanted, limit: int) -> Found:
    """The best matches first or, if no text is given, the newest."""
    return Found(_find_items(workspace, wanted, limit)[:limit], workspace.files.problems())


def _find_items(workspace: Workspace, wanted: Wanted, limit: int) -> list[ListedItem]:
    if wanted.status == "forgotten" and not wanted.speaker:
        return _find_forgotten(workspace, wanted)
    may_be_history = wanted.scope in ("", "project") and not wanted.status
    if wanted.speaker:
        is_possible = may_be_history and wanted.type in ("", "message")
        said = Filters.parse(workspace, None, None, None, None, wanted.speaker)
        return _search(workspace, wanted, limit, said) if is_possible else []
    if wanted.type in _HISTORY:
        return _search(workspace, wanted, limit, Filters(wanted.type)) if may_be_history else []
    if wanted.words and not (wanted.type or wanted.scope or wanted.status):
        hits = _search(workspace, wanted, limit, Filters())
        if pasted := catalog.find(workspace.index, wanted.text.strip()):  # A key was given.
            return [items.of_note(pasted), *(hit for hit in hits if hit.key != pasted.key)]
        return hits
    keys = _note_keys(workspace, wanted)
    if not wanted.words:
        return [items.of_note(note) for note in catalog.find_all(workspace.index, keys[:limit])]
    if wanted.status == "retired":
        return _find_retired(workspace, wanted, limit, keys)
    found = _search(workspace, wanted, limit, Filters(keys=frozenset(keys)))
    for kind in _HISTORY if may_be_history and not wanted.type else ():
        found += _search(workspace, wanted, limit, Filters(kind))
    return sorted(found, key=lambda item: item.weak)


def _note_keys(workspace: Workspace, wanted: Wanted) -> list[str]:
    """The keys of the notes that pass the filters, newest first."""
    text, kind, scope, status, _ = wanted
    if scope not in ("", *SCOPES) or status not in ("", *read.LISTED_STATUSES):
        return []
    notes = read.listing(workspace, read.ListFilter(kind, None, scope, status, None, None)).notes
    is_narrowed = kind or status or text.strip()  # Else slots are left to the rules.
    return [note.key for note in notes if is_narrowed or note.type != "slot"]


def _search(workspace: Workspace, wanted: Wanted, limit: int, filters: Filters) -> list[ListedItem]:
    hits = search(workspace, wanted.text, limit, filters).hits
    return [_of_hit(workspace, hit, wanted.words) for hit in hits]


def _of_hit(workspace: Workspace, hit: Hit, words: list[str]) -> ListedItem:
    if note := catalog.find(workspace.index, hit.key) if hit.kind == "note" else None:
        return _of_passage(note, hit.text, words)._replace(weak=hit.weak)
    if hit.kind == "commit":
        commit = items.describe(workspace, hit.key)
        snippet = _snippet(hit.text.removeprefix(commit.title), words)
        return commit._replace(text=snippet, weak=hit.weak)
    message = ListedItem(hit.key, hit.kind, "", _snippet(hit.text, words), hit.date, ref=hit.ref)
    return message._replace(author=hit.name.replace("_", " "), weak=hit.weak)


def _of_passage(note: Listed, passage: str, words: list[str]) -> ListedItem:
    return items.of_note(note)._replace(text=items.plain(_snippet(passage, words)))


def _find_retired(
    workspace: Workspace, wanted: Wanted, limit: int, keys: list[str]
) -> list[ListedItem]:
    """The retired notes that hold every word. Ranked search would leave them out."""
    stored = filter(None, map(workspace.files.usable, keys))
    holding = (s for s in stored if _holds(str(s.key), s.note, wanted.words))
    bodies = {str(s.key): workspace.redact(s.note.body) for s in islice(holding, limit)}
    notes = catalog.find_all(workspace.index, bodies)
    return [_of_passage(note, bodies[note.key], wanted.words) for note in notes]


def _holds(key: str, note: Note, words: list[str]) -> bool:
    text = " ".join([key, note.name, note.text("description"), *note.when, note.body])
    return all(folded(word) in folded(text) for word in words)


def _find_forgotten(workspace: Workspace, wanted: Wanted) -> list[ListedItem]:
    found = []
    for key, time, note in read.forgotten_notes(workspace):
        kind = note.type or "project"
        if (
            _holds(str(key), note, wanted.words)
            and wanted.type in ("", kind)
            and wanted.scope in ("", key.scope)
        ):
            snippet = items.plain(_snippet(blocks.without_markers(note.body), wanted.words))
            found.append(ListedItem(str(key), kind, note.name, snippet, time, "forgotten"))
    return found


def _snippet(text: str, words: list[str]) -> str:
    """One line of the text, starting a little before the first of the words."""
    text = one_line(text)
    first = re.search("|".join(map(re.escape, words)), text, re.I)
    if not first or first.start() < _SNIPPET // 2:
        return headline(text, _SNIPPET)
    start = first.start() - _SNIPPET // 4
    start = text.find(" ", start, first.start()) + 1 or start
    return "…" + headline(text[start : start + 2 * _SNIPPET], _SNIPPET)
