"""The calls that wait for a person between reading and writing, and hold no lock meanwhile."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from rememo.api.calls import Calls
from rememo.errors import RememoError
from rememo.notes import edit as drafts
from rememo.notes import tidy as tidying
from rememo.records import Saved, Tidied, Untidy
from rememo.store.index.sweep import Progress


def edit(calls: Calls, key: str, editor: Callable[[Path], None]) -> Saved:
    draft = calls.reading(lambda w: drafts.begin(w, key))
    try:
        editor(draft.path)
        return calls.changing("edit", lambda w: drafts.save(w, draft))
    except RememoError as error:
        raise calls.plain(partial(drafts.kept, draft=draft, error=error)) from error


def tidy(
    calls: Calls,
    only: str | Sequence[str],
    yes: bool,
    choose: Callable[[Tidied], Sequence[Untidy]] | None,
    progress: Progress | None,
) -> Tidied:
    kinds = tidying.kinds_in(only)
    found = calls.reading(lambda w: tidying.survey(w, kinds, progress))
    agreed = choose(found) if choose else tidying.unasked(found, kinds) if yes else ()
    return calls.changing("tidy", lambda w: tidying.retire(w, found, agreed)) if agreed else found
