"""What each session was given, matched to its prompts."""

from contextlib import closing, suppress
from datetime import datetime
from functools import cache, partial
from typing import NamedTuple

from rememo.api.web import items
from rememo.api.web.items import Item
from rememo.core.entries import Entry
from rememo.errors import RememoError
from rememo.recall import labels
from rememo.records import LogEntry
from rememo.store import relatives
from rememo.store.index import catalog, messages
from rememo.store.state import audit, sessions
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

_SAME_MOMENT = 10  # seconds between a prompt and its hook
_ORDER_IN_A_SECOND = {"prompt": 1, "tool": 2}  # A brief comes before both.


class Session(NamedTuple):
    agent: str
    id: str
    seen: str
    objective: str


class Given(NamedTuple):
    """One item of an injection."""

    item: Item
    reason: str = ""  # why it was sent, if that is known
    project: str = ""  # the id of the project that it is from, if that is another one


class Step(NamedTuple):
    """A prompt, an injection, or the two together."""

    time: str
    occasion: str  # prompt, tool, or for a brief what started the session, such as `compact`
    prompt: Entry | None = None
    text: str = ""
    given: tuple[Given, ...] = ()


class Record(NamedTuple):
    conversation: str  # its key
    steps: list[Step]  # oldest first


def recent_sessions(workspace: Workspace, limit: int) -> list[Session]:
    """The project's sessions on this machine, newest first."""
    objectives = {
        (note.fields.get("host"), note.fields.get("session")): note.summary
        for note in reversed(catalog.checkpoints(workspace.index))
    }
    return [
        Session(found.host, found.id, found.seen, objectives.get((found.host, found.id), ""))
        for found in sessions.recent(workspace.state, workspace.project.id)[:limit]
    ]


def record(workspace: Workspace, agent: str, session: str) -> Record:
    """A session's prompts, and all that rememo added to it."""
    conversation = Conversation.find(workspace.state, workspace.project.id, agent, session)
    entries = conversation.entries() if conversation else ()
    prompts = [entry for _, entry in entries if entry.kind == "user" and entry.text]
    log = (
        LogEntry(*row) for row in audit.latest(workspace.state, workspace.project.id, -1, session)
    )
    sent = [row for row in log if row.agent == agent and row.action in audit.INJECTIONS][::-1]
    asked = _prompts_of(sent, prompts)
    described = cache(partial(items.described, workspace))
    borrowed = cache(partial(_borrowed, workspace))
    steps = []
    for place, row in enumerate(sent):
        logged = audit.injected(row.key, row.detail)
        given = (
            *(Given(described(key, ref), reason) for key, ref, reason in logged),
            *(Given(_addon(workspace, name)) for name in labels.addons_in(row.text)),
            *(borrowed(name, path) for name, path in labels.borrowed_in(row.text)),
        )
        steps.append(Step(row.time, _occasion(row), asked.get(place), row.text, given))
    answered = set(asked.values())
    steps += [Step(entry.time, "prompt", entry) for entry in prompts if entry not in answered]
    steps.sort(key=lambda step: (step.time, _ORDER_IN_A_SECOND.get(step.occasion, 0)))
    return Record(messages.key_of(agent, session), steps)


def listed_sources(workspace: Workspace) -> dict[str, str]:
    """The names in `project.sources`, each with its project's id, or "" if it names none."""
    found = dict.fromkeys(workspace.settings.names("project.sources"), "")
    for name in found:
        with suppress(RememoError):
            found[name] = workspace.registry.find(name).id
    return found


def _occasion(row: LogEntry) -> str:
    if row.action == "brief":
        return row.detail
    return "prompt" if row.version else "tool"


def _addon(workspace: Workspace, name: str) -> Item:
    is_off = name in workspace.settings.names("addons.disabled")
    return Item(name, "add-on", name, "", status="off" if is_off else "active")


def _borrowed(workspace: Workspace, name: str, path: str) -> Given:
    """A note of another project. Its status is `off` if briefs no longer read that project."""
    key, reason = f"project:{path}", f"from the project {name}"
    try:
        project = workspace.registry.find(name)
        with closing(workspace.of_project(project.id)) as other:
            item = items.described(other, key)
    except RememoError:
        return Given(Item(key, "note", "", "", status="forgotten"), reason)
    is_read = project.id in listed_sources(workspace).values()
    if item.status != "forgotten" and not is_read and project != relatives.parent(workspace):
        item = item._replace(status="off")
    return Given(item, reason, project.id)


def _prompts_of(sent: list[LogEntry], prompts: list[Entry]) -> dict[int, Entry]:
    """The prompt that each injection answered, by the injection's place in `sent`.

    The audit keeps only a checksum of the prompt, in `version`. A prompt that was stored redacted
    or without its wrappers has another checksum, and is matched by its time.
    """
    marks = {prompt: audit.prompt_mark(prompt.text) for prompt in prompts}
    found: dict[int, Entry] = {}
    for by_mark in (True, False):
        for place, row in enumerate(sent):
            if place in found or _occasion(row) != "prompt":
                continue
            gap = partial(_seconds_between, row.time)
            if by_mark:
                likely = [prompt for prompt, mark in marks.items() if mark == row.version]
            else:
                close = [prompt for prompt in marks if gap(prompt) <= _SAME_MOMENT]
                likely = [prompt for prompt in close if "[redacted " in prompt.text] or close
            if likely:
                found[place] = min(likely, key=gap)
                del marks[found[place]]
    return found


def _seconds_between(time: str, prompt: Entry) -> float:
    return abs((datetime.fromisoformat(prompt.time) - datetime.fromisoformat(time)).total_seconds())
