"""The user's rules, with how well each works, and all else that is pinned."""

from typing import Any, NamedTuple

from starlette.responses import Response

from rememo.api.admin.agenda import crowded_out
from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.errors import RememoError
from rememo.records import Slot
from rememo.store.files import authorship
from rememo.store.index import catalog
from rememo.store.workspace import Workspace
from rememo.surfaces.web import items
from rememo.surfaces.web.pages.notes import link_keys
from rememo.surfaces.web.site import Visit, status_of


class SlotCard(NamedTuple):
    slot: Slot
    own: str  # the user's lines
    others: str  # the lines that agents added


def listing(visit: Visit, error: RememoError | None = None) -> Response:
    """After an `error`, the template puts what was typed back into the form that was sent."""
    uses = {use.key: use for use in visit.memory.rule_list().rules}
    slots = visit.memory.slot_list().slots
    pinned = visit.look_up(lambda w: catalog.pinned(w.index))
    return visit.render(
        "rules",
        status_of(error) if error else 200,
        visit.url("rules"),
        error=error,
        uses=uses,
        rules=[use for use in uses.values() if not Key.parse(use.key).is_slot],
        cards=[visit.look_up(_load_card, slot) for slot in slots if slot.size],
        empty_slots=[slot for slot in slots if not slot.size],
        pinned_notes=[items.of_note(note) for note in pinned if note.key not in uses],
        links={key: visit.look_up(link_keys, key) for key in [*uses, *(s.key for s in slots)]},
        crowded_out=visit.look_up(crowded_out),
    )


def add(visit: Visit) -> Response:
    try:
        added = visit.memory.rule_add(visit["text"], scope=visit["scope"] or None, **_moment(visit))
    except RememoError as error:
        return listing(visit, error)
    verb = "That is a rule already." if added.repeat else "Saved."
    return visit.done(f"{verb} It arrives {added.moment}.", added, "rules")


def set_moment(visit: Visit) -> Response:
    try:
        changed = visit.memory.rule_set(visit["key"], if_version=visit["version"], **_moment(visit))
    except RememoError as error:
        return listing(visit, error)
    return visit.done(f"It now arrives {changed.moment}.", changed, "rules")


def _moment(visit: Visit) -> dict[str, Any]:
    lists = {name: visit[name].splitlines() for name in ("on", "path", "unless")}
    return {**lists, "strict": bool(visit["strict"])}


def _load_card(workspace: Workspace, slot: Slot) -> SlotCard:
    stored = workspace.files.require(Key.parse(slot.key))
    own, others = map(blocks.without_markers, authorship.split(stored.note))
    return SlotCard(slot, own, others)
