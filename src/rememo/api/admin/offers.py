"""What `install` offers beyond connecting an agent. Each is offered until it has been answered."""

from collections.abc import Callable
from typing import NamedTuple

from rememo.api.admin import settings
from rememo.core.text import counted
from rememo.errors import NotFound, Unavailable
from rememo.importers import place_of, run_import
from rememo.importers.base import Transcript
from rememo.importers.kinds import transcripts
from rememo.learn import model
from rememo.records import Answered, Offer, OfferList
from rememo.rules import learning
from rememo.store import meaning, refresh, schedule
from rememo.store.index.sweep import Progress
from rememo.store.state import activity, marks
from rememo.store.workspace import Workspace

_LEARN_EVERY = 5  # sessions


class _Kind(NamedTuple):
    question: Callable[[Workspace], str]  # empty if there is nothing to offer
    accept: Callable[[Workspace, Progress | None], Answered]
    command: str
    default: bool
    is_per_project: bool = False


def pending(workspace: Workspace) -> OfferList:
    offers = [
        Offer(name, question, kind.command, kind.default)
        for name, kind in _KINDS.items()
        if workspace.mode == "on"
        and not marks.get(workspace.state, _mark(workspace, name))
        and (question := kind.question(workspace))
    ]
    return OfferList(tuple(offers))


def answer(workspace: Workspace, name: str, accept: bool, progress: Progress | None) -> Answered:
    """Accept or decline an offer. If accepting fails or is interrupted, it is offered again."""
    if name not in _KINDS:
        raise NotFound(f"No offer {name!r}. Use one of: {', '.join(_KINDS)}.")
    kind = _KINDS[name]
    result = kind.accept(workspace, progress) if accept else Answered(f"Later: `{kind.command}`.")
    marks.put(workspace.state, _mark(workspace, name), True)
    return result


def _mark(workspace: Workspace, name: str) -> str:
    """The name under which the state notes that an offer was answered."""
    is_per_project = _KINDS[name].is_per_project
    return f"offered {name} {workspace.project.id}" if is_per_project else f"offered {name}"


def _ask_about_sessions(workspace: Workspace) -> str:
    if not workspace.settings.flag("conversations.enabled"):
        return ""
    held = activity.names(workspace.state, workspace.project.id)
    found = transcripts.of_project(place_of(workspace))
    if not (new := [t for t in found if isinstance(t, Transcript) and t[:2] not in held]):
        return ""
    count = counted(len(new), "past session")
    hosts = ", ".join(dict.fromkeys(transcript.host for transcript in new))
    return f"Bring in {count} of {workspace.name}, from {hosts}? Secrets are removed first."


def _import_sessions(workspace: Workspace, progress: Progress | None) -> Answered:
    refresh.notes(workspace)
    result = run_import(workspace, "transcripts", None, False, progress, None)
    imported = counted(result.imported, "past session")
    return Answered(f"Imported {imported}. See `rememo sessions`.", result.warnings)


def _ask_about_model(workspace: Workspace) -> str:
    model = workspace.settings.text("semantic.model")
    question = f"Download {model} from Hugging Face, so that recall finds things by meaning?"
    return question if meaning.can_fetch(workspace) else ""


def _fetch_model(workspace: Workspace, progress: Progress | None) -> Answered:
    refresh.everything(workspace)
    if warnings := meaning.rebuild(workspace, progress):
        raise Unavailable(" ".join(warnings))
    return Answered("Recall and search now go by meaning too.")


def _ask_about_summarizer(workspace: Workspace) -> str:
    if schedule.summary_batch(workspace):  # One is set already.
        return ""
    number = workspace.settings.number
    return (
        "Let each session's own agent CLI write its handoff and note lasting facts? It spends your "
        "plan's quota or your key's credit: about one call for each "
        f"{number('summarizer.batch'):,} characters of conversation, and at most "
        f"{number('summarizer.daily_calls')} a day. Nothing goes to a new provider."
    )


def _set_summarizer(workspace: Workspace, _: Progress | None) -> Answered:
    settings.change(workspace, "summarizer.preset", "host", for_all=True)
    return Answered("Sessions are now summarized by the agent that ran them.")


def _ask_about_learning(workspace: Workspace) -> str:
    settings = workspace.settings
    if settings.number("learn.every") or not settings.flag("conversations.enabled"):
        return ""
    try:
        destination = model.destination(model.for_rules(workspace, None, None))
    except Unavailable:
        return ""
    plan = learning.learn(workspace, None, None, True, lambda _: False, None)
    now = f"{counted(plan.calls, 'call')} now, and " if plan.calls else ""
    return (
        "Find the rules in what you tell your agents, for you to review? What you typed goes, "
        f"without secrets, to {destination}: {now}one call after every {_LEARN_EVERY} sessions."
    )


def _start_learning(workspace: Workspace, progress: Progress | None) -> Answered:
    """The model that was named stays the one that is asked, whichever agent is used most later."""
    if not (setup := model.for_rules(workspace, None, None)).command:
        settings.change(workspace, "learn.preset", setup.preset, for_all=True)
    learned = learning.learn(workspace, None, None, True, None, progress)
    settings.change(workspace, "learn.every", _LEARN_EVERY, for_all=True)
    found = f"{counted(learned.proposed, 'rule')} to look at in `rememo review`. "
    return Answered(f"{found * bool(learned.proposed)}Learning is on.", learned.warnings)


_KINDS = {
    "sessions": _Kind(
        _ask_about_sessions,
        _import_sessions,
        "rememo import transcripts",
        default=True,
        is_per_project=True,
    ),
    "model": _Kind(_ask_about_model, _fetch_model, "rememo reindex", default=True),
    "learn": _Kind(
        _ask_about_learning, _start_learning, "rememo learn --all-projects", default=True
    ),
    "summarizer": _Kind(
        _ask_about_summarizer,
        _set_summarizer,
        "rememo config set summarizer.preset host --global",
        default=False,
    ),
}
