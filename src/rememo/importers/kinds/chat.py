"""Conversations as JSON Lines: `{"id", "time", "messages": [{"id", "role", "text", "name"?}]}`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rememo.core.entries import Entry, EntryKind
from rememo.core.format.json_values import objects_in
from rememo.errors import BadInput
from rememo.importers import dates, json_files
from rememo.importers.base import Chat, Destination, Importer, Problems
from rememo.importers.json_files import as_text, text_of

_ROLES: dict[str, EntryKind] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model", "bot", "agent"), "assistant"),
}
_NOT_SPEECH = ("system", "developer", "tool", "function")  # Live capture keeps none of these.
_TIMES = ("time", "timestamp", "created_at", "date")


def read(source: Path, into: Destination, problems: Problems) -> Iterator[Chat]:
    for where, chat in json_files.objects(source, problems):
        if not isinstance(chat.get("messages"), list):
            problems.fail(where, "a conversation needs a `messages` list")
            continue
        time = dates.parse_or_warn(text_of(chat, *_TIMES), where, problems) or dates.of_file(source)
        if messages := tuple(_messages(chat["messages"], where, time, problems)):
            yield Chat(text_of(chat, "id"), messages, where)


def _messages(listed: list[object], chat: str, time: str, problems: Problems) -> Iterator[Entry]:
    uses = Counter[str]()  # A source may give one id to several messages.
    for number, message in enumerate(listed, 1):
        try:
            entry = _entry(message, str(number), time)
        except BadInput as error:
            problems.fail(f"{chat}, message {number}", str(error))
            continue
        if entry:
            uses[entry.id] += 1
            yield entry._replace(id=f"{entry.id}~{uses[entry.id]}") if uses[entry.id] > 1 else entry


def _entry(message: object, number: str, time: str) -> Entry | None:
    """The message as an entry. None if it is not speech, or is empty."""
    if not isinstance(message, dict):
        raise BadInput("not an object")
    message = json_files.lowered(message)
    role = text_of(message, "role")
    if role.lower() in _NOT_SPEECH:
        return None
    if role.lower() not in _ROLES:
        raise BadInput(f"its role is {role!r}. Use `user` or `assistant`")
    if "text" not in message and "content" not in message:
        raise BadInput("it has no `text`")
    content = message.get("text") or message.get("content")
    parts = [text_of(block, "text") for block in objects_in(content)]
    if not (text := as_text(content) or "\n\n".join(filter(None, parts))):
        return None
    time = dates.parse(text_of(message, *_TIMES)) or time
    name = text_of(message, "name")
    return Entry(text_of(message, "id") or number, _ROLES[role.lower()], text, time, name=name)


IMPORTER = Importer(read, "a JSON Lines file with one conversation a line")
