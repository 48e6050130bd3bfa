"""The editor: a new note, a change to one, or one that supersedes another."""

from contextlib import suppress
from typing import Any, NamedTuple

from starlette.responses import Response

from rememo.core.format.keys import Key
from rememo.core.format.note import CHOSEN_TYPES, STATUSES, TYPES, Note, version_of
from rememo.core.text import digest, one_line, unix_newlines
from rememo.errors import Conflict, NotFound, RememoError
from rememo.notes import history
from rememo.records import Saved
from rememo.store.files import slots, superseding
from rememo.store.index import catalog, successions
from rememo.store.workspace import Workspace
from rememo.surfaces.web.site import Visit, status_of

NO_NOTE = version_of(b"")  # the version of a note that does not exist
_TYPED_FIELDS = (
    *("name", "description", "type", "status"),
    *("when", "paths", "expires", "cites", "text"),
)


class Form(NamedTuple):
    """The editor's fields. With no key it makes a new note. A list has one item on each line."""

    key: str = ""
    supersedes: str = ""
    version: str = ""  # of the note that either of those names
    began: str = ""  # a digest of each typed field as the form opened, to tell which were edited
    scope: str = ""
    name: str = ""
    description: str = ""
    type: str = ""
    status: str = ""
    when: str = ""
    paths: str = ""
    expires: str = ""
    cites: str = ""
    text: str = ""

    @property
    def subject(self) -> str:
        """The key of the note that is edited or superseded."""
        return self.key or self.supersedes

    def digests(self) -> dict[str, str]:
        return {field: digest(getattr(self, field).strip(), 8) for field in _TYPED_FIELDS}

    def opened(self) -> "Form":
        """The form, with its present values on record as those that the user began from."""
        return self._replace(began=" ".join(self.digests().values()))


class Circumstances(NamedTuple):
    """What the editor shows around the form."""

    scopes: list[str]  # that can be written
    limit: int = 0  # in characters, if the subject is a slot
    is_pinned: bool = False
    warning: str = ""  # why the subject cannot be saved, or stays retired whatever its status
    is_forgotten: bool = False


def form(visit: Visit) -> Response:
    try:
        if visit["supersedes"]:
            return _render_form(visit, visit.query(_form_to_supersede, visit["supersedes"]))
        return _render_form(
            visit, visit.query(_form_to_edit, visit["key"]) if visit["key"] else Form()
        )
    except NotFound as error:  # The browser may hold unsaved text, and needs a form to put it in.
        return _render_form(visit, Form(key=visit["key"], version=NO_NOTE), error)


def save(visit: Visit) -> Response:
    """Whatever is refused comes back in the form, so nothing that was typed is lost."""
    typed, theirs = _read_form(visit), None
    try:
        saved = _save(visit, typed)
    except RememoError as error:
        if isinstance(error, Conflict) and typed.subject:
            with suppress(RememoError):
                typed, theirs = visit.query(_merge_after_conflict, typed)
        return _render_form(visit, typed, error, theirs)
    return visit.done(_outcome(saved), saved, "note", key=saved.key)


def _read_form(visit: Visit) -> Form:
    """The posted form. A field that the request leaves out stays as the note has it."""
    kept = Form()
    with suppress(RememoError):
        kept = visit.query(_form_to_edit, visit["key"]) if visit["key"] else kept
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


def _render_form(
    visit: Visit, filled: Form, error: RememoError | None = None, theirs: Form | None = None
) -> Response:
    circumstances = Circumstances([filled.scope or "project"])
    with suppress(RememoError):  # The form must still come back with its text.
        circumstances = visit.look_up(_load_circumstances, filled)
    return visit.render(
        "edit",
        status_of(error) if error else 200,
        _address(visit),
        form=filled,
        error=error,
        theirs=theirs,
        circumstances=circumstances,
        types=[kind for kind in TYPES if kind in CHOSEN_TYPES or kind == filled.type],
        statuses=STATUSES,
    )


def _form_to_edit(workspace: Workspace, wanted: str) -> Form:
    """The form for editing a note."""
    key, note, version, _, _ = workspace.files.require(workspace.files.resolve(wanted))
    is_retired = catalog.is_retired(workspace.index, str(key))
    status = "retired" if is_retired else note.text("status").lower()
    return Form(
        key=str(key),
        version=version,
        scope=key.scope,
        name=one_line(note.name),
        description=one_line(note.text("description")),
        type=note.type if note.type in TYPES else "",
        status=status if status in STATUSES else "",
        when="\n".join(note.when),
        paths="\n".join(note.paths),
        expires=note.expires,
        cites="\n".join(note.items("cites")),
        text=note.body,
    ).opened()


