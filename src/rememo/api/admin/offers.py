"""What `install` offers beyond connecting an agent. Each is offered until it has been answered."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from rememo.api.admin import settings
from rememo.core.text import counted
from rememo.errors import BadInput, NotFound, Unavailable
from rememo.importers import all_projects
from rememo.learn import model
from rememo.records import Answered, Learned, Offer, OfferList
from rememo.rules import learning
from rememo.store import meaning, schedule
from rememo.store.index.sweep import Progress
from rememo.store.state import backlog, marks
from rememo.store.workspace import Workspace

_LEARN_EVERY = 5  # sessions


class _Kind(NamedTuple):
    question: Callable[[Workspace], str]  # empty if there is nothing to offer
    accept: Callable[[Workspace, Progress | None], Answered]
    command: str
    default: bool
    wait: str = ""


def pending(workspace: Workspace) -> OfferList:
    offers = [
        Offer(name, question, kind.command, kind.default, kind.wait)
        for name, kind in _KINDS.items()
        if workspace.mode == "on"
        and not marks.get(workspace.state, f"offered {name}")
        and (question := kind.question(workspace))
    ]
    lack = meaning.missing_package(workspace)
    return OfferList(tuple(offers), (f"Recall goes by words only: {lack}.",) if lack else ())


def answer(workspace: Workspace, name: str, accept: bool, progress: Progress | None) -> Answered:
    """Accept or decline an offer. If accepting fails or is interrupted, it is offered again."""
    if name not in _KINDS:
        raise NotFound(f"No offer {name!r}. Use one of: {', '.join(_KINDS)}.")
    kind = _KINDS[name]
    result = kind.accept(workspace, progress) if accept else Answered(f"Later: `{kind.command}`.")
    marks.put(workspace.state, f"offered {name}", True)
    return result


def learn_from_now_on(
    workspace: Workspace,
    preset: str | None,
    command: str | None,
    everywhere: bool,
    confirm: learning.Confirm | None,
    progress: Progress | None,
) -> Learned:
    """`learn`, which then goes on by itself, with the same model whichever agent is used later."""
    if command:
        raise BadInput("Learning by itself takes a preset, or the setting summarizer.command.")
    if workspace.actor.origin != "user":
        raise BadInput("Only the user can switch learning on, in a terminal of their own.")
    setup = model.for_rules(workspace, preset, None)
    learned = learning.learn(workspace, preset, None, everywhere, confirm, progress)
    if learned.dry_run:
        return learned
    if not setup.command:
        settings.change(workspace, "learn.preset", setup.preset, for_all=everywhere)
    settings.change(workspace, "learn.every", _LEARN_EVERY, for_all=everywhere)
    return replace(learned, destination=model.destination(setup), every=_LEARN_EVERY)


def _ask_about_sessions(workspace: Workspace) -> str:
    if not workspace.settings.flag("conversations.enabled"):
        return ""
    projects, hosts = Counter[str](), set[str]()
    for launch in all_projects.find(workspace):
        if (repository := launch.repository) and (new := all_projects.unseen(workspace, launch)):
            projects[repository.name] += len(new)
            hosts.add(new[0].host)
    if not projects:
        return ""
    return (
        f"Found {counted(projects.total(), 'past session')} of {', '.join(sorted(hosts))} in "
        f"{counted(len(projects), 'project')}: {all_projects.in_words(projects)}.\n"
        "Bring each into its own project? They stay on this machine, and secrets are removed."
    )


def _import_sessions(workspace: Workspace, progress: Progress | None) -> Answered:
    result = all_projects.import_everywhere(workspace, progress=progress)
    imported = counted(result.imported, "past session")
    return Answered(f"Imported {imported}. In a project, see `rememo sessions`.", result.warnings)


def _ask_about_model(workspace: Workspace) -> str:
    model = workspace.settings.text("semantic.model")
    question = f"Download {model} from Hugging Face, so that recall finds things by meaning?"
    return question if meaning.can_fetch(workspace) else ""


def _fetch_model(workspace: Workspace, _: Progress | None) -> Answered:
    meaning.fetch(workspace)
    for project in {workspace.project.id, *backlog.projects(workspace.state)}:
        with closing(workspace.of_project(project)) as own:
            meaning.request_vectors(own)
    return Answered("Recall and search now go by meaning too. The past is read in the background.")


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
    learned = learn_from_now_on(workspace, None, None, True, None, progress)
    return Answered("Learning is on.", learned.warnings, learned)


_KINDS = {
    "sessions": _Kind(
        _ask_about_sessions,
        _import_sessions,
        "rememo import transcripts --all-projects",
        default=True,
        wait="Reading your agents' transcripts",
    ),
    "model": _Kind(
        _ask_about_model,
        _fetch_model,
        "rememo reindex",
        default=True,
        wait="Downloading the model",
    ),
    "summarizer": _Kind(
        _ask_about_summarizer,
        _set_summarizer,
        "rememo config set summarizer.preset host --global",
        default=False,
    ),
    "learn": _Kind(
        _ask_about_learning,
        _start_learning,
        "rememo learn --all-projects --automatic",
        default=True,
        wait="Waiting for the model's answers. If you press Ctrl-C, those so far are kept",
    ),
}
