"""`learn`: a model reads what the user has typed since the last run, and proposes rules."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

from rememo.core.citations.verifying import read_file
from rememo.core.format import blocks
from rememo.core.format.json_values import Json
from rememo.core.lock import LockBusy, locked
from rememo.core.text import both_ends, counted, decode
from rememo.errors import BadInput, RememoError, Unavailable
from rememo.learn import model, review
from rememo.learn.summarizers.setup import ModelSetup, Refused
from rememo.records import FoundRules, Learned
from rememo.rules import prompt, reading
from rememo.rules.manage import EXPORTED_BLOCK
from rememo.rules.reading import CallData
from rememo.rules.rulebook import Rulebook
from rememo.store import refresh, schedule
from rememo.store.index.sweep import Progress
from rememo.store.state import activity, backlog
from rememo.store.workspace import Workspace

_GUIDES = ("AGENTS.md", "CLAUDE.md")
_GUIDE_END = 5000  # characters from either end of a long guide

Confirm = Callable[[Learned], bool]


def learn(
    workspace: Workspace,
    preset: str | None,
    command: str | None,
    all_projects: bool,
    confirm: Confirm | None,
    progress: Progress | None,
) -> Learned:
    """Makes the calls, unless `confirm` answers the plan with no. Then the plan is returned."""
    with ExitStack() as stack:
        others = _other_projects(workspace) if all_projects else ()
        places = [workspace, *(stack.enter_context(closing(other)) for other in others)]
        calls = [(place, batch) for place in places for batch in _batches(place)]
        if not calls:
            stored = (activity.names(place.state, place.project.id) for place in places)
            return Learned(has_sessions=any(stored))
        setup = model.for_rules(workspace, preset, command)
        sessions = len({session for _, batch in calls for session in batch.sessions})
        plan = Learned(sessions, len(calls), destination=model.destination(setup))
        if confirm and not confirm(plan):
            return replace(plan, dry_run=True)
        done = _make_calls(calls, setup, plan, progress, is_asked_for=True)
        read = dict.fromkeys(place for place, _ in calls)
        found = (_rules_waiting(place, is_current=place is workspace) for place in read)
        return replace(done, found=tuple(one for one in found if one.rules))


def learn_unasked(workspace: Workspace) -> None:
    """The worker's job, which keeps within the day's allowance of calls."""
    calls = [(workspace, batch) for batch in _batches(workspace)]
    if calls and workspace.settings.number("learn.every"):
        setup = model.for_rules(workspace, None, None)
        _make_calls(calls, setup, Learned(calls=len(calls)), None, is_asked_for=False)


def _rules_waiting(workspace: Workspace, *, is_current: bool) -> FoundRules:
    cards = [card for card in review.listing(workspace).proposals if card.kind == "rule"]
    cards.sort(key=lambda card: card.sessions, reverse=True)
    return FoundRules(workspace.name, "" if is_current else str(workspace.directory), tuple(cards))


def _other_projects(workspace: Workspace) -> Iterator[Workspace]:
    if not workspace.sees_other_projects:
        raise BadInput("This view of the memory ends at its own project.")
    for project in backlog.projects(workspace.state):
        if project != workspace.project.id:
            yield workspace.of_project(project)


def _batches(workspace: Workspace) -> list[CallData]:
    if workspace.mode != "on":
        return []
    refresh.notes(workspace)
    return reading.batches(workspace, schedule.call_size(workspace))


def _make_calls(
    calls: Sequence[tuple[Workspace, CallData]],
    setup: ModelSetup,
    plan: Learned,
    progress: Progress | None,
    *,
    is_asked_for: bool,
) -> Learned:
    """Each call's results are saved before the next is made, so a failed run can be resumed."""
    proposed, warnings = set[tuple[str, str]](), list[str]()
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(calls[0][0].home.state / "learn.lock", 0))
        except LockBusy:
            raise Unavailable("rememo is learning already. Try again when it is done.") from None
        for done, (workspace, batch) in enumerate(calls):
            if progress:
                progress(done, len(calls))
            rulebook = Rulebook(workspace)
            try:
                warnings += _learn_from(workspace, batch, rulebook, setup, is_asked_for)
            except RememoError as error:
                stop = f"Call {done + 1} of {len(calls)} failed, and the next run begins with it."
                error.args = (f"{stop} {error}",)
                raise
            proposed |= {(workspace.project.id, key) for key in rulebook.proposed}
    if progress:
        progress(len(calls), len(calls))
    return replace(plan, proposed=len(proposed), warnings=tuple(dict.fromkeys(warnings)))


def _learn_from(
    workspace: Workspace, batch: CallData, rulebook: Rulebook, setup: ModelSetup, is_asked_for: bool
) -> list[str]:
    """Makes one call, and returns warnings."""
    asked = prompt.build([*_guides(workspace), *rulebook.lines(), *batch.lines])
    try:
        answer = model.ask(workspace, setup, asked, is_limited=not is_asked_for)
    except Refused as refusal:  # It would be refused again, and hold up all later sessions.
        batch.confirm()
        return [f"{counted(len(batch.sessions), 'session')} were passed over. {refusal}"]
    findings, dropped = prompt.parse(answer)
    dropped += sum(not rulebook.take(finding, batch.quotable) for finding in findings)
    batch.confirm()
    warnings = []
    if dropped:
        warnings.append("Some of the model's rules were malformed or misquoted, and dropped.")
    if rulebook.left_for_room:
        warnings.append("The brief has no room for more rules. Forget some, to be offered others.")
    return warnings


def _guides(workspace: Workspace) -> Iterator[Json]:
    """The repository's instructions for agents, without the rules that were exported there."""
    files = {read_file(workspace.worktree, name): name for name in reversed(_GUIDES)}
    for data, name in files.items():
        if text := blocks.replace(decode(data or b""), EXPORTED_BLOCK, "").strip():
            yield {"guide": name, "text": both_ends(workspace.redact(text), _GUIDE_END, "\n[…]\n")}
