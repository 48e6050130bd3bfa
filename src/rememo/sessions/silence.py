"""Finds hooks that are installed but do not arrive, by comparing them with what the user typed."""

import os
from contextlib import suppress
from pathlib import Path

from rememo import hosts
from rememo.core import clock, notices
from rememo.core.database import Database
from rememo.core.period import local_time
from rememo.errors import RememoError
from rememo.hosts.base import Host
from rememo.sessions.transcript import Transcript
from rememo.store.state import arrivals, marks, pauses, sessions
from rememo.store.workspace import Workspace

Problem = tuple[str, str]  # what is wrong, and the fix
_SESSIONS_LOOKED_AT = 3
_OPENING_BYTES = 1024 * 1024  # in which a transcript has its first prompt


def find_missed_prompts(state: Database, host: Host) -> Problem | None:
    """The problem, if the host's other hooks arrive and its prompt hook does not."""
    if not (since := arrivals.prompts_missed_since(state, host.name)):
        return None
    fix = f"Run `rememo install {host.name}`, and restart it."
    if host.asks_server:
        fix = (
            "That hook goes through rememo's MCP server: switch it on in /mcp, "
            f"or run `rememo install {host.name} --command-hooks`."
        )
    missed = f"No prompt hook has come from {host.name} since {local_time(since)}"
    return f"{missed}, though you typed prompts. Nothing was recalled for them.", fix


def tell_once(workspace: Workspace, host: Host) -> None:
    """Leaves the user a notice of a missing prompt hook, once each time that it goes missing."""
    found, name = find_missed_prompts(workspace.state, host), f"told of silence in {host.name}"
    if not found or marks.get(workspace.state, name) == found[0]:
        return
    # Whoever wrote hooks of their own may have left that one out on purpose.
    if hosts.is_connected(host.name, workspace.worktree):
        marks.put(workspace.state, name, found[0])
        notices.add(workspace.home, " ".join(found))


def find_missed_session(
    workspace: Workspace, host: Host, places: list[Path | None]
) -> Problem | None:
    """The problem, if a session began here since the installation and sent no hook."""
    installed = [clock.parse(os.path.getmtime(host.hooks_file(place))) or "" for place in places]
    since = max([*installed, *arrivals.times(workspace.state, host.name).values()], default="")
    if not since or workspace.mode == "off":
        return None
    reader = hosts.reader(host.name)
    with suppress(RememoError, OSError):  # `import transcripts` explains what cannot be read.
        found = [*reader.transcripts(workspace.directory).items()]
        found.sort(key=lambda pair: pair[1].stat().st_mtime if pair[1].is_file() else 0)
        for session, path in reversed(found[-_SESSIONS_LOOKED_AT:]):
            if any(known.find(workspace.state, host.name, session) for known in (sessions, pauses)):
                continue
            entries = Transcript(reader, path, {}).read(_OPENING_BYTES)
            began = next((clock.parse(e.time) or "" for e in entries if e.kind == "user"), "")
            if began > since:
                return (
                    f"No hook came from the session that you began at {local_time(began)}.",
                    f"Update {host.program}, run `rememo install {host.name}`, and start it anew.",
                )
    return None
