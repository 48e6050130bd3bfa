"""The editor: a new note, a change to one, or one that supersedes another."""

from contextlib import suppress

from starlette.responses import Response

from rememo.api.web.editor import NO_NOTE, Circumstances, Form
from rememo.core.format.note import STATUSES, TYPES
from rememo.core.text import unix_newlines
from rememo.errors import Conflict, NotFound, RememoError
from rememo.records import Saved
from rememo.surfaces.web.site import Visit, status_of

_OWN_TYPES = ("slot", "checkpoint")  # which rememo gives, and a person does not choose


def form(visit: Visit) -> Response:
    try:
        if visit["supersedes"]:
            return _form_page(visit, visit.web.form_to_supersede(visit["supersedes"]))
        return _form_page(visit, visit.web.form_to_edit(visit["key"]) if visit["key"] else Form())
    except NotFound as error:  # The browser may hold unsaved text, and needs a form to put it in.
        return _form_page(visit, Form(key=visit["key"], version=NO_NOTE), error)


def save(visit: Visit) -> Response:
    """Whatever is refused comes back in the form, so nothing that was typed is lost."""
    typed, theirs = _typed(visit), None
    try:
        saved = visit.web.save(typed)
    except RememoError as error:
        if isinstance(error, Conflict) and typed.subject:
            with suppress(RememoError):
                typed, theirs = visit.web.after_conflict(typed)
        return _form_page(visit, typed, error, theirs)
    return visit.done(_outcome(saved), saved, "note", key=saved.key)


def _typed(visit: Visit) -> Form:
    """The posted form. A field that the request leaves out stays as the note has it."""
    kept = Form()
    with suppress(RememoError):
        kept = visit.web.form_to_edit(visit["key"]) if visit["key"] else kept
    given = {name: unix_newlines(visit[name]) for name in Form._fields if name in visit.given}
    return kept._replace(version="", text="")._replace(**given)


def _address(visit: Visit) -> str:
    """The address at which the editing began. It is also the name of the browser's draft."""
    if visit["draft"].startswith("edit?"):
        return visit["draft"]
    project = visit["project"]
    with suppress(RememoError):
        project = visit.projects.current
    return visit.url("edit", project=project, key=visit["key"], supersedes=visit["supersedes"])


def _outcome(saved: Saved) -> str:
    if saved.repeat:
        return "This note already said so, and no second one was made."
    return "Saved." if saved.changed else "Nothing was changed."


def _form_page(
    visit: Visit, filled: Form, error: RememoError | None = None, theirs: Form | None = None
) -> Response:
    circumstances = Circumstances([filled.scope or "project"])
    with suppress(RememoError):  # The form must still come back with its text.
        circumstances = visit.web.circumstances(filled)
    return visit.render(
        "edit",
        status_of(error) if error else 200,
        _address(visit),
        form=filled,
        error=error,
        theirs=theirs,
        circumstances=circumstances,
        types=[kind for kind in TYPES if kind not in _OWN_TYPES or kind == filled.type],
        statuses=STATUSES,
    )
