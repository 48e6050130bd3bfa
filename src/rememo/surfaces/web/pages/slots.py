"""The slots, and how full they are."""

from typing import NamedTuple

from starlette.responses import Response

from rememo.core.format import blocks
from rememo.core.format.keys import Key
from rememo.recall.brief.build import Brief
from rememo.records import Slot
from rememo.store.files import authorship
from rememo.store.index import catalog
from rememo.store.workspace import Workspace
from rememo.surfaces.web import items
from rememo.surfaces.web.site import Visit


class SlotCard(NamedTuple):
    slot: Slot
    version: str
    own: str  # the user's lines
    others: str  # the lines that agents added


def listing(visit: Visit) -> Response:
    slots = sorted(visit.memory.slot_list().slots, key=lambda slot: not slot.size)
    return visit.render(
        "slots",
        cards=[visit.look_up(_load_card, slot) for slot in slots],
        pinned_notes=[*map(items.of_note, visit.look_up(lambda w: catalog.pinned(w.index)))],
        left_out=[*dict.fromkeys(visit.look_up(lambda w: Brief(w).pins_left_out()))],
    )


def accept(visit: Visit) -> Response:
    key = Key.parse(visit["key"])
    saved = visit.memory.slot_set(
        key.name, scope=key.scope, accept=True, if_version=visit["version"]
    )
    text = "Those lines now count as your own." if saved.changed else "No line was waiting."
    return visit.done(text, saved, "slots")


def _load_card(workspace: Workspace, slot: Slot) -> SlotCard:
    stored = workspace.files.require(Key.parse(slot.key))
    own, others = map(blocks.without_markers, authorship.split(stored.note))
    return SlotCard(slot, stored.version, own, others)
