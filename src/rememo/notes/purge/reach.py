"""Where one purge may change things, and with which mask."""

from pathlib import Path

from rememo.notes.purge.mask import Mask
from rememo.notes.purge.tally import Tally
from rememo.notes.purge.traces import Traces
from rememo.store.workspace import Workspace

PERSONAL = "personal"  # stands for a project in the state's rows about personal notes


class Reach:
    def __init__(
        self, workspace: Workspace, traces: Traces, *, all_projects: bool, dry_run: bool
    ) -> None:
        self.workspace, self.traces = workspace, traces
        self.all_projects, self.dry_run = all_projects, dry_run
        self.tally = Tally(traces.rare_words)
        patterns = workspace.secret_patterns if traces.secrets else {}
        self.touches_personal = False  # whether a personal note has been masked, now or before
        self.here = Mask(traces, patterns)  # for this project and the personal scope
        self.elsewhere = Mask(traces, patterns, at_home=False)  # for other projects
        self.quoting = Mask(traces, patterns, quoting=True)  # for the log's lines about the note

    @property
    def changes_notes(self) -> bool:
        """Whether notes are masked. Purging one note leaves the others, which someone chose."""
        return not self.traces.key

    def is_own(self, project: str) -> bool:
        return project in (self.workspace.project.id, PERSONAL)

    def covers(self, project: str) -> bool:
        return self.all_projects or self.is_own(project)

    def folders(self) -> list[tuple[Path, Mask]]:
        """The folders of notes that the purge covers, each with its mask."""
        own = [self.workspace.folder, self.workspace.home.personal]
        others = sorted(self.workspace.home.projects.glob("*")) if self.all_projects else []
        return [(f, self.here if f in own else self.elsewhere) for f in dict.fromkeys(own + others)]
