"""check: are the things that notes cite still as they were, and are the notes fit to share?"""

import os
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from rememo.core.citations import verify
from rememo.core.format.keys import TEAM_FOLDER, Key, Root
from rememo.core.format.note import MAX_BYTES
from rememo.core.text import decode
from rememo.records import Checked, CitationState
from rememo.store.index import catalog, links
from rememo.store.index.catalog import Listed
from rememo.store.index.documents import Index
from rememo.store.index.sweep import Sweep
from rememo.store.workspace import Workspace

_WORST_LAST = ("fresh", "moved", "changed", "gone")


def check(workspace: Workspace, *, strict: bool) -> Checked:
    if not strict:
        return Checked(_states(workspace, workspace.index), workspace.files.problems())
    notes = catalog.matching(
        workspace.index, kinds=catalog.SHOWN_BY_DEFAULT - {"host"}, scope="project"
    )
    problems = list(_note_problems(workspace.index, workspace.worktree, notes))
    for note in notes:
        problems += _find_secrets(
            workspace, note.key, workspace.files.path(Key("project", note.path))
        )
    team = _check_team(workspace)
    states = [s for s in _states(workspace, workspace.index) if not s.key.startswith("team:")]
    return Checked((*states, *team.notes), (*problems, *team.problems))


def state_of(workspace: Workspace, note: Listed) -> CitationState:
    seals = note.fields.get("seals", {})
    verdicts = {
        citation: verify(workspace.worktree, citation, str(seals.get(citation, "")) or None)
        for citation in note.fields.get("cites", ())
    }
    details = tuple(
        f"{citation} {verdict.state}" + (f" to {verdict.now_at}" if verdict.now_at else "")
        for citation, verdict in verdicts.items()
        if verdict.state != "fresh"
    )
    worst = max((v.state for v in verdicts.values()), key=_WORST_LAST.index, default="fresh")
    return CitationState(note.key, worst, details)


def _states(workspace: Workspace, index: Index) -> tuple[CitationState, ...]:
    return tuple(state_of(workspace, note) for note in catalog.with_field(index, "cites"))


def _check_team(workspace: Workspace) -> Checked:
    """Check the team's notes in an index of their own, as a teammate would see them."""
    from tempfile import TemporaryDirectory

    folder = workspace.worktree / TEAM_FOLDER
    if folder.is_symlink():
        return Checked((), (f"{TEAM_FOLDER} is a symbolic link, which rememo does not follow.",))
    with TemporaryDirectory() as scratch:
        index = Index(Path(scratch), "team", workspace.patience)
        with closing(index.db):
            Sweep(index, [Root("team", folder)]).scan(every_file=True).apply(workspace.redact)
            states = _states(workspace, index)
            problems = list(_note_problems(index, workspace.worktree, catalog.own_notes(index)))
    for parent, folders, files in os.walk(folder):
        for path in sorted(Path(parent, name) for name in [*folders, *files]):
            label = workspace.redact(path.relative_to(workspace.worktree).as_posix())
            if path.is_symlink():
                problems.append(f"{label} is a symbolic link, which rememo does not follow.")
            elif path.is_file():
                problems += _find_secrets(workspace, label, path)
    return Checked(states, tuple(problems))


def dead_links(index: Index, worktree: Path, notes: list[Listed]) -> Iterator[tuple[Listed, str]]:
    """Each link of these notes that leads nowhere, with its target."""
    current = {note.key: note for note in notes if note.is_current}
    for link in links.resolved(index):
        is_dead = not link.key and link.relation != "supersedes"
        if is_dead and link.source in current and not link.leads_to_code(worktree):
            yield current[link.source], link.target


def _note_problems(index: Index, worktree: Path, notes: list[Listed]) -> Iterator[str]:
    yield from (f"{note.key}: {note.problem}." for note in notes if note.problem)
    for note, target in dead_links(index, worktree, notes):
        yield f"{note.key} has a dead link: [[{target}]]."


def _find_secrets(workspace: Workspace, label: str, path: Path) -> list[str]:
    with path.open("rb") as file:
        kinds = workspace.redaction(decode(file.read(MAX_BYTES))).kinds
    return [f"{label} holds a secret ({', '.join(kinds)})."] if kinds else []
