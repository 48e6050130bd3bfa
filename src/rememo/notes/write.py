"""remember, write, append, replace and restore."""

import dataclasses
import time

from rememo import hosts
from rememo.core import clock
from rememo.core.format import keys
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.core.text import encodable, unix_newlines
from rememo.errors import (
    AlreadyExists,
    BadInput,
    BadKey,
    Conflict,
    NoMatch,
    NotFound,
    SeveralMatches,
)
from rememo.notes import history, read
from rememo.records import Saved
from rememo.store import consequences
from rememo.store.fields import Details, Fields
from rememo.store.files import slots, superseding, validate
from rememo.store.index import successions
from rememo.store.recovery import warning_on_failure
from rememo.store.similar import may_replace, twin_of
from rememo.store.workspace import Workspace

_SHORTEST_VERSION = 4  # characters that may stand for a whole version


def remember(
    workspace: Workspace,
    text: str,
    details: Details,
    topic: str | None,
    scope: str | None,
    if_version: str | None,
) -> Saved:
    """Save a fact under a new key, or add to the note that already says it."""
    clean = workspace.redact(_require_text(text))
    title = workspace.redact(details.name or "") or clean
    if workspace.actor.origin != "user":
        clean, title = workspace.gate.masked(clean), workspace.gate.masked(title)
    key = workspace.files.resolve(keys.generate(title, topic or ""), scope)
    key, warnings = _out_of_managed_folder(key, details)
    _check_superseded(workspace, details, if_version)  # so that a note which has gone conflicts
    fields = Fields(workspace, key, clean, details)
    with workspace.locked():  # Of two processes with the same fact, the second finds the first's.
        same = twin_of(workspace, clean, name=details.name, scope=scope and key.scope)
        twin = Key.parse(same.key) if same and same.key not in fields.replaced else None
        if (replaced := _check_superseded(workspace, details, if_version)) and not twin:
            _check_no_successor(workspace, replaced)

        def edit(old: Note | None) -> Note:
            if old and twin:
                note = fields.added_to(old, is_tracked=twin.scope == "team")
                if (was := old.text("description")) not in ("", note.text("description")):
                    warnings.append(f"Until now it was described as “{workspace.redact(was)}”.")
            else:
                note = fields.on(old or Note(text), is_new=not old)
            return note.with_source(_source(workspace, twin or key))

        saved = consequences.save(
            workspace, twin or key, edit, "remember", retiring=fields.replaced
        )
    saved = dataclasses.replace(
        saved,
        repeat=twin is not None,
        redacted=tuple(dict.fromkeys([*saved.redacted, *workspace.redaction(text).kinds])),
        warnings=(*warnings, *saved.warnings),
    )
    return saved if twin else _with_rivals(workspace, saved)


def write(
    workspace: Workspace,
    wanted: str,
    text: str | None,
    details: Details,
    topic: str | None,
    scope: str | None,
    if_version: str | None,
    force: bool,
) -> Saved:
    """Save a note under a given key. With no text, only its fields change."""
    key = workspace.files.resolve(wanted, scope, topic)
    if text is None:
        return set_fields(workspace, key, details, if_version)
    _check_not_a_history_key(workspace, key)
    fields = Fields(workspace, key, text if key.is_slot else _require_text(text), details)

    def edit(old: Note | None) -> Note:
        if old and (old.body or not key.is_slot) and not force and if_version is None:
            raise AlreadyExists(
                f"{key} already exists. To update it, use append or replace; to overwrite it, "
                "give its version (--if-version) or --force."
            )
        return fields.on((old or _new_note(workspace, key)).with_body(text), is_new=not old)

    is_new_fact = not workspace.files.path(key).exists() and key.reserved_folder not in keys.MANAGED
    saved = consequences.save(
        workspace, key, edit, "write", if_version=if_version, retiring=fields.replaced
    )
    return _with_rivals(workspace, saved) if is_new_fact else saved


def set_fields(workspace: Workspace, key: Key, details: Details, if_version: str | None) -> Saved:
    if details == Details():
        raise BadInput("Give the text, or a field to change, such as the status.")
    fields = Fields(workspace, key, "", details)
    revives = (details.status or "").lower() in ("active", "open") and details.expires is None
    if revives and (why := superseding.why_lapsed(workspace.index, key)):
        raise BadInput(f"Nothing was changed: {why}")

    def edit(old: Note | None) -> Note:
        return fields.on(old or workspace.files.require(key).note, is_new=False)

    return consequences.save(
        workspace, key, edit, "write", if_version=if_version, retiring=fields.replaced
    )


def append(workspace: Workspace, wanted: str, text: str, if_version: str | None) -> Saved:
    key = workspace.files.resolve(wanted)
    _check_not_a_history_key(workspace, key)
    fields = Fields(workspace, key, _require_text(text), Details())

    def edit(old: Note | None) -> Note:
        note = old or _new_note(workspace, key)
        return fields.on(note.with_body(f"{note.body}\n{text}"), is_new=not old)

    is_new = not slots.default_of(key) and not workspace.files.path(key).exists()
    meant = workspace.files.lookalike(key) if is_new else None
    saved = consequences.save(workspace, key, edit, "append", if_version=if_version)
    hints = [f"{key} is a new note. Did you mean {meant}?"] if meant else []
    return dataclasses.replace(saved, warnings=(*saved.warnings, *hints))


