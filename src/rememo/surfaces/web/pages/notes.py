"""Reading a note and its past, a conversation, or a commit."""

from dataclasses import replace

from starlette.responses import Response

from rememo.api.web.editor import NO_NOTE
from rememo.records import Shown
from rememo.surfaces.web.site import Visit

_MESSAGES = 40  # on each side of the one that was asked for


def note(visit: Visit) -> Response:
    shown = visit.web.show(visit["key"])
    if shown.type == "conversation" and not shown.path:
        return _conversation(visit, shown)
    if shown.type == "commit" and not shown.path:
        return visit.render("commit", commit=shown)
    return visit.render("note", note=shown, around=visit.web.surroundings(shown))


def history(visit: Visit) -> Response:
    key, revisions = visit.web.history(visit["key"])
    latest = revisions[0].version
    is_forgotten = latest.action != "current"
    return visit.render(
        "history",
        key=key,
        revisions=list(zip(revisions, [*revisions[1:], None], strict=True)),
        is_forgotten=is_forgotten,
        if_version=NO_NOTE if is_forgotten else latest.version,
    )


def _conversation(visit: Visit, whole: Shown) -> Response:
    """The messages around the one that `at` names, or else the first ones."""
    said, limit = whole.messages, visit.limit(_MESSAGES)
    hit = next((place for place, message in enumerate(said) if message.ref == visit["at"]), None)
    start, stop = max((hit or 0) - limit, 0), min((hit or 0) + limit + 1, len(said))
    _, agent, session = whole.key.split("/", 2)
    return visit.render(
        "conversation",
        shown=replace(whole, messages=said[start:stop], earlier=start, later=len(said) - stop),
        heading=visit.web.described(whole.key).heading,
        agent=agent,
        session=session,
        hit=hit,
        more=limit * 2,
    )
