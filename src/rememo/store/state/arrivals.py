"""When each host's hooks last arrived. A hook that is installed may still never be called."""

from rememo.core import clock
from rememo.core.database import Database
from rememo.core.entries import UNATTENDED
from rememo.core.events import Moment
from rememo.store.state import marks

# The first prompt may be the one whose hook came, and a host fires none for some typed in mid-turn.
_FEWEST_MISSED = 4
_SESSIONS_LOOKED_AT = 4


def record(state: Database, host: str, moment: Moment) -> None:
    state.run(
        """INSERT INTO marks VALUES (?1, json_object('first', ?3, ?2, ?3))
           ON CONFLICT DO UPDATE SET value = json_set(value, '$.' || ?2, ?3)
           WHERE json_extract(value, '$.' || ?2) IS NOT ?3""",
        [f"hooks of {host}", moment, clock.now()],
    )


def times(state: Database, host: str) -> dict[str, str]:
    """The time of the host's last event of each moment, and under `first` that of its first."""
    return marks.get(state, f"hooks of {host}") or {}


def prompts_missed_since(state: Database, host: str) -> str:
    """Since when the host's other hooks have stored prompts that no prompt hook reported.

    Empty while its prompt hooks arrive.
    """
    arrived = times(state, host)
    if not (since := arrived.get("prompt") or arrived.get("first", "")):
        return ""
    missed = state.value(
        """SELECT count(*) FROM entries WHERE conversation IN (
               SELECT conversations.id FROM conversations JOIN sessions
               ON (sessions.host, sessions.id) = (conversations.host, conversations.session)
               WHERE sessions.host = ?1 AND seen >= ?2 ORDER BY seen DESC LIMIT ?3)
           AND kind = 'user' AND detail IN ('', ?4) AND time >= ?2""",
        [host, since, _SESSIONS_LOOKED_AT, UNATTENDED],
    )
    return since if missed >= _FEWEST_MISSED else ""
