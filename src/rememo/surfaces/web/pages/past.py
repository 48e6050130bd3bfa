"""Past work: by day, and behind one file."""

from starlette.responses import Response

from rememo.errors import BadInput, NotFound
from rememo.surfaces.web.site import Visit, status_of

_SESSIONS = 50
_BEHIND_A_FILE = 10  # commits, and sessions


def timeline(visit: Visit) -> Response:
    limit = visit.limit(_SESSIONS)
    found = visit.web.past_work(visit["day"], visit["agent"], visit["branch"], limit)
    return visit.render("timeline", timeline=found, more=limit * 2 if found.has_more else 0)


def why(visit: Visit) -> Response:
    path, limit = visit["path"].strip(), visit.limit(_BEHIND_A_FILE)
    try:
        found = visit.web.why(path, limit) if path else None
    except (BadInput, NotFound) as error:
        return visit.render("why", status_of(error), why=None, error=error)
    notes = [visit.web.described(note.key) for note in found.notes] if found else []
    return visit.render("why", why=found, error=None, notes=notes, more=limit * 2)
