"""forget: finds the note, conversation or commit that is meant, and removes it."""

from rememo.errors import BadInput
from rememo.notes import past, read
from rememo.records import Forgotten
from rememo.store import consequences
from rememo.store.workspace import Workspace


def forget(
    workspace: Workspace,
    key: str | None,
    match: str | None,
    *,
    if_version: str | None = None,
    purge: bool = False,
    all_projects: bool = False,
    dry_run: bool = False,
) -> Forgotten:
    if purge:
        if if_version is not None:
            raise BadInput("--if-version does not go with --purge, which erases every version.")
        from rememo.notes.purge.requests import purge_note

        return purge_note(workspace, key, match, all_projects=all_projects, dry_run=dry_run)
    if all_projects or dry_run:
        raise BadInput("--all-projects and --dry-run go with --purge.")
    if key and not match and not if_version:
        if found := past.find(workspace, key, to_forget=True):
            return past.forget(workspace, found)
        conversation, _, ref = key.partition("#")
        if ref and (found := past.find(workspace, conversation)):
            return past.stop_message(workspace, found, ref)
    return consequences.forget(workspace, read.key_or_match(workspace, key, match), if_version)
