"""forget: finds the note, conversation or commit that is meant, and removes it."""

from rememo.core.format.keys import Key
from rememo.errors import BadInput
from rememo.notes import past, read, write
from rememo.records import Forgotten
from rememo.store import consequences
from rememo.store.fields import Details
from rememo.store.index import successions
from rememo.store.workspace import Workspace


def forget(
    workspace: Workspace,
    key: str | None,
    match: str | None,
    *,
    if_version: str | None = None,
    keep_retired: bool = False,
    purge: bool = False,
    all_projects: bool = False,
    dry_run: bool = False,
) -> Forgotten:
    if purge:
        if if_version is not None:
            raise BadInput("--if-version does not go with --purge, which erases every version.")
        if keep_retired:
            raise BadInput("--keep-retired does not go with --purge. Retire the older note first.")
        from rememo.notes.purge.requests import purge_note

        return purge_note(workspace, key, match, all_projects=all_projects, dry_run=dry_run)
    if all_projects:
        raise BadInput("--all-projects goes with --purge.")
    if dry_run:
        return _dry_run(workspace, read.key_or_match(workspace, key, match))
    if key and not match and not if_version:
        if found := past.find(workspace, key, to_forget=True):
            return past.forget(workspace, found)
        conversation, _, ref = key.partition("#")
        if ref and (found := past.find(workspace, conversation)):
            return past.stop_message(workspace, found, ref)
    wanted = read.key_or_match(workspace, key, match)
    with workspace.locked():
        if keep_retired and if_version is not None:
            workspace.writer.check_version(wanted, if_version)
        for older in _dry_run(workspace, wanted).brings_back if keep_retired else ():
            write.set_fields(workspace, Key.parse(older), Details(status="retired"), None)
        return consequences.forget(workspace, wanted, if_version)


def _dry_run(workspace: Workspace, key: Key) -> Forgotten:
    """Changes nothing, and names the notes that only this one keeps retired."""
    index, (key, note, *_) = workspace.index, workspace.files.require(key)
    older = [
        name
        for name in sorted(successions.predecessors(index, key, note))
        if successions.successors(index, name) == [str(key)]
        and (stored := workspace.files.usable(name))
        and not stored.note.has_ended
    ]
    is_passed_on = successions.successors(index, str(key))  # These would supersede them instead.
    return Forgotten(str(key), dry_run=True, brings_back=() if is_passed_on else tuple(older))