def replace(
    workspace: Workspace,
    wanted: str | None,
    match: str | None,
    old: str,
    new: str,
    if_version: str | None,
) -> Saved:
    key = read.key_or_match(workspace, wanted, match)
    if not (old := unix_newlines(old)):
        raise BadInput("The text to replace is empty. Use append to add a line.")
    fields = Fields(workspace, key, new, Details())

    def edit(current: Note | None) -> Note:
        note = current or workspace.files.require(key).note
        first = note.body.find(old)
        if first < 0:
            raise NoMatch(f"The text occurs 0 times in {key}. Read the note and copy it exactly.")
        if note.body.find(old, first + 1) >= 0:
            count = max(note.body.count(old), 2)  # `count` misses matches that overlap
            raise SeveralMatches(f"The text occurs {count} times in {key}. Give more of it.")
        return fields.on(note.with_body(note.body.replace(old, new)), is_new=False)

    return consequences.save(workspace, key, edit, "replace", if_version=if_version)


def restore(workspace: Workspace, wanted: str, version: str, if_version: str | None) -> Saved:
    key = history.resolve(workspace, wanted)
    known = {old.version: old.content for old in reversed(workspace.journal.old_versions(key))}
    found = [content for name, content in known.items() if name.startswith(version)]
    if len(found) != 1 or len(version) < _SHORTEST_VERSION:
        raise NotFound(f"{key} has no old version {version!r}. `rememo history {key}` lists them.")
    note = Note.parse(found[0])
    if note.problem:
        written = workspace.writer.put_back(key, found[0], if_version=if_version)
        return consequences.report(workspace, written)
    return consequences.save(workspace, key, lambda _: note, "restore", if_version=if_version)


def _with_rivals(workspace: Workspace, saved: Saved) -> Saved:
    """The record of a new note, with the older ones that it may replace."""
    rivals, warnings = [], list(saved.warnings)
    with warning_on_failure(workspace, warnings, "Similar notes were not looked for"):
        rivals = may_replace(workspace, saved.key)
    return dataclasses.replace(saved, may_replace=tuple(rivals), warnings=tuple(warnings))


def _check_superseded(workspace: Workspace, details: Details, version: str | None) -> Key | None:
    """If a version is given, the one note to supersede must have it. Returns that note's key."""
    if version is None:
        return None
    given = [details.supersedes] if isinstance(details.supersedes, str) else details.supersedes
    if len(superseded := {workspace.files.resolve(key) for key in given if key}) != 1:
        raise BadInput("A version goes with exactly one note to supersede.")
    workspace.writer.check_version(key := superseded.pop(), version)
    return key


def _check_no_successor(workspace: Workspace, key: Key) -> None:
    """Superseding leaves the old note's version as it was, so a rival has to be looked for."""
    if later := successions.successors(workspace.index, str(key)):
        raise Conflict(f"{key} is already superseded by {later[0]}. Nothing was changed.")


def _require_text(text: str) -> str:
    validate.check_size(len(text))
    if not text.strip():
        raise BadInput("There is no text to save.")
    return encodable(text)


def _new_note(workspace: Workspace, key: Key) -> Note:
    return slots.blank(key) if key.is_slot else Note().with_source(_source(workspace, key))


def _check_not_a_history_key(workspace: Workspace, key: Key) -> None:
    """Refuse a new note a key that a conversation or a commit could come to have."""
    owner = key.path.split("/")[1] if key.is_history else ""
    is_commit = key.reserved_folder == keys.COMMITS and not owner.isdigit()  # and so no date
    if (is_commit or owner in (*hosts.NAMES, "chat")) and not workspace.files.path(key).exists():
        raise BadKey(f"Keys like {key} name conversations and commits. Choose another folder.")


def _out_of_managed_folder(key: Key, details: Details) -> tuple[Key, list[str]]:
    """A fact's key outside folders such as `checkpoints/`, and a warning if it had to move.

    A fact in such a folder would never be recalled.
    """
    folder = key.reserved_folder
    if folder not in keys.MANAGED or details.type == "checkpoint":
        return key, []
    other = f"{folder.rstrip('/')}-notes/"
    moved = key._replace(path=other + key.path.partition("/")[2])
    return moved, [f"rememo keeps {folder} for its own use, so the note is in {other}."]


def _source(workspace: Workspace, key: Key) -> str:
    """Who is writing: the session, or outside one, the actor and the time."""
    if not key.takes_sources:
        return ""
    if workspace.actor.session:
        return workspace.actor.source
    return f"{workspace.actor.source} {clock.now()[:-1]}.{int(time.time() % 1 * 1000):03}Z"
