"""Questions about what the stored conversations did, and when."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from rememo.core.database import Database
from rememo.core.entries import RECAPS
from rememo.core.file_history import is_edit_of
from rememo.core.period import ALWAYS, Period
from rememo.store.state import proposals
from rememo.store.state.messages import IS_MESSAGE, IS_OWN

_IS_WORK = f"{IS_OWN} AND kind NOT IN {RECAPS}"
_ENTRIES = "conversations JOIN entries ON conversation = conversations.id"


class ActiveTime(NamedTuple):
    """When one conversation was active, and on which git branches."""

    host: str
    session: str
    started: str
    ended: str
    latest: str  # its last activity within the period that was asked for
    branches: list[str]  # within that period


class Made(NamedTuple):
    """What a command made: a commit's hash and subject, or a pull request's URL."""

    host: str
    session: str
    time: str
    detail: str


def spans(state: Database, project: str, period: Period = ALWAYS) -> list[ActiveTime]:
    """The conversations that were active in the period."""
    within = "FILTER (WHERE time BETWEEN ?2 AND ?3)"
    query = f"""SELECT host, session, min(time), max(time), max(time) {within} AS latest,
                       json_group_array(DISTINCT git_branch) {within}
                FROM {_ENTRIES} WHERE project = ?1 AND {_IS_WORK}
                GROUP BY conversation HAVING latest IS NOT NULL"""
    return [
        ActiveTime._make([*row[:-1], [*filter(None, json.loads(row[-1]))]])
        for row in state.rows(query, [project, *period])
    ]


def names(state: Database, project: str) -> set[tuple[str, str]]:
    """(host, session) of each conversation whose words are kept."""
    query = f"""SELECT host, session FROM conversations WHERE project = ? AND EXISTS (
                SELECT 1 FROM entries WHERE conversation = conversations.id AND {IS_MESSAGE})"""
    return set(state.rows(query, [project]))


def first_and_last(state: Database, conversation: int) -> tuple[str, str]:
    """The times of a conversation's first and last work. Empty if it has none."""
    query = f"SELECT min(time), max(time) FROM entries WHERE conversation = ? AND {_IS_WORK}"
    first, last = state.row(query, [conversation])
    return first or "", last or ""


def editors(
    state: Database, project: str, paths: Sequence[str], period: Period = ALWAYS
) -> set[tuple[str, str]]:
    """(host, session) of the conversations that edited one of the paths, or a file below one."""
    query = f"""SELECT DISTINCT host, session, text FROM {_ENTRIES}
                WHERE project = ? AND kind = 'edit' AND time BETWEEN ? AND ? AND {IS_OWN}"""
    edits = state.rows(query, [project, *period])
    return {edit[:2] for edit in edits if any(is_edit_of(edit[2], path) for path in paths)}


def outcomes(state: Database, project: str) -> list[Made]:
    """Those of failed commands too: `git commit && git push` may fail only at the push."""
    query = f"""SELECT host, session, time, detail FROM {_ENTRIES} WHERE project = ?
                AND kind = 'command' AND detail != '' AND {IS_OWN}"""
    return [Made(*row) for row in state.rows(query, [project])]


def erase(state: Database, project: str, host: str, session: str) -> None:
    """Deletes a session, its conversation, and what was proposed from it but not yet saved."""
    with state.transaction():
        state.run(
            "DELETE FROM conversations WHERE project = ? AND host = ? AND session = ?",
            [project, host, session],
        )
        state.run("DELETE FROM sessions WHERE host = ? AND id = ?", [host, session])
        proposals.drop_sources(state, project, host, session)
