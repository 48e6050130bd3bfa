"""Talks to a remote. Credentials are removed from git's error messages."""

import re
from pathlib import Path
from urllib.parse import unquote

from rememo.errors import BadInput, Unavailable
from rememo.store.project.resolver import normalise_origin
from rememo.sync.branches import PREFIX
from rememo.sync.repository import THEIRS, GitFailed, Repository
from rememo.sync.scope import Scope

_USER = re.compile(r"(?<=://)(\S*)@")
_QUERY = re.compile(r"\?\S+")
_SHORTEST_SECRET = 4  # characters; a shorter user name, such as `git`, is left in messages
_LONGEST_QUOTED = 600  # characters of what git said
_OTHER_HASH = re.compile(
    r"mismatched algorithms|not support this repository's (?:hash algorithm|object format)"
)


class OtherHash(Unavailable):
    """The remote uses SHA-256 and the local repository SHA-1, or the reverse."""


class Transport:
    def __init__(self, scope: Scope, repository: Repository, url: str) -> None:
        self._scope, self._repository, self.url = scope, repository, url

    def branches(self) -> dict[str, str]:
        """rememo's branches on the remote, and the commit of each."""
        listing = self._run("ls-remote", "--heads", "--", self.url).decode(errors="replace")
        found = re.findall(rf"^(\w+)\trefs/heads/({PREFIX}\S+)$", listing, re.M)
        return {branch: commit for commit, branch in found}

    def fetch(self, branch: str) -> None:
        """Fetch the branch into THEIRS, or delete THEIRS if the remote has no such branch."""
        # A name that the remote lacks is an error, but a pattern may match nothing.
        refspec = f"+refs/heads/{branch}*:{THEIRS}*"
        options = ("--quiet", "--prune", "--no-tags", "--no-recurse-submodules")
        self._run("fetch", *options, "--no-write-fetch-head", "--", self.url, refspec)

    def push(self, commit: str, branch: str) -> None:
        assert commit, "Pushing nothing would delete the branch."
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        self._run("push", *options, "--", self.url, f"{commit}:refs/heads/{branch}")

    def _run(self, *args: str) -> bytes:
        try:
            return self._repository.run(*args)
        except GitFailed as error:
            said = str(error)
            user = _USER.search(self.url)
            for secret in user[1].split(":") if user else ():
                if len(secret) >= _SHORTEST_SECRET:
                    said = said.replace(secret, "…").replace(unquote(secret), "…")
            said = self._scope.workspace.redact(without_credentials(said))
            quoted = said[:_LONGEST_QUOTED].rstrip(".")
            raise (OtherHash if _OTHER_HASH.search(said) else Unavailable)(
                f"Could not sync with {without_credentials(self.url)}: {quoted}. "
                "Your notes are safe. When git can use the remote without a prompt, "
                f"run `{self._scope.command}`; if the address is wrong, add `--remote URL`."
            ) from None


def without_credentials(text: str) -> str:
    """The text without the user, password or query of any URL."""
    return _QUERY.sub("", _USER.sub("", text))


def without_password(scope: Scope, url: str) -> str:
    """The URL as it is stored. A token may stand in the place of the user's name."""
    named = _USER.sub(lambda user: f"{user[1].partition(':')[0]}@".lstrip("@"), url)
    return named if scope.workspace.redact(named) == named else _USER.sub("", url)


def check_url(scope: Scope, url: str) -> str:
    """The remote as it is used. A path is made absolute, since later syncs run elsewhere."""
    workspace = scope.workspace
    if url.startswith(("-", "ext::")) or not url.isprintable():
        raise BadInput("That is not a git remote. Give a URL, host:path, or a folder.")
    if not re.match(r"[^/\\:]{2,}:", url):
        url = str((workspace.directory / Path(url).expanduser()).resolve())
    own = {str(workspace.worktree), str(workspace.repository)}
    for path, place, _ in workspace.registry.records():
        own |= {path, place.origin} if place.project == workspace.project.id else set()
    if normalise_origin(url) in set(map(normalise_origin, own)):
        raise BadInput(
            "That is the project's own repository, and notes hold your prompts. Give a private "
            "repository made for them. To put one note beside the code, use `rememo share KEY`."
        )
    return url
