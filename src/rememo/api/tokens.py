"""Bearer tokens for `rememo serve`. Only their hashes are stored."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from rememo.core import clock, disk
from rememo.core.home import Home
from rememo.core.lock import locked
from rememo.core.text import digest
from rememo.errors import AlreadyExists, BadInput, BrokenFile, NotFound, ReadOnly
from rememo.records import Grant, Granted, GrantList
from rememo.store.workspace import Workspace


def issue(workspace: Workspace, name: str, *, write: bool, personal: bool) -> Granted:
    """Make a token. It is returned only here."""
    if not re.fullmatch(r"[A-Za-z0-9][\w.-]{0,39}", name):
        raise BadInput("Name the token with up to 40 letters, digits, dots and dashes.")
    if workspace.actor.origin != "user":  # An agent's token would also end up in its transcript.
        raise ReadOnly("Only the user can grant a token, in a terminal of their own.")
    token = f"rmo_{os.urandom(32).hex()}"
    project, directory = workspace.project.id, str(workspace.directory)
    grant = Grant(name, project, directory, write, personal, clock.now())
    with _editing(workspace.home) as grants:
        if any(other.name == name for other in grants.values()):
            raise AlreadyExists(f"A token is called {name}. Revoke it, or choose another name.")
        grants[_hash(token)] = grant
    return Granted(**asdict(grant), token=token)


def revoke(home: Home, name: str) -> Grant:
    with _editing(home) as grants:
        for hashed, grant in grants.items():
            if grant.name == name:
                return grants.pop(hashed)
        raise NotFound(f"No token is called {name!r}. `rememo serve tokens` lists them.")


def listing(home: Home) -> GrantList:
    return GrantList(tuple(_load(home).values()))


def grant_of(home: Home, token: str) -> Grant | None:
    """What a token may do. The file is read each time, so that revoking takes effect at once."""
    return _load(home).get(_hash(token))


def _hash(token: str) -> str:
    """256 random bits need no salt, and no slow hash."""
    return digest(token, 64)


def _load(home: Home) -> dict[str, Grant]:
    path = home.state / "tokens.json"
    try:
        return {hashed: Grant(**grant) for hashed, grant in json.loads(path.read_bytes()).items()}
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError, AttributeError) as error:
        raise BrokenFile(f"{path} is damaged. Delete it, and grant the tokens again.") from error


@contextmanager
def _editing(home: Home) -> Iterator[dict[str, Grant]]:
    with locked(home.state / "tokens.lock", patience=30):
        grants = _load(home)
        yield grants
        stored = {hashed: asdict(grant) for hashed, grant in grants.items()}
        disk.save(home.state / "tokens.json", json.dumps(stored, indent=1).encode())
