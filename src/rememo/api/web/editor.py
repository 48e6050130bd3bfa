"""Fills the editor's form from a note, and saves what comes back in it."""

from dataclasses import replace
from typing import NamedTuple

from rememo.core.format.keys import Key
from rememo.core.format.note import STATUSES, TYPES, Note, version_of
from rememo.core.text import digest, one_line
from rememo.errors import AlreadyExists, Conflict
from rememo.notes import consequences, write
from rememo.records import Saved
from rememo.store.fields import Details
from rememo.store.files import slots, succession
from rememo.store.index import catalog, successions
from rememo.store.similar import twin_of
from rememo.store.workspace import Workspace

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


def stored(workspace: Workspace, wanted: str) -> Form:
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


def successor_of(workspace: Workspace, wanted: str) -> Form:
    """The form for superseding a note: a copy of it, or of whatever has superseded it."""
    old = stored(
        workspace, successions.latest(workspace.index, str(workspace.files.resolve(wanted)))
    )
    expires = "" if old.status == "retired" else old.expires  # It may be in the past.
    return old._replace(key="", supersedes=old.key, status="", expires=expires).opened()


def after_conflict(workspace: Workspace, typed: Form) -> tuple[Form, Form | None]:
    """The form for a second try, and the note as it now is (None if it has gone).

    Fields that the user left alone take the note's new values, or saving would undo those.
    """
    key = str(workspace.files.resolve(typed.subject))
    key = successions.latest(workspace.index, key) if typed.supersedes else key
    if not workspace.files.usable(key):
        return typed._replace(supersedes="", version=NO_NOTE if typed.key else ""), None
    fresh = successor_of(workspace, key) if typed.supersedes else stored(workspace, key)
    began = dict(zip(_TYPED_FIELDS, typed.began.split(), strict=False))
    edited = [field for field, now in typed.digests().items() if now != began.get(field)]
    merged = fresh._replace(scope=typed.scope, **{field: getattr(typed, field) for field in edited})
    return merged, fresh


def circumstances(workspace: Workspace, form: Form) -> Circumstances:
    scopes = [root.scope for root in workspace.roots if not root.mount]
    if not form.subject:
        return Circumstances(scopes)
    key, note, _, path, _ = workspace.files.require(workspace.files.resolve(form.subject))
    limit = slots.limit_of(key, note) if key.is_slot else 0
    if note.problem:
        warning = f"This note cannot be saved here: {note.problem}. Fix {path}"
    elif key.is_slot and note.flag("read_only"):
        warning = "This slot is read-only, so it cannot be saved. Unlock it with `rememo slot set`."
    else:
        warning = succession.why_lapsed(workspace.index, key)
    return Circumstances(scopes, limit, slots.is_pinned(key, note), warning)


def save(workspace: Workspace, typed: Form) -> Saved:
    if not typed.key:
        return consequences.on_links(workspace, None, lambda: _create(workspace, typed))
    key = workspace.files.resolve(typed.key)
    old = stored(workspace, str(key)) if workspace.files.load(key) else Form()
    details = _changes(old, typed)

    def change() -> Saved:
        if old.key and Note(typed.text).body == old.text and details != Details():
            return write.set_fields(workspace, key, details, typed.version)
        return write.write(workspace, key, typed.text, details, typed.version, force=False)

    return consequences.of_rewriting(workspace, key, change)


def _create(workspace: Workspace, typed: Form) -> Saved:
    details = replace(
        _changes(Form(), typed), supersedes=typed.supersedes, cite=typed.cites.splitlines()
    )
    old = Key.parse(typed.supersedes) if typed.supersedes else None
    topic = old.path.rpartition("/")[0] if old and not old.is_mounted else None
    version = typed.version if old and typed.version else None
    if version:
        _check_unchanged(workspace, workspace.files.resolve(typed.supersedes), version)
    _check_no_rival_description(workspace, typed)
    return write.remember(workspace, typed.text, details, topic, typed.scope or None, version)


def _check_unchanged(workspace: Workspace, old: Key, version: str) -> None:
    """A note that has gone, or been superseded, conflicts like one that was edited."""
    workspace.writer.check_version(old, version)
    if later := successions.successors(workspace.index, str(old)):
        raise Conflict(f"{old} is already superseded by {later[0]}. Nothing was changed.")


def _check_no_rival_description(workspace: Workspace, typed: Form) -> None:
    """A repeat goes into the note that says it already, which has room for one description."""
    twin = twin_of(workspace, typed.text, name=typed.name.strip(), scope=typed.scope)
    if not twin or twin.key == typed.supersedes or not typed.description.strip():
        return
    if (theirs := stored(workspace, twin.key).description) not in ("", one_line(typed.description)):
        raise AlreadyExists(
            f"{twin.key} already says this, and is described as “{theirs}”. Nothing was saved. "
            "Leave the description empty to keep that one, or edit that note."
        )


def _changes(old: Form, new: Form) -> Details:
    """Only what the user changed, so that a value which the form cannot show is kept."""

    def changed(field: str) -> str | None:
        value: str = getattr(new, field).strip()
        return None if value == getattr(old, field).strip() else value

    when, paths = changed("when"), changed("paths")
    return Details(
        name=changed("name"),
        description=changed("description"),
        type=changed("type") or None,
        status=changed("status") or None,
        when=None if when is None else when.splitlines(),
        paths=None if paths is None else paths.splitlines(),
        expires=changed("expires"),
    )
