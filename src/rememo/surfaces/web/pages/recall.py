"""What a session was given, and what a prompt would be given."""

from contextlib import closing, suppress
from typing import NamedTuple

from starlette.responses import Response

from rememo.core.entries import Entry
from rememo.errors import RememoError
from rememo.recall import results
from rememo.recall.brief.build import Brief
from rememo.store import relatives
from rememo.store.index import catalog, messages
from rememo.store.state import injections, sessions
from rememo.store.workspace import Workspace
from rememo.surfaces.web import items
from rememo.surfaces.web.items import ListedItem
from rememo.surfaces.web.site import Visit

_STEPS = 100
_BESIDE = 30  # sessions listed beside the chosen one
_ORDER_IN_A_SECOND = {"prompt": 1, "tool_end": 2}  # A brief comes before both.


class RecentSession(NamedTuple):
    agent: str
    id: str
    seen: str
    objective: str


class Given(NamedTuple):
    """One item of an injection."""

    item: ListedItem
    reason: str = ""  # why it was sent, if that is known
    project: str = ""  # the id of the project that it is from, if that is another one


class SeenStep(NamedTuple):
    """A prompt, an injection, or the two together."""

    time: str
    occasion: str  # prompt, tool_end, or for a brief what started the session, such as `compact`
    prompt: Entry | None = None
    text: str = ""
    given: tuple[Given, ...] = ()


def seen(visit: Visit) -> Response:
    sessions, limit = visit.query(_list_sessions, _BESIDE), visit.limit(_STEPS)
    latest = next(((session.agent, session.id) for session in sessions), None)
    chosen = (visit["agent"], visit["session"]) if visit["session"] else latest
    steps = visit.look_up(_list_steps, *chosen) if chosen else []
    return visit.render(
        "seen",
        sessions=sessions,
        chosen=chosen,
        conversation=messages.key_of(*chosen) if chosen else "",
        steps=steps[-limit:],
        more=limit * 2 if len(steps) > limit else 0,
        added=sum(len(step.text) for step in steps),
    )


def try_prompt(visit: Visit) -> Response:
    prompt = visit["prompt"] or visit.site.prompts.get(visit["tried"]) or ""
    feature = "brief" if visit["brief"] else "recall"
    is_on = visit.settings[f"{feature}.enabled"] and visit.settings["mode"] != "off"
    context = None
    if is_on and feature == "brief":
        context = visit.query(lambda workspace: results.context(Brief(workspace).for_start()))
    elif is_on and prompt.strip():
        context = visit.memory.recall(prompt, explain=True)
    candidates = context.candidates if context else ()
    ticket = visit.site.prompts.put(prompt) if visit["prompt"] else visit["tried"]
    return visit.render(
        "try",
        address=visit.url("try", tried=ticket, brief=visit["brief"]),
        prompt=prompt,
        feature=feature,
        is_on=is_on,
        context=context,
        budget=visit.settings[f"{feature}.budget"],
        candidates=[(one, visit.look_up(items.describe, one.key, one.ref)) for one in candidates],
    )


def _list_sessions(workspace: Workspace, limit: int) -> list[RecentSession]:
    """The project's sessions on this machine, newest first."""
    objectives = {
        (note.fields.get("host"), note.fields.get("session")): note.summary
        for note in reversed(catalog.checkpoints(workspace.index))
    }
    return [
        RecentSession(found.host, found.id, found.seen, objectives.get((found.host, found.id), ""))
        for found in sessions.recent(workspace.state, workspace.project.id)[:limit]
    ]


def _list_steps(workspace: Workspace, agent: str, session: str) -> list[SeenStep]:
    """A session's prompts, and all that rememo added to it, oldest first."""
    conversation = workspace.conversation(agent, session)
    entries = conversation.entries() if conversation else ()
    prompts = [entry for entry in entries if entry.kind == "user" and entry.text]
    sent = injections.of_session(workspace.state, workspace.project.id, agent, session)
    asked = injections.match_prompts(sent, prompts)
    steps = [
        SeenStep(one.time, one.moment, asked.get(place), one.text, _list_given(workspace, one))
        for place, one in enumerate(sent)
    ]
    answered = set(asked.values())
    steps += [SeenStep(entry.time, "prompt", entry) for entry in prompts if entry not in answered]
    steps.sort(key=lambda step: (step.time, _ORDER_IN_A_SECOND.get(step.occasion, 0)))
    return steps


def listed_sources(workspace: Workspace) -> dict[str, str]:
    """The names in `project.sources`, each with its project's id, or "" if it names none."""
    found = dict.fromkeys(workspace.settings.names("project.sources"), "")
    for name in found:
        with suppress(RememoError):
            found[name] = workspace.registry.find(name).id
    return found


def _list_given(workspace: Workspace, sent: injections.Injection) -> tuple[Given, ...]:
    given = []
    for item in sent.items:
        if item.addon:
            given.append(Given(_describe_addon(workspace, item.addon)))
        elif item.lender:
            given.append(_describe_borrowed(workspace, item.lender, item.key))
        else:
            given.append(Given(items.describe(workspace, item.key, item.ref), item.reason))
    return tuple(given)


def _describe_addon(workspace: Workspace, name: str) -> ListedItem:
    is_off = name in workspace.settings.names("addons.disabled")
    return ListedItem(name, "add-on", name, "", status="off" if is_off else "active")


def _describe_borrowed(workspace: Workspace, name: str, key: str) -> Given:
    """A note of another project. Its status is `off` if briefs no longer read that project."""
    reason = f"from the project {name}"
    try:
        project = workspace.registry.find(name)
        with closing(workspace.of_project(project.id)) as other:
            item = items.describe(other, key)
    except RememoError:
        return Given(ListedItem(key, "note", "", "", status="forgotten"), reason)
    is_read = project.id in listed_sources(workspace).values()
    if item.status != "forgotten" and not is_read and project != relatives.parent(workspace):
        item = item._replace(status="off")
    return Given(item, reason, project.id)
