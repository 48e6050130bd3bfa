"""Delivers a session's mail with its prompt, as data and within the hosts' cap."""

from rememo.core import frame
from rememo.recall.packer import EXCERPT, Packed
from rememo.store.state import mail
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_LEAST_ROOM = 800  # bytes; a letter that would get fewer waits for the next prompt


def with_letters(workspace: Workspace, session: Session, packed: Packed) -> Packed:
    room = frame.HOST_BYTE_CAP - len(f"{frame.wrap([frame.WARNING])}\n{packed.text}".encode())
    letters: list[tuple[str, str]] = []
    while len(letters) < room // _LEAST_ROOM and (letter := mail.take(workspace.state, session.id)):
        letters.append(letter)
    if not letters:
        return packed
    items = [_item(*letter, room // len(letters) - 1) for letter in letters]
    return packed._replace(text=f"{frame.wrap([frame.WARNING, *items])}\n{packed.text}".strip())


def _item(label: str, text: str, most_bytes: int) -> str:
    from rememo.recall.excerpts import excerpt  # Most prompts have no mail.

    item, room = frame.item(label, text), most_bytes
    while len(item.encode()) > most_bytes and room:
        room = room * 3 // 4
        item = frame.item(label + EXCERPT, excerpt(text, room, ""))
    return item
