"""What must hold when one note supersedes another, and what the new one inherits."""

from rememo.core import clock
from rememo.core.format.keys import Key
from rememo.core.format.note import Note
from rememo.errors import BadInput, Conflict
from rememo.store.files.reader import Files
from rememo.store.index import catalog, successions
from rememo.store.index.documents import Index


def inherit(
    files: Files, index: Index, key: Key, old: Note | None, new: Note
) -> tuple[Note, list[str]]:
    """`new` with the pin of what it has come to supersede, and a warning for each difference."""
    warnings = []
    before, after = (successions.predecessors(index, key, note) for note in (old, new))
    for name in sorted(after - before - {str(key)}):
        if not (replaced := files.usable(name)):
            continue
        _check_can_supersede(index, key, replaced.key)
        if replaced.note.flag("pinned") and not key.is_slot and not new.flag("pinned"):
            new = new.with_fields({"pinned": True})
            warnings.append(f"{key} is pinned, as {name} was.")
        if lost := sorted({*replaced.note.items("cites")} - {*new.items("cites")}):
            warnings.append(f"{name} cited {', '.join(lost)}, and {key} does not.")
    return new, warnings


def without_id(removed: Note, successor: Note) -> Note:
    """The successor, now naming the removed note by its key alone."""
    ids = successor.mapping("supersedes_ids")
    others = {name: old_id for name, old_id in ids.items() if old_id != removed.text("id")}
    return successor if others == ids else successor.with_fields({"supersedes_ids": others})


def take_over(removed: Note, successor: Note) -> Note:
    """The successor, now also superseding what the removed note did."""
    if not removed.items("supersedes"):
        return successor
    names = dict.fromkeys([*successor.items("supersedes"), *removed.items("supersedes")])
    ids = removed.mapping("supersedes_ids") | successor.mapping("supersedes_ids")
    return successor.with_fields({"supersedes": list(names), "supersedes_ids": ids})


def why_lapsed(index: Index, key: Key) -> str:
    """Why a note counts as retired whatever its status says, and the way out. Empty if not."""
    note = catalog.find(index, str(key))
    if not note or note.kind == "slot":
        return ""
    if note.state == "superseded":
        later = successions.successors(index, note.key)[0]
        return f"{key} is superseded by {later}. Forgetting that note brings it back."
    if (expires := note.fields.get("expires")) and expires < clock.today():
        return f"{key} expired on {expires}. A later date brings it back."
    return ""


def _check_can_supersede(index: Index, key: Key, replaced: Key) -> None:
    if replaced.is_slot:
        raise BadInput(f"{replaced} is a slot, which nothing supersedes. Replace its text.")
    if later := successions.successors(index, str(key)):
        raise Conflict(f"{key} is itself superseded by {later[0]}. Nothing was changed.")
