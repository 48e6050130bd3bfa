"""Finding notes, messages and commits, in one project or in all."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

from starlette.responses import Response

from rememo.api import other_projects
from rememo.core.entries import SAID_BY
from rememo.core.format import blocks
from rememo.core.format.keys import SCOPES
from rememo.core.format.note import TYPES, Note
from rememo.core.text import folded, headline, one_line
from rememo.notes import history, read
from rememo.recall.filters import Filters
from rememo.recall.results import hits as search
from rememo.records import Hit, NoteSummary
from rememo.store.index import catalog, selection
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
    rows: list[tuple[str, ListedItem]]  # each with its project's name, if that is another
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
        found=visit.query(_search_projects, visit),
    )


def results(visit: Visit) -> Response:
    """Only the list, for a page that is already open."""
    return visit.render("results", found=visit.query(_search_projects, visit))


def _search_projects(workspace: Workspace, visit: Visit) -> Found:
    wanted = Wanted(visit["q"], visit["type"], visit["scope"], visit["status"], visit["speaker"])
    limit, every = visit.limit(_PAGE), bool(visit["all"])
    find = partial(_find, wanted)
    own = find(workspace, limit + 1)
    if wanted.words or every:
        rows, warnings = other_projects.extend(workspace, own, find, wanted.text, limit + 1, every)
    else:  # It is the list of this project's notes, and no search.
        rows, warnings = [("", item) for item in own], []
    more = limit * 2 if len(rows) > limit else 0
    return Found(rows[:limit], more, any(wanted), [*workspace.files.problems(), *warnings])


def _find(wanted: Wanted, workspace: Workspace, limit: int) -> list[ListedItem]:
    """One project's best matches first or, if no text is given, its newest."""
    admits_history = wanted.scope in ("", "project") and not wanted.status
    if wanted.speaker or wanted.type in _HISTORY:
        is_possible = admits_history and wanted.type in ("", *_HISTORY)
        said = Filters.parse(workspace, None, None, None, None, wanted.speaker)
        filters = said._replace(kind=wanted.type or None)
        return _search(workspace, wanted, limit, filters) if is_possible else []
    if wanted.status in ("retired", "forgotten"):
        return [*islice(_find_out_of_use(workspace, wanted), limit)]
    if wanted.words and not (wanted.type or wanted.scope or wanted.status):
        hits = _search(workspace, wanted, limit, Filters())
        if pasted := catalog.find(workspace.index, wanted.text.strip()):  # A key was given.
            return [items.of_note(pasted), *(hit for hit in hits if hit.key != pasted.key)]
        return hits
    keys = [note.key for note in _list_notes(workspace, wanted)]
    if not wanted.words:
        return [items.of_note(note) for note in catalog.find_all(workspace.index, keys[:limit])]
    if admits_history and not wanted.type:
        keys += selection.history_keys(workspace.index)
    return _search(workspace, wanted, limit, Filters(keys=frozenset(keys)))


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
    return item._replace(text=items.plain(_snippet(text, words)), score=hit.score, weak=hit.weak)


def _find_out_of_use(workspace: Workspace, wanted: Wanted) -> Iterator[ListedItem]:
    """The retired or forgotten notes that hold every word. Ranked search leaves them out."""
    forgotten = {str(key): note for key, _, note in history.forgotten_notes(workspace)}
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
