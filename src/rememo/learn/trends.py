"""What the last two weeks show: open work, commands that keep failing, and the busiest files.

It reads checkpoints and todo lists, which are synced, so that every machine finds the same.
"""

from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath

from rememo.core import clock, shell
from rememo.core.format.checklist import items_in
from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.keys import TODOS, Key
from rememo.core.language.compare import same_step
from rememo.core.text import one_line
from rememo.records import TodoItem
from rememo.sessions import checkpoint
from rememo.store.index import catalog
from rememo.store.state import sessions
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

_IDLE_DAYS = 14
_MOST_FILES = 5
_OPEN = ("pending", "in_progress")


class Trends:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._since = clock.days_ago(_IDLE_DAYS)
        self._recent = (
            self._checkpoints() if workspace.settings.flag("conversations.enabled") else []
        )

    def open_work(self) -> list[str]:
        """The open items, newest first. The latest list with an item says whether it is done."""
        plans = [(time, items_in("\n".join(recent.steps))) for time, recent in self._recent]
        dated = [(time, item) for time, items in [*self._todo_lists(), *plans] for item in items]
        # Times are to the second. Within one, an item was opened before it was closed.
        dated.sort(key=lambda pair: (pair[0], pair[1].status not in _OPEN), reverse=True)
        latest: dict[frozenset[str], TodoItem] = {}
        for _, item in dated:
            latest.setdefault(same_step(item.content), item)
        return [f"- Open: {item.content}" for item in latest.values() if item.status in _OPEN]

    def failures(self) -> list[str]:
        times: Counter[str] = Counter()
        in_sessions: Counter[str] = Counter()
        for _, recent in self._recent:
            failed = {
                check.command: check.failures
                for check in recent.checks
                if check.failures and not shell.is_chore(check.command)
            }
            times.update(failed)
            in_sessions.update(failed.keys())
        return [
            f"- `{command}` failed {count} times, in {_sessions(in_sessions[command])}"
            for command, count in times.most_common()
            if count > 2 or in_sessions[command] > 1
        ]

    def files(self) -> list[str]:
        edits: Counter[str] = Counter()
        for _, recent in self._recent:
            edits.update({path: n for path, n in recent.files.items() if _is_in_project(path)})
        busiest = [path for path, count in edits.most_common(_MOST_FILES) if count > 1]
        return [f"- Most edited lately: {one_line(', '.join(busiest))}"] if busiest else []

    def _checkpoints(self) -> list[tuple[str, Checkpoint]]:
        """The time and checkpoint of each recent session, from its latest branch; newest first."""
        workspace = self._workspace
        notes = catalog.matching(
            workspace.index, type="checkpoint", scope="project", since=self._since
        )
        found = {}
        for note in reversed(notes):
            name = (note.fields.get("host"), note.fields.get("session", note.key))
            found[name] = (note.date, workspace.files.checkpoint(note.key))
        if not workspace.settings.flag("checkpoint.turn_end"):  # Then a session may have none.
            for session in sessions.recent(workspace.state, workspace.project.id, self._since):
                if held := Conversation.find(workspace.state, session.project, *session[:2]):
                    found[session.host, session.id] = (session.seen, checkpoint.of(held))
        return sorted(found.values(), key=lambda dated: dated[0], reverse=True)

    def _todo_lists(self) -> list[tuple[str, tuple[TodoItem, ...]]]:
        lists = []
        for note in catalog.under(self._workspace.index, f"project:{TODOS}"):
            is_recent = note.date >= self._since
            if is_recent and (stored := self._workspace.files.load(Key.parse(note.key))):
                lists.append((note.date, items_in(stored.note.body)))
        return lists


def _sessions(count: int) -> str:
    return "one session" if count == 1 else f"{count} sessions"


def _is_in_project(path: str) -> bool:
    return bool(path) and not PureWindowsPath(path).anchor and ".." not in PurePosixPath(path).parts
