"""What the last two weeks show: open work, commands that keep failing, and the busiest files."""

from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath

from rememo import clock
from rememo.capture import findings
from rememo.index import catalog
from rememo.keys import TODOS, Key
from rememo.notes import todo
from rememo.recall.handoff import checkpoint_key
from rememo.records import TodoItem
from rememo.state import sessions
from rememo.state.conversations import Conversation
from rememo.text import fingerprint, one_line
from rememo.workspace import Workspace

_IDLE_DAYS = 14
_MOST_FILES = 5


class Trends:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._since = clock.days_ago(_IDLE_DAYS)
        self._recent = [
            (session, conversation)
            for session in sessions.recent(workspace.state, workspace.project.id, self._since)
            if (conversation := Conversation.find(workspace.state, session.project, *session[:2]))
        ]

    def open_work(self) -> list[str]:
        """Newest first. Of the lists that hold an item, the latest says whether it is done."""
        latest: dict[str, TodoItem] = {}
        for _, items in sorted([*self._todo_lists(), *self._plans()], key=_time, reverse=True):
            for item in items:
                latest.setdefault(fingerprint(item.content), item)
        still_open = (i for i in latest.values() if i.status in ("pending", "in_progress"))
        return [f"- Open: {item.content}" for item in still_open]

    def failures(self) -> list[str]:
        times: Counter[str] = Counter()
        in_sessions: Counter[str] = Counter()
        for _, conversation in self._recent:
            failed = [
                one_line(entry.text)
                for _, entry in conversation.entries()
                if entry.kind == "command" and entry.exit_status and findings.is_work(entry.text)
            ]
            times.update(failed)
            in_sessions.update(set(failed))
        return [
            f"- `{command}` failed {count} times, in {_sessions(in_sessions[command])}"
            for command, count in times.most_common()
            if count > 2 or in_sessions[command] > 1
        ]

    def files(self) -> list[str]:
        edits = Counter(
            entry.text
            for _, conversation in self._recent
            for _, entry in conversation.entries()
            if entry.kind == "edit" and _is_in_project(entry.text)
        )
        busiest = [path for path, count in edits.most_common(_MOST_FILES) if count > 1]
        return [f"- Most edited lately: {one_line(', '.join(busiest))}"] if busiest else []

    def _todo_lists(self) -> list[tuple[str, tuple[TodoItem, ...]]]:
        lists = []
        for note in catalog.under(self._workspace.index, f"project:{TODOS}"):
            if note.date >= self._since and (
                stored := self._workspace.files.load(Key.parse(note.key))
            ):
                lists.append((note.date, todo.items_in(stored.note.body)))
        return lists

    def _plans(self) -> list[tuple[str, tuple[TodoItem, ...]]]:
        """The hosts' own todo lists. One that a later session took over with its own is past."""
        planned = [(s, c) for s, c in self._recent if "plan" in c.evidence]
        taken_over = {session.continues for session, _ in planned}
        return [
            (session.seen, todo.items_in("\n".join(conversation.evidence["plan"])))
            for session, conversation in planned
            if str(checkpoint_key(session.host, session.id, conversation.branch)) not in taken_over
        ]


def _time(dated: tuple[str, object]) -> str:
    return dated[0]


def _sessions(count: int) -> str:
    return "one session" if count == 1 else f"{count} sessions"


def _is_in_project(path: str) -> bool:
    return bool(path) and not PureWindowsPath(path).anchor and ".." not in PurePosixPath(path).parts
