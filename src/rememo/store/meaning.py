"""Closeness in meaning, when the `[semantic]` extra and its model are there.

Without them every question here has an empty answer, and words alone decide.
"""

from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rememo.core.language.vocabulary import is_english
from rememo.errors import Unavailable
from rememo.store import schedule
from rememo.store.index import embeddable
from rememo.store.index.embeddable import GROUPS, Group
from rememo.store.index.sweep import Progress
from rememo.store.semantic.model import Model, is_installed, what_is_missing
from rememo.store.workspace import Workspace

if TYPE_CHECKING:
    from rememo.store.semantic.vectors import VectorCache

_EMBEDDED_INLINE = 32  # texts that a command or the server embeds; the worker does the rest
_MOST_SPARE = 300  # extra hits that are fetched, since the caller excludes some
_is_english = lru_cache(maxsize=1)(is_english)  # It is asked several times about one prompt.
_opened: dict[tuple[Path, Path], "VectorCache"] = {}  # by file and model; empty in a cold hook


class Cosines(NamedTuple):
    """How close in meaning a text and one document are."""

    whole: float
    parts: list[float]  # with each of its `embeddable.parts`


def method(workspace: Workspace) -> str:
    """How search works just now, and what would improve it."""
    if not workspace.settings.flag("semantic.enabled"):
        return "words"
    if lack := missing_package(workspace):
        return f"words only: {lack}"
    if not _model(workspace).is_on_disk():
        return "words only: `rememo reindex` fetches the model for search by meaning"
    return "words and meaning"


def missing_package(workspace: Workspace) -> str:
    """What is not installed, in the user's terms. Empty if nothing is, or nothing is wanted."""
    if is_installed() or not workspace.settings.flag("semantic.enabled"):
        return ""
    return what_is_missing()


def is_in_use(workspace: Workspace) -> bool:
    is_enabled = workspace.settings.flag("semantic.enabled")
    # The test for the extra comes last: it costs a cold hook an import.
    return is_enabled and _model(workspace).is_on_disk() and is_installed()


def can_fetch(workspace: Workspace) -> bool:
    """Whether only the model is missing."""
    return _is_wanted(workspace) and not _model(workspace).is_on_disk()


def fetch(workspace: Workspace) -> None:
    _model(workspace).fetch()


def anticipate(workspace: Workspace, text: str) -> None:
    """In a server, start on a text that is about to be asked for."""
    with suppress(Unavailable):
        if _opened and is_in_use(workspace):
            _vectors(workspace, "notes").anticipate(text)


def nearest(
    workspace: Workspace, text: str, limit: int, only: Collection[int] | None = None
) -> dict[int, float]:
    """Cosines by document id, closest first. A few new texts are embedded beforehand."""
    embed_a_few(workspace)
    found = [pair for g in GROUPS for pair in nearest_in(workspace, g, text, limit, only).items()]
    return dict(sorted(found, key=lambda pair: -pair[1])[:limit])


def nearest_in(
    workspace: Workspace,
    group: Group,
    text: str,
    limit: int,
    only: Collection[int] | None = None,
    but: Collection[int] = (),
) -> dict[int, float]:
    """Like `nearest`, in one group and embedding no document. `only` and `but` hold ids."""
    with suppress(Unavailable):
        if _knows_language(workspace, text):
            index, allowed, barred = workspace.index, None if only is None else set(only), set(but)
            among = None if only is None else embeddable.digests_of(index, group, only).values()
            spare = min(len(barred), _MOST_SPARE)
            close = dict(_vectors(workspace, group).nearest(text, limit + spare, among))
            docs = embeddable.docs_with(index, group, close)
            kept = [doc for doc in docs.keys() - barred if allowed is None or doc in allowed]
            kept.sort(key=lambda doc: (-close[docs[doc]], doc))
            return {doc: close[docs[doc]] for doc in kept[:limit]}
    return {}


def cosines(workspace: Workspace, text: str, docs: Iterable[int]) -> dict[int, Cosines]:
    """The text's cosines with those of the documents that have a vector, by id."""
    found, docs = {}, list(docs)
    with suppress(Unavailable):
        for group in GROUPS if docs and _knows_language(workspace, text) else ():
            digests = embeddable.digests_of(workspace.index, group, docs)
            known = _vectors(workspace, group).cosines(text, digests.values()) if digests else {}
            for doc, digest in digests.items():
                if digest in known:
                    whole, *parts = known[digest]
                    found[doc] = Cosines(whole, parts)
    return found


