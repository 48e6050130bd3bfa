"""Syncs a scope: commit, fetch, merge, push. The next sync finishes an interrupted one.

The folder always holds the local branch plus later edits. So the branch moves to a merge only
once all of that merge is in the folder, and a merge that is repeated changes nothing.
"""

from contextlib import suppress
from dataclasses import replace

from rememo.core import clock
from rememo.errors import BadInput, RememoError, Unavailable
from rememo.records import Synced
from rememo.store.contents import update_contents
from rememo.store.files import remotes
from rememo.store.files.remotes import Remote
from rememo.store.state import marks
from rememo.store.workspace import Workspace
from rememo.sync import allowed, branches, reports
from rememo.sync.commits import commit_folder, set_aside_after_purge
from rememo.sync.repository import MAIN, THEIRS, Repository, open_repository
from rememo.sync.scope import Scope
from rememo.sync.transport import (
    OtherHash,
    Transport,
    check_url,
    without_credentials,
    without_password,
)

_MOST_PUSHES = 10  # A push is tried again only if another machine's push came first.
_PASSWORD_DROPPED = (
    "rememo does not store the URL's password. Git has offered it to your credential helper. "
    "If you have none, set one up (`git help credentials`), and run this command again."
)


def sync(workspace: Workspace, url: str | None, branch: str | None, *, personal: bool) -> Synced:
    """A sync that a person asked for. It also reports what those in the background removed."""
    scope = Scope(workspace, "personal" if personal else "project")
    if url is not None and not url.strip():
        remotes.save(scope.folder, None)
        return Synced(scope.name, "")
    if url is None and not remotes.is_set(scope.folder):
        raise BadInput(
            f"The {scope.name} notes have no remote. Give a private git repository once: "
            f"`{scope.command} --remote URL`."
        )
    result = exchange(scope, url and check_url(scope, url.strip()), branch, is_asked_for=True)
    return replace(result, removed=reports.report_removals(scope))


def exchange(
    scope: Scope, url: str | None = None, branch: str | None = None, *, is_asked_for: bool = False
) -> Synced:
    """Sync one scope, and record a failure for `status`."""
    state, failure = scope.workspace.state, scope.mark(reports.FAILURE)
    reports.watch_removals(scope)
    try:
        with open_repository(scope) as repository:
            try:
                result = _Exchange(scope, repository, url).run(branch, is_asked_for)
            except OtherHash:
                result = _Exchange(scope, repository.switch_algorithm(), url).run(
                    branch, is_asked_for
                )
    except BadInput:
        raise
    except RememoError as error:
        marks.put(state, failure, f"Sync failed at {clock.now()}. {error}")
        raise
    if marks.get(state, failure):
        marks.put(state, failure, None)
    return result


class _Exchange:
    def __init__(self, scope: Scope, repository: Repository, url: str | None) -> None:
        self._scope, self._repository = scope, repository
        known = remotes.load(scope.folder) or Remote("")
        stored = without_password(scope, url) if url else known.url
        self._remote = known if stored == known.url else Remote(stored)
        self._earlier_branch = known.branch
        if self._remote != known:  # Saved now, so that it is kept even if it is unreachable.
            remotes.save(scope.folder, self._remote)
        self._transport = Transport(scope, repository, url or stored)
        self._warnings = [_PASSWORD_DROPPED] if url and url != stored else []
        self._head = ""
        self._received = 0

    def run(self, wanted: str | None, is_asked_for: bool) -> Synced:
        scope, personal = self._scope, self._scope.workspace.home.personal
        set_aside_after_purge(scope, self._repository)
        refs = self._repository.refs()
        self._head = refs.get(MAIN, "")
        self._commit()
        # Until the branch is on the remote, another machine may start one for the same project.
        is_settled = self._remote.branch and THEIRS in refs and not wanted
        listed = {} if is_settled else self._transport.branches()
        branch = self._remote.branch if is_settled else self._choose(wanted, list(listed))
        seen = refs.get(THEIRS, "") if branch == self._remote.branch else ""
        sent = self._merge_and_push(branch, seen)
        if self._received:
            self._warnings += update_contents(scope.workspace, [scope.name])
        if is_settled and is_asked_for and not (sent or self._received):
            listed = self._transport.branches()  # Expected notes may be on a twin branch.
        self._warn_of_twins(branch, listed)
        if not is_settled and branches.PERSONAL in listed and not remotes.is_set(personal):
            self._warnings.append(
                "The remote also has personal notes. "
                "`rememo sync --personal --remote URL` gets them."
            )
        return Synced(
            scope.name,
            without_credentials(self._remote.url),
            branch,
            sent,
            self._received,
            tuple(note.key for note in reports.clashes(scope)),
            tuple(dict.fromkeys([*self._warnings, *reports.to_review(scope)])),
        )

    def _choose(self, wanted: str | None, listed: list[str]) -> str:
        if wanted:
            branch = branches.check_joinable(self._scope, wanted, listed)
        elif self._earlier_branch in listed:  # The same remote, perhaps by another URL.
            branch = self._earlier_branch
        else:
            branch, hints = branches.choose(self._scope, self._remote.url, listed)
            self._warnings += hints
        if branch != self._remote.branch:
            remotes.save(self._scope.folder, self._remote._replace(branch=branch))
        return branch

    def _warn_of_twins(self, branch: str, listed: dict[str, str]) -> None:
        for twin in branches.find_twins(self._scope, self._remote.url, branch, list(listed)):
            if not self._repository.has(listed[twin]):
                self._warnings.append(
                    f"Another machine syncs this project through the branch {twin}, so its notes "
                    f"do not arrive. To join it, run `rememo sync --branch {twin}` here."
                )

    def _merge_and_push(self, branch: str, seen: str) -> int:
        """Merge and push until the push gets through. Returns how many notes were sent."""
        if self._head and seen not in ("", self._head):
            with suppress(Unavailable):  # Usually only this side has changed: one trip will do.
                return self._push(branch, seen)
        theirs, pushes = self._fetch(branch), 0
        while True:
            self._merge(theirs)
            try:
                return self._push(branch, theirs) if self._head != theirs else 0
            except OtherHash:
                raise
            except Unavailable:
                seen, theirs, pushes = theirs, self._fetch(branch), pushes + 1
                if theirs == seen or pushes == _MOST_PUSHES:
                    raise

    def _push(self, branch: str, theirs: str) -> int:
        self._transport.push(self._head, branch)
        self._repository.run("update-ref", THEIRS, self._head)
        changes = self._repository.changes(theirs, self._head)
        return sum(not allowed.is_tombstone(change.path) for change in changes)

    def _fetch(self, branch: str) -> str:
        self._transport.fetch(branch)
        return self._repository.refs().get(THEIRS, "")

    def _merge(self, theirs: str) -> None:
        if theirs in ("", self._head):
            return
        if (base := self._repository.merge_base(self._head, theirs)) == theirs:
            return
        from rememo.sync.receive import Receiver

        ours = self._head
        received, warnings = Receiver(self._scope, self._repository).receive(base, ours, theirs)
        self._received += received
        self._warnings += warnings
        if base == ours:
            self._repository.run("update-ref", MAIN, theirs, ours)
        # The merge builds on their commit, so that a file refused here is not removed there.
        self._head = theirs
        self._commit(merging="" if base == ours else ours)

    def _commit(self, merging: str = "") -> None:
        self._head, warnings = commit_folder(
            self._scope, self._repository, self._head, merging=merging
        )
        self._warnings += warnings
