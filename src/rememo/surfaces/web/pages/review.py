"""The opening page: what waits for the user, what is open, and anything wrong."""

from starlette.responses import Response

from rememo.core.text import counted, unix_newlines
from rememo.errors import RememoError
from rememo.learn import review
from rememo.surfaces.web import items
from rememo.surfaces.web.site import Visit, status_of


def inbox(visit: Visit, error: RememoError | None = None) -> Response:
    found = visit.memory.agenda()
    return visit.render(
        "review",
        status_of(error) if error else 200,
        visit.url("review"),
        inbox=found,
        unfinished=[(one, visit.look_up(items.describe, one.key)) for one in found.open],
        error=error,
        sources={
            one.id: visit.look_up(items.parse_source, one.sources[-1])
            for one in found.proposals
            if one.sources
        },
        notes={
            one.key: visit.look_up(items.describe, one.key) for one in found.proposals if one.key
        },
    )


def decide_all(visit: Visit) -> Response:
    """Settles the cards that were on the page, and none that has come since."""
    is_yes = visit["decision"] == "accept"
    done = visit.memory.review_all(accept=is_yes, ids=visit["ids"].split())
    settled = counted(len(done.settled), "proposal")
    text = " ".join([f"{'Accepted' if is_yes else 'Rejected'} {settled}.", *done.warnings])
    return visit.done(text, None, "review")


def decide(visit: Visit) -> Response:
    try:
        if visit["decision"] == "reject":
            visit.memory.review_reject(visit["id"])
            return visit.done("Rejected.", None, "review")
        text, proposed = unix_newlines(visit["text"]), unix_newlines(visit["proposed"])
        if text != proposed and "proposed" in visit.given:
            visit.query(review.check_unchanged, visit["id"], proposed)
        saved = visit.memory.review_accept(
            visit["id"],
            text=None if text == proposed else text,
            scope=visit["scope"] or None,
            keep_both=visit["decision"] == "keep-both",
        )
    except RememoError as error:
        return inbox(visit, error)  # The template puts the edited wording back.
    text = (
        f"Accepted into {saved.key}." if saved.version else f"Accepted: {saved.key} is forgotten."
    )
    return visit.done(text, saved, "review")
