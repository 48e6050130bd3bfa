"""What a prompt should be reminded of, if anything."""

from rememo import frame
from rememo.index import catalog
from rememo.recall import labels
from rememo.recall.packing import Packed, Packer
from rememo.recall.query import Query
from rememo.state.sessions import Session
from rememo.workspace import Workspace


def recall(
    workspace: Workspace, prompt: str, *, budget: int | None = None, session: Session | None = None
) -> Packed:
    query = Query(workspace.index, frame.without_injections(prompt))
    packer = Packer(budget or 1400, [frame.WARNING], footer_room=0)
    for doc, _ in query.ranked(6):
        note = catalog.find(workspace.index, doc.key)
        if note and note.type != "checkpoint" and query.mass(query.matches([doc.text])[0]) > 1:
            packer.add(frame.WARNING, doc.key, labels.label(workspace, note), doc.text)
    return packer.packed(0, "")
