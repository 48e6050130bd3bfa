"""What must hold when one note supersedes another, and what the new one inherits."""

from rememo.core import clock
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.errors import BadInput, Conflict
from rememo.store.files.reader import Files, Stored
from rememo.store.index import catalog, successions
from rememo.store.index.documents import Index


def succeeding(
    files: Files, index: Index, key: Key, old: Note | None, new: Note
) -> tuple[Note, list[str]]:
    """`new` with the pin of what it has come to supersede, and a warning for each difference."""
    warnings = []
    for name in sorted(successions.predecessors(index, new) - successions.predecessors(index, old)):
        if name == str(key) or not (replaced := files.usable(name)):
            continue
        warnings += _rivals(index, key, replaced)
        if replaced.note.flag("pinned") and not key.is_slot and not new.flag("pinned"):
            new = new.with_fields({"pinned": True})
            warnings.append(f"{key} is pinned, as {name} was.")
        if lost := sorted({*replaced.note.items("cites")} - {*new.items("cites")}):
            warnings.append(f"{name} cited {', '.join(lost)}, and {key} does not.")
    return new, warnings


def handed_on(removed: Note, successor: Note) -> Note:
    """The successor, now also superseding what the removed note did."""
    names = dict.fromkeys([*successor.items("supersedes"), *removed.items("supersedes")])
    ids = removed.mapping("supersedes_ids") | successor.mapping("supersedes_ids")
    return successor.with_fields({"supersedes": list(names), "supersedes_ids": ids})


def why_lapsed(index: Index, key: Key) -> str:
    """Why a note counts as retired whatever its status says, and the way out. Empty if not."""
    note = catalog.find(index, str(key))
    if not note or note.status != "retired" or key.is_slot:
        return ""
    if later := successions.successors(index, str(key)):
        return f"{key} is superseded by {later[0]}. Forgetting that note brings it back."
    if (expires := note.fields.get("expires")) and expires < clock.today():
        return f"{key} expired on {expires}. A later date brings it back."
    return ""


def _rivals(index: Index, key: Key, replaced: Stored) -> list[str]:
    """A warning for each other successor of the replaced note. Raises if it cannot be replaced.

    A second successor is no error, since a note may be split in two.
    """
    if replaced.key.is_slot:
        raise BadInput(f"{replaced.key} is a slot, which nothing supersedes. Replace its text.")
    if later := successions.successors(index, str(key)):
        raise Conflict(f"{key} is itself superseded by {later[0]}. Nothing was changed.")
    others = set(successions.successors(index, str(replaced.key))) - {str(key)}
    return [
        f"{replaced.key} was already superseded by {other}, which is still current."
        for other in sorted(others)
    ]
