"""What each session was given, matched to its prompts."""

from contextlib import closing, suppress
from functools import cache, partial
from typing import NamedTuple

from rememo.api.web import items
from rememo.api.web.items import Item
from rememo.core.entries import Entry
from rememo.errors import RememoError
from rememo.store import relatives
from rememo.store.index import catalog, messages
from rememo.store.state import injections, sessions
from rememo.store.state.conversations import Conversation
from rememo.store.workspace import Workspace

_ORDER_IN_A_SECOND = {"prompt": 1, "tool_end": 2}  # A brief comes before both.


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
    occasion: str  # prompt, tool_end, or for a brief what started the session, such as `compact`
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
    sent = injections.of_session(workspace.state, workspace.project.id, agent, session)
    asked = injections.match_prompts(sent, prompts)
    describe = cache(partial(_describe, workspace))
    steps = [
        Step(one.time, one.moment, asked.get(place), one.text, tuple(map(describe, one.items)))
        for place, one in enumerate(sent)
    ]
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


def _describe(workspace: Workspace, sent: injections.Item) -> Given:
    if sent.addon:
        return Given(_addon(workspace, sent.addon))
    if sent.lender:
        return _borrowed(workspace, sent.lender, sent.key)
    return Given(items.described(workspace, sent.key, sent.ref), sent.reason)


def _addon(workspace: Workspace, name: str) -> Item:
    is_off = name in workspace.settings.names("addons.disabled")
    return Item(name, "add-on", name, "", status="off" if is_off else "active")


def _borrowed(workspace: Workspace, name: str, key: str) -> Given:
    """A note of another project. Its status is `off` if briefs no longer read that project."""
    reason = f"from the project {name}"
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
