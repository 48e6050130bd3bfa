"""share and trust: notes that are committed with the code."""

from contextlib import closing

from rememo.core.format import rule
from rememo.core.format.keys import TEAM_FOLDER, Key
from rememo.core.format.note import Note
from rememo.core.git import git
from rememo.errors import AlreadyExists, BadInput, NotFound, ReadOnly
from rememo.records import Saved, Trust
from rememo.store import consequences, refresh
from rememo.store.files import slots
from rememo.store.files.reader import Stored
from rememo.store.index import links
from rememo.store.workspace import Workspace

# Fields about one person's sessions and machine, which sharing drops.
_PRIVATE_FIELDS = ("sources", "branch", "commit", "worktree", "machine", "session", "unreviewed")


def trust(workspace: Workspace, *, revoke: bool) -> Trust:
    folder = workspace.worktree / TEAM_FOLDER
    if not revoke:
        if workspace.actor.origin != "user":  # A repository's own text could tell an agent to.
            raise ReadOnly("Only the user can trust a repository, in a terminal of their own.")
        _check_not_a_link(workspace)
        if not folder.is_dir() and not _is_in_history(workspace):
            raise NotFound(f"There is no {folder} to trust. `rememo share KEY` starts one.")
    _record_trust(workspace, trusted=not revoke)
    return Trust(str(folder), not revoke)


def share(workspace: Workspace, wanted: str) -> Saved:
    stored = _load_shareable(workspace, wanted)
    _check_not_a_link(workspace)
    if not workspace.trusts_team:
        folder = workspace.worktree / TEAM_FOLDER
        if (folder.exists() and any(folder.iterdir())) or _is_in_history(workspace):
            raise ReadOnly(
                f"This repository came with a {TEAM_FOLDER} folder. Read its notes, run "
                "`rememo trust`, and share again."
            )
        _record_trust(workspace, trusted=True)
    with closing(workspace.of_project(workspace.project.id)) as with_team_folder:
        return _move(with_team_folder, stored)


def _load_shareable(workspace: Workspace, wanted: str) -> Stored:
    key = workspace.files.resolve(wanted)
    if not (stored := workspace.files.load(key)):
        raise workspace.files.not_found(key)
    if key.scope == "team":
        raise AlreadyExists(f"{key} is already shared.")
    if key.is_mounted or key.is_rewritten:
        raise BadInput(f"{key} belongs to your own sessions. Remember the fact, and share that.")
    if stored.note.type == rule.TYPE:  # A team's note is nobody's standing instruction.
        raise BadInput(f"{key} would stop being a rule. Use `rememo rule export AGENTS.md`.")
    if stored.note.problem:
        raise BadInput(f"{key} was not shared: {stored.note.problem}. Fix {stored.path}")
    slots.check_writable(key, stored.note)
    workspace.writer.check_movable(key)
    return stored


def _move(workspace: Workspace, stored: Stored) -> Saved:
    """Copy a note to the team, then remove it. After a kill in between, sharing again finishes."""
    key = Key("team", stored.key.path)
    note = stored.note.with_fields(dict.fromkeys(_PRIVATE_FIELDS))

    def edit(old: Note | None) -> Note:
        if old and old.body != workspace.redact(note.body):
            raise AlreadyExists(f"{key} already exists. Edit that note, or use another key.")
        return old or note

    refresh.notes(workspace)
    with workspace.locked():
        written = workspace.writer.change(key, edit, "share", origin="user")
        workspace.writer.remove(stored.key, "share", if_version=stored.version)
    warnings = list(written.warnings)
    for link in links.leaving(workspace.index, str(key)):
        is_shared = link.key.startswith("team:") or link.leads_to_code(workspace.worktree)
        if link.relation != "supersedes" and not is_shared:
            warnings.append(f"[[{link.target}]] is not a team note, so teammates cannot follow it.")
    if git(workspace.worktree, "check-ignore", "--", str(written.path)):
        warnings.append(f"Git ignores {written.path}, so it will not be committed.")
    return consequences.report(workspace, written._replace(warnings=tuple(warnings)))


def _record_trust(workspace: Workspace, *, trusted: bool) -> None:
    registry, token = workspace.registry, workspace.trust_token
    with registry.editing(workspace.patience):
        others = [other for other in registry.trusted if other != token]
        registry.trusted = [*others, token] if trusted else others


def _is_in_history(workspace: Workspace) -> bool:
    """Whether any branch has had the team's folder, which a checkout would bring in."""
    return bool(git(workspace.worktree, "rev-list", "--all", "-1", "--", f":(icase){TEAM_FOLDER}"))


def _check_not_a_link(workspace: Workspace) -> None:
    folder = workspace.worktree / TEAM_FOLDER
    if folder.is_symlink() or folder.is_file():
        raise BadInput(f"{folder} is a link or a file. Replace it with a real folder.")
