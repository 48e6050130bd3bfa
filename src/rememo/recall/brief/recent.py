"""A line for each piece of recent work: what it was about, and what came of it."""

from itertools import islice
from pathlib import PurePath

from rememo.core import frame
from rememo.core.format import exchange
from rememo.core.format.checkpoint import BEGAN, DELIVERED, Checkpoint
from rememo.core.period import local_day
from rememo.core.text import headline, sentences, some_of
from rememo.recall.brief.draft import RECENT, Draft
from rememo.recall.brief.handoff import sections_of
from rememo.recall.brief.subject import has_subject, naming_words
from rememo.recall.brief.work import Checkpoints, SavedWork, Work, main_session

_MOST_LINES, _NAMED_FILES = 4, 2
_ABOUT, _OUTCOME = 110, 100  # characters
_GREETING = 6  # bytes; a first sentence this short needs the second
_OLD_WORK = "None lately. The last was on {date}; to go on with that work, read {key}."
_SUMMARIZED = {"Objective": "", "Decisions": "Decided: "}  # sections of a summarizer's handoff


def add(draft: Draft, checkpoints: Checkpoints) -> None:
    """Adds the work that was not handed over, scripts' runs aside."""
    pieces = ((main_session(work), work) for work in checkpoints.recent_work())
    lines = (
        (saved, line)
        for saved, work in pieces
        if not (saved.is_scripted or saved.key in draft.keys) and (line := _line(saved, work))
    )
    for saved, line in islice(lines, _MOST_LINES):
        draft.add(RECENT, saved.key, saved.label, draft.workspace.redact(line))
    if not checkpoints.recent and (last := next(iter(checkpoints.by_key.values()), None)):
        line = _OLD_WORK.format(date=local_day(last.date), key=last.key)
        draft.add_line(RECENT, frame.quoted(line))


def _line(saved: SavedWork, work: Work) -> str:
    """A session that only says "carry on" is about what the one before it was."""
    gist = _gist(saved)
    sections = sections_of(gist.handoff)
    if summary := " · ".join(
        lead + headline(sections[name][0].removeprefix("- "), _ABOUT)
        for name, lead in _SUMMARIZED.items()
        if name in sections
    ):
        return f"A model's summary: {summary}"
    named = (other for other in work[work.index(saved) :] if has_subject(_request(other.content)))
    source = next(named, saved)
    about = _first_words(_request(gist if source is saved else _gist(source)))
    return " · ".join(filter(None, [headline(about, _ABOUT), headline(_outcome(gist), _OUTCOME)]))


def _gist(saved: SavedWork) -> Checkpoint:
    """What a line draws on, checked for what has been withdrawn. The rest would only cost time."""
    content = saved.content if saved.has_current_handoff else saved.content._replace(handoff="")
    last = tuple(said for said in content.exchange if said.text == content.conclusion)
    return saved.checked(content._replace(exchange=(*content.exchange[:1], *last)))


def _request(checkpoint: Checkpoint) -> str:
    """What the work began with, since a follow-up says little alone."""
    began = (aim.removeprefix(BEGAN) for aim in checkpoint.aims if aim.startswith(BEGAN))
    return next(filter(None, [*began, *checkpoint.aims, checkpoint.focus, checkpoint.remarks]), "")


def _first_words(request: str) -> str:
    """Without the instructions that follow, which were for that session alone."""
    first, *rest = sentences(request) or [""]
    is_telling = len(first.encode()) > _GREETING and naming_words(first)
    return first if is_telling else " ".join([first, *rest[:1]])


def _outcome(checkpoint: Checkpoint) -> str:
    if checkpoint.aims and checkpoint.focus:
        return f"Focus: {checkpoint.focus}"
    if delivered := next((aim for aim in checkpoint.aims if aim.startswith(DELIVERED)), ""):
        return delivered
    if busiest := sorted(checkpoint.files, key=lambda path: -checkpoint.files[path]):
        return f"Edited {some_of([PurePath(path).name for path in busiest], _NAMED_FILES)}"
    answer = exchange.abridged(checkpoint.conclusion, _OUTCOME, exchange.AGENT)
    return answer and f"Last said: {answer}"
