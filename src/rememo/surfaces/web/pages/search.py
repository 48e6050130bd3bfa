"""Finding notes, messages and commits, in one project or in all."""

import re
from collections.abc import Iterator
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from starlette.responses import Response

from rememo.core.entries import SAID_BY
from rememo.core.format import blocks
from rememo.core.format.keys import SCOPES
from rememo.core.format.note import TYPES, Note
from rememo.core.text import folded, headline, one_line
from rememo.errors import RememoError
from rememo.notes import read
from rememo.recall.filters import Filters
from rememo.recall.results import hits as search
from rememo.records import Hit, NoteSummary
from rememo.store.index import catalog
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
    rows: list[tuple[str, ListedItem]]  # each with its project's id
    more: int  # the limit that "Show more" asks for; 0 if these are all
    is_filtered: bool
    warnings: list[str]


def listing(visit: Visit) -> Response:
    return visit.render(
        "notes",
        types=_TYPE_CHOICES,
        scopes=SCOPES,
        statuses=_STATUS_CHOICES,
        speakers=SAID_BY,
        found=_search_projects(visit),
    )


def results(visit: Visit) -> Response:
    """Only the list, for a page that is already open."""
    return visit.render("results", found=_search_projects(visit))


def _search_projects(visit: Visit) -> Found:
    wanted = Wanted(visit["q"], visit["type"], visit["scope"], visit["status"], visit["speaker"])
    limit, (current, names) = visit.limit(_PAGE), visit.projects
    lists, warnings = [], list[str]()
    for project in names if visit["all"] else [current]:
        there = visit if project == current else Visit(visit.site, {"project": project})
        try:
            found = there.query(_find, wanted, limit + 1)
            lists.append([(project, item) for item in found[: limit + 1]])
            warnings += there.look_up(lambda workspace: workspace.files.problems())
        except RememoError as error:
            if not visit["all"]:
                raise
            warnings.append(f"{names[project]} was not searched. {error}")
    rows = _interleave(lists)
    if wanted.words:
        rows.sort(key=lambda row: row[1].weak)
    else:
        rows.sort(key=lambda row: row[1].date, reverse=True)
    more = limit * 2 if len(rows) > limit else 0
    return Found(rows[:limit], more, any(wanted), list(dict.fromkeys(warnings)))


def _interleave(lists: list[list[tuple[str, ListedItem]]]) -> list[tuple[str, ListedItem]]:
    """The projects' rows in turns, as their scores do not compare. A personal note comes once."""
    unique: dict[object, tuple[str, ListedItem]] = {}
    for project, item in filter(None, chain(*zip_longest(*lists))):
        is_personal = item.key.startswith("personal:")
        unique.setdefault(item.key if is_personal else (project, item), (project, item))
    return list(unique.values())


def _find(workspace: Workspace, wanted: Wanted, limit: int) -> list[ListedItem]:
    """The best matches first or, if no text is given, the newest."""
    if wanted.status in ("retired", "forgotten") and not wanted.speaker:
        return [*islice(_find_out_of_use(workspace, wanted), limit)]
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
    keys = [note.key for note in _list_notes(workspace, wanted)]
    if not wanted.words:
        return [items.of_note(note) for note in catalog.find_all(workspace.index, keys[:limit])]
    found = _search(workspace, wanted, limit, Filters(keys=frozenset(keys)))
    for kind in _HISTORY if may_be_history and not wanted.type else ():
        found += _search(workspace, wanted, limit, Filters(kind))
    return sorted(found, key=lambda item: item.weak)


def _list_notes(workspace: Workspace, wanted: Wanted) -> list[NoteSummary]:
    """The notes that pass the filters, newest first."""
    text, kind, scope, status, _ = wanted
    if scope not in ("", *SCOPES) or status not in ("", *read.LISTED_STATUSES):
        return []
    notes = read.listing(workspace, read.ListFilter(kind, None, scope, status, None, None)).notes
    is_narrowed = kind or status or text.strip()  # Else slots are left to the rules.
    return [note for note in notes if is_narrowed or note.type != "slot"]


def _search(workspace: Workspace, wanted: Wanted, limit: int, filters: Filters) -> list[ListedItem]:
    hits = search(workspace, wanted.text, limit, filters).hits
    return [_of_hit(workspace, hit, wanted.words) for hit in hits]


def _of_hit(workspace: Workspace, hit: Hit, words: list[str]) -> ListedItem:
    text = hit.text
    if note := catalog.find(workspace.index, hit.key) if hit.kind == "note" else None:
        item = items.of_note(note)
    elif hit.kind == "commit":
        item = items.describe(workspace, hit.key)
        text = text.removeprefix(item.title)
    else:
        speaker = hit.name.replace("_", " ")
        item = ListedItem(hit.key, hit.kind, "", "", hit.date, ref=hit.ref, author=speaker)
    return item._replace(text=items.plain(_snippet(text, words)), weak=hit.weak)


def _find_out_of_use(workspace: Workspace, wanted: Wanted) -> Iterator[ListedItem]:
    """The retired or forgotten notes that hold every word. Ranked search leaves them out."""
    forgotten = {str(key): note for key, _, note in read.forgotten_notes(workspace)}
    for listed in _list_notes(workspace, wanted):
        stored = workspace.files.usable(listed.key)
        note = stored.note if stored else forgotten.get(listed.key, Note())
        body = workspace.redact(blocks.without_markers(note.body))
        text = folded(" ".join([listed.key, note.name, note.text("description"), *note.when, body]))
        if all(folded(word) in text for word in wanted.words):
            snippet = items.plain(_snippet(body, wanted.words))
            yield ListedItem(
                listed.key, listed.type, listed.name, snippet, listed.updated, listed.status
            )


def _snippet(text: str, words: list[str]) -> str:
    """One line of the text, starting a little before the first of the words."""
    text = one_line(text)
    first = re.search("|".join(map(re.escape, words)), text, re.I)
    if not first or first.start() < _SNIPPET // 2:
        return headline(text, _SNIPPET)
    start = first.start() - _SNIPPET // 4
    start = text.find(" ", start, first.start()) + 1 or start
    return "…" + headline(text[start : start + 2 * _SNIPPET], _SNIPPET)
