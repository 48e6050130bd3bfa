"""Brings in every past session on this machine, each into its own project."""

from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from rememo.core.text import counted, some_of
from rememo.errors import BadInput
from rememo.importers import destination_of, launches, store
from rememo.importers.base import Problems, Tally, TranscriptFile
from rememo.importers.launches import Launch
from rememo.records import Imported
from rememo.store import refresh
from rememo.store.index.sweep import Progress
from rememo.store.state import sessions
from rememo.store.workspace import Workspace

_MOST_NAMED = 3  # folders or projects in a warning
_GONE = (
    "the folder is gone, and no repository that is known here has its origin or commits. "
    "In the right project, run `rememo import transcripts FOLDER`"
)
_NOT_KEPT = "memory or conversations are switched off there"


def find(workspace: Workspace, problems: Problems | None = None) -> list[Launch]:
    known = [*destination_of(workspace).folders, *_known_folders(workspace)]
    return launches.find(known, problems or Problems())


def unseen(workspace: Workspace, launch: Launch) -> list[TranscriptFile]:
    """The sessions of which no project has a record."""
    return [t for t in launch.transcripts if not sessions.find(workspace.state, *t[:2])]


def import_everywhere(
    workspace: Workspace,
    kind: str = "transcripts",
    path: Path | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
    from_project: str | None = None,
) -> Imported:
    if kind.lower() != "transcripts" or path or from_project:
        raise BadInput("--all-projects goes with `transcripts`, and with no path or project.")
    if not workspace.sees_other_projects:
        raise BadInput("This view of the memory ends at its own project.")
    tally, by_project = Tally(), Counter[str]()
    found = find(workspace, tally.problems)
    left_out = {_GONE: Counter[str](), _NOT_KEPT: Counter[str]()}
    done, total = 0, sum(len(launch.transcripts) for launch in found)

    def advance(more: int, _: int) -> None:
        if progress:
            progress(done + more, total)

    for launch in found:
        if not (launch.successor and (repository := launch.repository)):
            left_out[_GONE][str(launch.folder)] += (new := len(unseen(workspace, launch)))
            tally.outcomes["unchanged"] += len(launch.transcripts) - new
        elif dry_run and repository not in _known_folders(workspace):  # A dry run registers none.
            by_project[repository.name] += len(launch.transcripts)
            tally.outcomes["new"] += len(launch.transcripts)
        else:
            with closing(Workspace(launch.successor, workspace.actor, home=workspace.home)) as own:
                if own.mode == "on" and own.settings.flag("conversations.enabled"):
                    refresh.notes(own)
                    by_project[own.name] += store(own, launch.transcripts, tally, dry_run, advance)
                else:
                    left_out[_NOT_KEPT][own.name] += len(launch.transcripts)
        done += len(launch.transcripts)
        advance(0, total)
    result = tally.result(dry_run, workspace.redact)
    return replace(
        result,
        projects=dict((+by_project).most_common()),
        left_out=sum(places.total() for places in left_out.values()),
        warnings=(*result.warnings, *map(workspace.redact, _explanations(left_out))),
    )


def in_words(counts: Counter[str]) -> str:
    """Such as `shop (12), clinic (3)`, the largest first."""
    return some_of([f"{name} ({count:,})" for name, count in (+counts).most_common()], _MOST_NAMED)


def _known_folders(workspace: Workspace) -> list[Path]:
    registry = workspace.registry
    return [folder for project in registry.projects for folder in registry.directories(project)]


def _explanations(left_out: dict[str, Counter[str]]) -> Iterator[str]:
    for reason, places in left_out.items():
        if count := places.total():
            yield f"Left out {counted(count, 'session')} of {in_words(places)}: {reason}."
