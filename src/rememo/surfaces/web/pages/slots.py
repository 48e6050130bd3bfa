"""The slots, and how full they are."""

from starlette.responses import Response

from rememo.surfaces.web.site import Visit


def listing(visit: Visit) -> Response:
    cards, pinned = visit.web.slots()
    left_out = visit.web.pins_left_out()
    return visit.render("slots", cards=cards, pinned_notes=pinned, left_out=left_out)


def accept(visit: Visit) -> Response:
    saved = visit.web.accept(visit["key"], visit["version"])
    text = "Those lines now count as your own." if saved.changed else "No line was waiting."
    return visit.done(text, saved, "slots")
