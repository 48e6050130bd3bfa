"""Conversations as JSON Lines: `{"id", "time", "messages": [{"id", "role", "text", "name"?}]}`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rememo.core.entries import Entry, EntryKind
from rememo.core.format.json_values import Json, objects_in
from rememo.importers import dates, json_files
from rememo.importers.base import Chat, Importer, Place, Problem
from rememo.importers.json_files import as_text, text_of

_ROLES: dict[str, EntryKind] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent"), "assistant"),
}
_NOT_SPEECH = ("system", "developer", "tool", "function")  # Live capture keeps none of these.
_TIMES = ("time", "timestamp", "created_at", "date")


def read(source: Path, place: Place) -> Iterator[Chat | Problem]:
    for found in json_files.objects(source):
        if isinstance(found, Problem):
            yield found
        elif not isinstance(found[1].get("messages"), list):
            yield Problem(found[0], "a conversation needs a `messages` list")
        else:
            yield from _chat(*found, dates.of_file(source))


def _chat(where: str, chat: Json, time: str) -> Iterator[Chat | Problem]:
    yield from dates.check(text_of(chat, *_TIMES), where)
    time = dates.parse(text_of(chat, *_TIMES)) or time
    messages, uses = [], Counter[str]()
    for number, found in enumerate(json_files.items(chat["messages"], where, "message"), 1):
        message = found if isinstance(found, Problem) else _message(*found, str(number), time)
        if isinstance(message, Problem):
            yield message
        elif message:
            uses[message.id] += 1
            repeat = f"~{uses[message.id]}" if uses[message.id] > 1 else ""
            messages.append(message._replace(id=message.id + repeat))
    if messages:
        yield Chat(text_of(chat, "id"), tuple(messages), where)


def _message(where: str, message: Json, number: str, time: str) -> Entry | Problem | None:
    role = text_of(message, "role")
    if role.lower() in _NOT_SPEECH:
        return None
    if role.lower() not in _ROLES:
        return Problem(where, f"its role is {role!r}. Use `user` or `assistant`")
    if "text" not in message and "content" not in message:
        return Problem(where, "it has no `text`")
    content = message.get("text") or message.get("content")
    parts = [text_of(block, "text") for block in objects_in(content)]
    if not (text := as_text(content) or "\n\n".join(filter(None, parts))):
        return None
    time = dates.parse(text_of(message, *_TIMES)) or time
    name = text_of(message, "name")
    return Entry(text_of(message, "id") or number, _ROLES[role.lower()], text, time, name=name)


IMPORTER = Importer(read, "a JSON Lines file with one conversation a line")
