"""tidy: finds duplicate, stale and unused notes, and retires those that the user agrees to."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from rememo.core import clock
from rememo.core.format.keys import Key
from rememo.core.format.note import one_of
from rememo.core.language.compare import NearCopies
from rememo.core.text import headline
from rememo.errors import RememoError
from rememo.notes import check
from rememo.records import Tidied, Untidy
from rememo.store.index import catalog
from rememo.store.index.catalog import Listed
from rememo.store.index.sweep import Progress
from rememo.store.state import injections
from rememo.store.workspace import Workspace

KINDS = ("duplicate", "similar", "stale", "dead-link", "unused")
_COMPARED = 500  # how many of the newest notes are compared with all the older ones
_UNUSED_AFTER_DAYS = 30
_LABEL = 100  # characters of a note's title or summary in a finding


def kinds_in(only: str | Sequence[str]) -> list[str]:
    """The kinds that were asked for, checked."""
    named = [only] if isinstance(only, str) else only
    return [kind for name in named if (kind := one_of("kind", name, KINDS))]


def survey(workspace: Workspace, only: Sequence[str], progress: Progress | None) -> Tidied:
    kinds = only or KINDS
    notes = [note for note in catalog.knowledge(workspace.index) if not note.problem]
    finders: dict[str, Callable[[], Iterable[tuple[Listed, str]]]] = {
        "duplicate": lambda: _duplicates(notes),
        "similar": lambda: _similar(workspace, notes, progress),
        "stale": lambda: _stale(workspace, notes),
        "dead-link": lambda: _dead_links(workspace, notes),
        "unused": lambda: _unused(workspace, notes),
    }
    findings = tuple(
        Untidy(
            kind,
            note.key,
            note.version,
            headline(note.name or note.summary, _LABEL),
            reason,
            can_retire=kind != "dead-link" and not note.pinned,
        )
        for kind in KINDS
        if kind in kinds
        for note, reason in finders[kind]()
    )
    partial = f"Only the newest {_COMPARED} of {len(notes):,} notes were checked for similar ones."
    is_partial = "similar" in kinds and len(notes) > _COMPARED
    return Tidied(findings, warnings=(*workspace.files.problems(), *[partial] * is_partial))


def pick_for_yes(found: Tidied, only: Sequence[str]) -> list[Untidy]:
    """What `--yes` retires: the kinds that were named, or else only duplicates."""
    return [f for f in found.findings if f.can_retire and f.kind in (only or ["duplicate"])]


def retire(workspace: Workspace, found: Tidied, agreed: Sequence[Untidy]) -> Tidied:
    """Retire the agreed notes, except any that has changed since it was listed."""
    retired, warnings = [], list(found.warnings)
    for finding in {finding.key: finding for finding in agreed}.values():
        try:
            workspace.writer.retire(Key.parse(finding.key), "tidy", if_version=finding.version)
            retired.append(finding)
        except RememoError as error:
            warnings.append(str(error))
    return Tidied(found.findings, tuple(retired), tuple(warnings))


def _duplicates(notes: list[Listed]) -> Iterator[tuple[Listed, str]]:
    """Copies that add no title, field, type or scope to the note that stays."""
    kept: dict[tuple[str, ...], list[Listed]] = {}
    for note in sorted(notes, key=lambda n: (not n.pinned, not n.name, n.origin != "user")):
        originals = kept.setdefault((note.fingerprint, note.scope, note.type, note.status), [])
        if original := next((other for other in originals if _covers(other, note)), None):
            yield note, f"says the same as {original.key}"
        else:
            originals.append(note)


def _covers(original: Listed, copy: Listed) -> bool:
    """Whether the original has every title and field that the copy has."""
    ours, theirs = original.fields, copy.fields
    return (
        copy.name in ("", original.name)
        and theirs.get("description") in (None, ours.get("description"))
        and theirs.get("expires") == ours.get("expires")
        and all({*theirs.get(f, ())} <= {*ours.get(f, ())} for f in ("cites", "when", "paths"))
    )


def _similar(
    workspace: Workspace, notes: list[Listed], progress: Progress | None
) -> Iterator[tuple[Listed, str]]:
    """The older note of each pair that has nearly the same words. `notes` is oldest first."""
    settled = {copy.key for copy, _ in _duplicates(notes)}
    copies = NearCopies(["\n".join(catalog.passages(workspace.index, n.key)) for n in notes])
    newest = list(enumerate(notes))[::-1][:_COMPARED]
    for done, (position, note) in enumerate(newest, 1):
        for other in () if note.key in settled else (notes[p] for p in copies.before(position)):
            if other.key not in settled:
                settled.add(other.key)
                yield other, f"is much like {note.key}: {headline(note.summary, _LABEL)}"
        if progress:
            progress(done, len(newest))


def _stale(workspace: Workspace, notes: list[Listed]) -> Iterator[tuple[Listed, str]]:
    for note in notes:
        if note.scope != "personal" and note.fields.get("cites"):
            state = check.state_of(workspace, note)
            if state.state in ("changed", "gone"):
                yield note, "; ".join(state.details)


def _dead_links(workspace: Workspace, notes: list[Listed]) -> Iterator[tuple[Listed, str]]:
    # A personal note may link to a note of another project.
    local = [note for note in notes if note.scope != "personal"]
    for note, target in check.dead_links(workspace.index, workspace.worktree, local):
        yield note, f"[[{target}]] names no note"


def _unused(workspace: Workspace, notes: list[Listed]) -> Iterator[tuple[Listed, str]]:
    """Notes never recalled in the time that this machine's audit covers, if that is long enough."""
    recalls = injections.usage(workspace.state, workspace.project.id, "recall")
    first = min((recall.time for recall in recalls), default="")
    recalled = {recall.key for recall in recalls}
    settled = clock.days_ago(_UNUSED_AFTER_DAYS)
    for note in notes if first and first < settled else ():
        is_candidate = note.scope == "project" and not note.pinned and note.date < settled
        if is_candidate and note.key not in recalled:
            since = max(first, note.date)[:10]
            yield note, f"not recalled for a prompt on this machine since at least {since}"