def warm_up(workspace: Workspace) -> None:
    """Load the model and the notes' vectors, which the process then keeps, and embed a few."""
    embed_a_few(workspace)
    with suppress(Unavailable):
        if is_in_use(workspace):
            _vectors(workspace, "notes").load()


def embed_a_few(workspace: Workspace) -> None:
    """Embed the newest texts that lack a vector, and queue the rest for the worker."""
    with suppress(Unavailable):
        if is_in_use(workspace) and not catch_up(workspace, at_most=_EMBEDDED_INLINE):
            schedule.request(workspace, "reindex")


def request_vectors(workspace: Workspace) -> None:
    """Ask the worker to index and embed what is new. This loads nothing."""
    if is_in_use(workspace):
        schedule.request(workspace, "reindex")


def is_behind(workspace: Workspace) -> bool:
    """Whether any text may be waiting for its vector."""
    with suppress(Unavailable):
        if is_in_use(workspace):
            index = workspace.index
            return any(
                embeddable.digests_after(index, group, _embedded_up_to(workspace, group), 1)
                for group in GROUPS
            )
    return False


def rebuild(workspace: Workspace, progress: Progress | None) -> list[str]:
    """Fetch the model and embed what is new. Returns warnings, as words alone still work."""
    if not _is_wanted(workspace):
        return []
    try:
        fetch(workspace)
        catch_up(workspace, progress=progress)
    except Unavailable as error:
        return [f"Search goes by words only. {error}"]
    return []


def catch_up(
    workspace: Workspace, *, at_most: int | None = None, progress: Progress | None = None
) -> bool:
    """Embed the texts that lack a vector. True if none is left.

    With no limit, the vectors of deleted texts are wiped too.
    """
    index, is_complete = workspace.index, True
    for group in GROUPS:
        vectors, newest = _vectors(workspace, group), embeddable.newest_id(index)
        if at_most is None:
            due = embeddable.digests_after(index, group, 0)
            vectors.prune(due)
        elif (done := _embedded_up_to(workspace, group)) < newest:
            due = embeddable.digests_after(index, group, done, at_most + 1)
        else:
            continue
        vectors.update(due[:at_most], partial(embeddable.texts, index), progress=progress)
        if due == due[:at_most]:
            index.set_position(f"vectors of {group}", f"{vectors.identity()} {newest}")
        else:
            is_complete = False
    return is_complete


def prune(workspace: Workspace) -> None:
    """Wipe the vectors of texts that have left the index. This needs no model."""
    from rememo.store.semantic.table import VectorTable

    for group in GROUPS:
        if (path := _path(workspace, group)).exists():
            VectorTable(path).keep_only(embeddable.digests_after(workspace.index, group, 0))


def _is_wanted(workspace: Workspace) -> bool:
    return workspace.settings.flag("semantic.enabled") and is_installed()


def _knows_language(workspace: Workspace, text: str) -> bool:
    """Whether the model knows the text's language. To an English model all others look alike."""
    return is_in_use(workspace) and (_model(workspace).is_multilingual() or _is_english(text))


def _embedded_up_to(workspace: Workspace, group: Group) -> int:
    """The id up to which documents have vectors; 0 if any of those may have lost theirs."""
    identity, _, doc = workspace.index.position(f"vectors of {group}").rpartition(" ")
    return int(doc) if identity == _vectors(workspace, group).identity() else 0


def _model(workspace: Workspace) -> Model:
    return Model(workspace.settings.text("semantic.model"), workspace.home.models)


def _vectors(workspace: Workspace, group: Group) -> "VectorCache":
    from rememo.store.semantic.vectors import VectorCache

    path, model = _path(workspace, group), _model(workspace)
    key = path, model.folder
    return _opened.get(key) or _opened.setdefault(key, VectorCache(path, model))


def _path(workspace: Workspace, group: Group) -> Path:
    return workspace.index.db.path.with_suffix(f".{group}.vectors")
