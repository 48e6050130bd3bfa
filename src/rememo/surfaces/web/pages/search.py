"""Finding notes, messages and commits, in one project or in all."""

from itertools import chain, zip_longest
from typing import Any

from starlette.responses import Response

from rememo.api.web.items import Item
from rememo.api.web.search import STATUS_CHOICES, TYPE_CHOICES, Wanted
from rememo.api.web.service import Web
from rememo.core.format.keys import SCOPES
from rememo.errors import RememoError
from rememo.surfaces.web.site import Visit

_PAGE = 50


def listing(visit: Visit) -> Response:
    choices: dict[str, Any] = {"types": TYPE_CHOICES, "scopes": SCOPES, "statuses": STATUS_CHOICES}
    return visit.render("notes", **choices, **_found(visit))


def results(visit: Visit) -> Response:
    """Only the list, for a page that is already open."""
    return visit.render("results", **_found(visit))


def _found(visit: Visit) -> dict[str, Any]:
    wanted = Wanted(visit["q"], visit["type"], visit["scope"], visit["status"])
    limit, (current, names) = visit.limit(_PAGE), visit.projects
    lists, warnings = [], list[str]()
    for project in names if visit["all"] else [current]:
        web = visit.web if project == current else Web(visit.site.memory(project))
        try:
            found = web.find(wanted, limit + 1)
        except RememoError as error:
            if not visit["all"]:
                raise
            warnings.append(f"{names[project]} was not searched. {error}")
        else:
            lists.append([(project, item) for item in found.items])
            warnings += found.warnings
    rows = _interleaved(lists)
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


def _interleaved(lists: list[list[tuple[str, Item]]]) -> list[tuple[str, Item]]:
    """The projects' rows in turns, as their scores do not compare. A personal note comes once."""
    unique: dict[object, tuple[str, Item]] = {}
    for project, item in filter(None, chain(*zip_longest(*lists))):
        is_personal = item.key.startswith("personal:")
        unique.setdefault(item.key if is_personal else (project, item), (project, item))
    return list(unique.values())