def _form_to_supersede(workspace: Workspace, wanted: str) -> Form:
    """The form for superseding a note: a copy of it, or of whatever has superseded it."""
    old = _form_to_edit(
        workspace, successions.latest(workspace.index, str(workspace.files.resolve(wanted)))
    )
    expires = "" if old.status == "retired" else old.expires  # It may be in the past.
    return old._replace(key="", supersedes=old.key, status="", expires=expires).opened()


def _merge_after_conflict(workspace: Workspace, typed: Form) -> tuple[Form, Form | None]:
    """The form for a second try, and the note as it now is (None if it has gone).

    Fields that the user left alone take the note's new values, or saving would undo those.
    """
    key = str(workspace.files.resolve(typed.subject))
    key = successions.latest(workspace.index, key) if typed.supersedes else key
    if not workspace.files.usable(key):
        return typed._replace(supersedes="", version=NO_NOTE if typed.key else ""), None
    fresh = (
        _form_to_supersede(workspace, key) if typed.supersedes else _form_to_edit(workspace, key)
    )
    began = dict(zip(_TYPED_FIELDS, typed.began.split(), strict=False))
    edited = [field for field, now in typed.digests().items() if now != began.get(field)]
    merged = fresh._replace(scope=typed.scope, **{field: getattr(typed, field) for field in edited})
    return merged, fresh


def _load_circumstances(workspace: Workspace, form: Form) -> Circumstances:
    scopes = [root.scope for root in workspace.roots if not root.mount]
    if not form.subject:
        return Circumstances(scopes)
    if form.key and _forgotten_version(workspace, form.key):
        return Circumstances(scopes, is_forgotten=True)
    key, note, _, path, _ = workspace.files.require(workspace.files.resolve(form.subject))
    limit = slots.limit_of(key, note) if key.is_slot else 0
    if note.problem:
        warning = f"This note cannot be saved here: {note.problem}. Fix {path}"
    elif key.is_slot and note.flag("read_only"):
        warning = "This slot is read-only, so it cannot be saved. Unlock it with `rememo slot set`."
    else:
        warning = superseding.why_lapsed(workspace.index, key)
    return Circumstances(scopes, limit, slots.is_pinned(key, note), warning)


def _save(visit: Visit, typed: Form) -> Saved:
    if not typed.key:
        return _create(visit, typed)
    was_open = typed.version == NO_NOTE and typed.began
    if was_open and (last := visit.query(_forgotten_version, typed.key)):
        # The form shows only some of a note's fields, and the others are to come back too.
        restored = visit.memory.restore(typed.key, last, if_version=NO_NOTE)
        typed = typed._replace(version=restored.version)
    old = Form()
    with suppress(NotFound):
        old = visit.query(_form_to_edit, typed.key)
    changes = _changes(old, typed)
    keeps_text = old.key and changes and Note(typed.text).body == old.text
    text = None if keeps_text else typed.text
    return visit.memory.write(typed.key, text, if_version=typed.version, **changes)


def _forgotten_version(workspace: Workspace, key: str) -> str:
    """The version that the note had when it was forgotten; empty if it was not."""
    with suppress(NotFound):
        latest = history.listing(workspace, key).versions[0]
        return latest.version if latest.action == "forget" else ""
    return ""


def _create(visit: Visit, typed: Form) -> Saved:
    """A note that supersedes another goes into that one's folder."""
    old = Key.parse(typed.supersedes) if typed.supersedes else None
    return visit.memory.remember(
        typed.text,
        topic=old.path.rpartition("/")[0] if old and not old.is_mounted else None,
        scope=typed.scope or None,
        supersedes=typed.supersedes,
        cite=typed.cites.splitlines(),
        if_version=typed.version if old and typed.version else None,
        **_changes(Form(), typed),
    )


def _changes(old: Form, new: Form) -> dict[str, Any]:
    """Only the fields that the user changed, so that a value which the form cannot show is kept."""

    def changed(field: str) -> str | None:
        value: str = getattr(new, field).strip()
        return None if value == getattr(old, field).strip() else value

    when, paths = changed("when"), changed("paths")
    arguments = {
        "name": changed("name"),
        "description": changed("description"),
        "type": changed("type") or None,
        "status": changed("status") or None,
        "when": None if when is None else when.splitlines(),
        "path": None if paths is None else paths.splitlines(),
        "expires": changed("expires"),
    }
    return {name: value for name, value in arguments.items() if value is not None}
