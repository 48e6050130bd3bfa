"""Settles what is new in the inbox: dropped, merged, saved, or held for the user."""

from collections.abc import Iterable

from rememo.core.format.keys import CLASHES, Key
from rememo.core.language import compare
from rememo.core.text import fingerprint
from rememo.errors import BadInput, BrokenFile
from rememo.learn import instructions, learned_notes, lessons
from rememo.learn.forgotten import Forgotten
from rememo.store import refresh
from rememo.store.index import catalog
from rememo.store.index.catalog import Listed
from rememo.store.similar import similar, twin_of
from rememo.store.state import audit, inbox
from rememo.store.state.inbox import Observation, Row
from rememo.store.workspace import Workspace

SURE = 1.0  # the confidence of a fact that need not wait for review
_CONTRADICTION = 0.7  # the share of words in common at which a different claim is a rival


def stage(workspace: Workspace, batch: str, observations: Iterable[Observation]) -> None:
    """Puts the observations in the inbox, redacted. They count once their batch is released."""

    def redacted(observation: Observation) -> Observation:
        return Observation._make(
            workspace.redact(part) if isinstance(part, str) else part for part in observation
        )

    inbox.stage(workspace.state, workspace.project.id, batch, map(redacted, observations))


def consolidate(workspace: Workspace) -> None:
    """Settles each new row. After a crash, one that was saved but not closed finds its own note."""
    if not (rows := inbox.rows(workspace.state, workspace.project.id, "new")):
        return
    refresh.notes(workspace)
    forgotten = Forgotten(workspace)
    for row in rows:
        if inbox.was_rejected(workspace.state, workspace.project.id, row):
            unwanted = "it was rejected in review"
        else:
            unwanted = "it was forgotten" if forgotten.covers(row.observation) else ""
        if unwanted:  # Its words stay out of the log.
            log_drop(workspace, row.observation, unwanted)
        try:
            if unwanted or _settle(workspace, row):
                inbox.close(workspace.state, [row], "settled")
        except (BadInput, BrokenFile):  # One that the store refuses must not block the rest.
            inbox.hold(workspace.state, row)
    lessons.retire_overflow(workspace)


def log_drop(workspace: Workspace, observation: Observation, reason: str) -> None:
    """Logs why something that was extracted is in no note or proposal, for `rememo log`."""
    host, _, rest = observation.source.partition(":")
    actor = workspace.actor._replace(session=rest.partition("#")[0])
    detail = workspace.redact(f"A {observation.kind} from {host}, as {reason}")
    audit.record(workspace.state, workspace.project.id, actor, "dropped", detail=detail)


def _restated(workspace: Workspace, observation: Observation) -> Listed | None:
    """A current note that already says what the observation does, in these words or others."""
    text = observation.text
    twins = list(filter(None, [twin_of(workspace, text)]))
    if observation.kind == "lesson":
        twins += lessons.for_situation(workspace, observation.situation)
    for note, _ in similar(workspace, text):
        stored = workspace.files.load(Key.parse(note.key))
        if stored and _says(observation, stored.note.body):
            twins.append(note)
    return next(filter(_counts, twins), None)


def takes_sources(note: Listed) -> bool:
    return Key.parse(note.key).takes_sources and not note.problem


def _settle(workspace: Workspace, row: Row) -> bool:
    """Saves, merges or drops the row. Returns False if it has to wait for the user's review."""
    observation = row.observation
    if instructions.holds(workspace, observation):
        return True
    twin = _restated(workspace, observation)
    # A note that a model extracted is no standing instruction until the user has accepted it.
    if twin and not (observation.kind == "instruction" and twin.origin == "extracted"):
        if takes_sources(twin):
            learned_notes.reinforce(
                workspace, Key.parse(twin.key), observation, [observation.source]
            )
        return True
    rival = None if twin else _rival(workspace, observation)
    if _is_history(workspace, observation, has_rival=rival is not None):
        log_drop(workspace, observation, f"a retired note says it: {observation.gist}")
        return True
    row = row._replace(observation=observation._replace(replaces=rival.key if rival else ""))
    waiting = inbox.rows(workspace.state, workspace.project.id, "waiting")
    if same := next((r for r in waiting if _says(observation, r.observation.text)), None):
        inbox.hold(workspace.state, row._replace(fingerprint=same.fingerprint))
        return False
    if rival or _needs_approval(workspace, observation):
        inbox.hold(workspace.state, row)
        return False
    learned_notes.create(workspace, row.observation, [observation.source], "extracted")
    return True


def _says(observation: Observation, text: str) -> bool:
    if observation.kind == "lesson":  # The lines below a lesson's summary are mostly alike.
        ours, theirs = observation.gist, text.partition("\n")[0]
        return compare.rests_on(ours, theirs, 1) and compare.rests_on(theirs, ours, 1)
    is_copy = fingerprint(text) == fingerprint(observation.text)
    return is_copy or compare.repeats(observation.text, text)


def _needs_approval(workspace: Workspace, observation: Observation) -> bool:
    return (
        observation.scope == "personal"
        or observation.kind == "instruction"
        or (observation.kind == "fact" and observation.confidence < SURE)
        or workspace.settings.text("learn.extracted") == "review"
    )


def _rival(workspace: Workspace, observation: Observation) -> Listed | None:
    """The note that the model named, or one that has nearly its words but says something else."""
    if observation.kind == "lesson":
        return None
    named = catalog.find(workspace.index, observation.replaces)
    close = [n for n, share in similar(workspace, observation.text) if share >= _CONTRADICTION]
    return next(filter(_counts, [*([named] if named else []), *close]), None)


def _is_history(workspace: Workspace, observation: Observation, *, has_rival: bool) -> bool:
    """Whether only a retired note says it.

    Such a note stays retired, unless a new message goes back to it from its successor.
    """
    retired = catalog.ever_with_fingerprint(workspace.index, fingerprint(observation.text))
    is_replay = any(observation.source in note.fields.get("sources", ()) for note in retired)
    return is_replay or (any(note.status == "retired" for note in retired) and not has_rival)


def _counts(note: Listed) -> bool:
    """Whether an observation can repeat or contradict the note: it is current knowledge."""
    is_knowledge = note.type not in ("checkpoint", "slot") and note.status != "retired"
    return is_knowledge and not note.path.startswith(CLASHES)
