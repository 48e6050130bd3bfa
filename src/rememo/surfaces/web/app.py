"""The routes. All are one level below the token, so that every link is relative."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from urllib.parse import parse_qsl

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from rememo.errors import NotFound, RememoError
from rememo.surfaces.web.pages import (
    actions,
    edit,
    links,
    notes,
    past,
    recall,
    review,
    rules,
    search,
)
from rememo.surfaces.web.site import Site, Visit, status_of

Page = Callable[[Visit], Response]

_PAGES: dict[str, Page] = {
    "": review.inbox,
    "notes": search.listing,
    "results": search.results,
    "note": notes.note,
    "history": notes.history,
    "edit": edit.form,
    "rules": rules.listing,
    "review": review.inbox,
    "timeline": past.timeline,
    "why": past.why,
    "seen": recall.seen,
    "stop": actions.stop,
    "try": recall.try_prompt,
    "links": links.picture,
}
_FORMS: dict[str, Page] = {
    "save": edit.save,
    "forget": actions.forget,
    "retire": actions.retire,
    "pin": actions.pin,
    "restore": actions.restore,
    "switch-off": actions.switch_off,
    "stop-reading": actions.stop_reading,
    "add-rule": rules.add,
    "set-moment": rules.set_moment,
    "decide": review.decide,
    "decide-all": review.decide_all,
    "try": recall.try_prompt,  # A prompt may be long, and should stay out of browser history.
}


def application(site: Site, token: str) -> Starlette:
    routes = [
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        *(Route(f"/{name}", _endpoint(site, page)) for name, page in _PAGES.items()),
        *(Route(f"/{n}", _endpoint(site, form), methods=["POST"]) for n, form in _FORMS.items()),
        Route("/{unknown}", _endpoint(site, _no_such_page)),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _endpoint(site: Site, page: Page) -> Callable[[Request], Awaitable[Response]]:
    def respond(given: dict[str, str], is_form: bool) -> Response:
        visit = Visit(site, given)
        try:
            return page(visit)
        except RememoError as error:
            on_reload = visit.url("note" if visit["key"] else "notes", key=visit["key"])
            return visit.render(
                "error", status_of(error), on_reload if is_form else "", error=error
            )

    async def endpoint(request: Request) -> Response:
        form = parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
        given = {**request.query_params, **dict(form)}
        return await run_in_threadpool(respond, given, request.method == "POST")

    return endpoint


def _no_such_page(_: Visit) -> Response:
    raise NotFound("There is no such page.")
