"""The one answer to "What is still open?": tasks, todo lists, and what sessions left unfinished."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rememo.core import shell
from rememo.core.format.checklist import checklist, items_in
from rememo.core.format.checkpoint import Checkpoint
from rememo.core.format.keys import TODOS
from rememo.core.language.compare import step_identity
from rememo.core.period import local_day
from rememo.core.text import headline, some_of
from rememo.recall.brief import sections
from rememo.recall.brief.draft import OPEN, Draft
from rememo.recall.brief.work import Checkpoints, Work, handoff_token
from rememo.store.index import catalog
from rememo.store.workspace import Workspace

_MOST_SESSIONS = 30  # that are read
_MOST_TASKS, _MOST_LISTS, _MOST_ITEMS = 12, 4, 5  # that are shown
_LINE = 130  # characters


def add(draft: Draft, checkpoints: Checkpoints) -> None:
    """Adds each with its date and source, unless a handoff in the same brief has said it."""
    workspace = draft.workspace
    sections.add_lines(draft, OPEN, catalog.open_items(workspace.index, _MOST_TASKS))
    for key, date, items in islice(unfinished(workspace, checkpoints), _MOST_LISTS):
        if handoff_token(key) not in draft.delivered:
            text = some_of([headline(item, _LINE) for item in items], _MOST_ITEMS)
            draft.omitted += not draft.add(
                OPEN, key, f"{key} · {local_day(date)}", workspace.redact(text)
            )


def unfinished(
    workspace: Workspace, checkpoints: Checkpoints
) -> Iterator[tuple[str, str, list[str]]]:
    """The key, date and open items of recent todo lists and sessions, newest first.

    The latest that has a step or a check says how it stands.
    """
    successors = {s: work[:n] for work in checkpoints.recent_work() for n, s in enumerate(work)}
    plans = [
        (saved.date, saved.key, worked_on(saved.content, successors.get(saved, [])))
        for saved in checkpoints.recent[:_MOST_SESSIONS]
    ]
    for note in catalog.under(workspace.index, f"project:{TODOS}"):
        if note.date >= checkpoints.since and (stored := workspace.files.usable(note.key)):
            steps = checklist((item.content, item.status) for item in items_in(stored.note.body))
            plans.append((note.date, note.key, Checkpoint(steps=tuple(steps.splitlines()))))
    # Times are to the second. Within one, a step was opened before it was closed.
    plans.sort(key=lambda plan: (plan[0], -len(plan[2].unfinished)), reverse=True)
    for place, (date, key, plan) in enumerate(plans):
        if plan.unfinished:
            left = unsettled(plan, [later for *_, later in plans[:place]])
            left = Checkpoint(steps=() if plan.steps_lag else left.steps, checks=left.checks)
            if items := checkpoints.outdated.marked(left, "").unfinished:
                yield key, date, items


def worked_on(checkpoint: Checkpoint, successors: Work) -> Checkpoint:
    """A copy without the failures that later sessions of the same work have edited their way past.

    Such a session has committed, or has run the same kind of check, and so has its own result.
    """
    if not checkpoint.unfinished:
        return checkpoint
    later = [saved.content for saved in successors if saved.content.files]
    kinds = {kind for one in later for run in one.checks for kind in shell.check_kinds(run.command)}
    left = (run for run in checkpoint.checks if kinds.isdisjoint(shell.check_kinds(run.command)))
    return checkpoint._replace(checks=() if any(one.made for one in later) else tuple(left))


def unsettled(checkpoint: Checkpoint, later: Sequence[Checkpoint]) -> Checkpoint:
    """A copy with only the failures and the steps that no later session has taken on."""
    taken_on = {step_identity(step[4:]) for other in later for step in other.steps}
    rerun = [check.command for other in later for check in other.checks]
    return checkpoint._replace(
        steps=tuple(step for step in checkpoint.steps if step_identity(step[4:]) not in taken_on),
        checks=tuple(
            check
            for check in checkpoint.checks
            if check.is_open and not any(shell.settles(run, check.command) for run in rerun)
        ),
    )
