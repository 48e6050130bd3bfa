"""The command that reopens a past session in its own host."""

import os
import shlex
from contextlib import suppress
from pathlib import Path

from rememo import hosts
from rememo.core.text import shell_line
from rememo.errors import RememoError
from rememo.store.state import sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace


def resume_command(workspace: Workspace, host: str, session_id: str) -> str:
    """Empty unless the host still has the session, on the machine of whoever asks."""
    session = sessions.find(workspace.state, host, session_id)
    if workspace.guest or host not in hosts.NAMES or not session or not _is_kept(session):
        return ""
    if not (command := hosts.get(host).resume_command.format(shlex.quote(session_id))):
        return ""
    # Most hosts look for a session only among those of the current folder.
    return shell_line(session.directory if os.path.isdir(session.directory) else "", command)


def _is_kept(session: Session) -> bool:
    """A transcript that is no longer at its path may have been compressed, or be in a database."""
    if os.path.isfile(session.transcript):
        return True
    with suppress(RememoError, OSError):
        return session.id in hosts.reader(session.host).transcripts(Path(session.directory))
    return False
