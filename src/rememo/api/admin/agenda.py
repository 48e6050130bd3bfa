"""A project at a glance, as bare `rememo` and the page's first screen show it."""

from collections.abc import Iterator

from rememo import hosts
from rememo.api.admin.status import status
from rememo.learn import review
from rememo.recall.brief import still_open
from rememo.recall.brief.build import Brief
from rememo.recall.brief.work import Checkpoints
from rememo.records import Agenda, OpenWork
from rememo.rules import manage
from rememo.sessions import silence
from rememo.store.index import catalog
from rememo.store.workspace import Workspace

_MOST_TASKS = 50


def agenda(workspace: Workspace) -> Agenda:
    troubles = [*status(workspace).warnings, *_set_up_troubles(workspace)]
    if workspace.mode == "off":
        return Agenda(workspace.name, warnings=tuple(troubles))
    troubles += crowded_out(workspace)
    rules, inbox = manage.listing(workspace).rules, review.listing(workspace)
    return Agenda(
        workspace.name,
        tuple(sorted(rules, key=lambda use: (-use.said_again, -use.said))),
        inbox.proposals,
        tuple(_open_work(workspace)),
        (*troubles, *inbox.warnings),
    )


def crowded_out(workspace: Workspace) -> list[str]:
    """A warning, if there is pinned text that no session is given."""
    keys = ", ".join(dict.fromkeys(Brief(workspace).pins_left_out()))
    return [f"The brief has no room for {keys}. Shorten or unpin something."] if keys else []


def _open_work(workspace: Workspace) -> Iterator[OpenWork]:
    for key, date, items in still_open.unfinished(workspace, Checkpoints(workspace, None)):
        yield OpenWork(key, date, "", tuple(map(workspace.redact, items)))
    for task in catalog.open_items(workspace.index, _MOST_TASKS):
        yield OpenWork(task.key, task.date, task.name or task.summary)


def _set_up_troubles(workspace: Workspace) -> Iterator[str]:
    if workspace.mode != "on":
        yield f"Memory is {workspace.mode} here. {workspace.way_to_turn_on()}"
    connected = [hosts.get(n) for n in hosts.NAMES if hosts.is_connected(n, workspace.worktree)]
    if not connected:
        yield "No agent has rememo's hooks yet. Run `rememo install`."
    silent = (silence.find_missed_prompts(workspace.state, host) for host in connected)
    yield from map(" ".join, filter(None, silent))
