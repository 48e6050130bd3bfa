"""LangGraph's long-term store, on rememo's notes."""

import asyncio
import json
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any

import yaml
from langgraph.store.base import (
    BaseStore,
    GetOp,
    Item,
    Op,
    PutOp,
    Result,
    SearchItem,
    SearchOp,
    validate_op_namespace,
)
from langgraph.store.memory import InMemoryStore

from rememo.api.memory import Memory
from rememo.api.shelf import Shelf, Topic
from rememo.core import clock
from rememo.core.format.keys import WINDOWS_DEVICES
from rememo.core.format.note import Note
from rememo.core.secrets.redaction import Redacted
from rememo.core.text import digest, slug
from rememo.errors import BadInput
from rememo.store.files.reader import Stored

__all__ = ["MemoryStore"]

_ADDRESS = "item"  # the field with the namespace and key, where the path does not spell them
_PLAIN = rf"(?!{WINDOWS_DEVICES}$)[a-z0-9][a-z0-9_-]{{0,39}}"

_Redactor = Callable[[str], Redacted]


class MemoryStore(BaseStore):
    """The item `("users", "7"), "diet"` is the note `<scope>:<topic>/users/7/diet`."""

    def __init__(self, memory: Memory, *, topic: str = "store", scope: str = "project") -> None:
        self._topic = Topic(memory, topic, scope)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see what was there before the batch."""
        ops = list(ops)
        for op in ops:
            validate_op_namespace(op)

        def read(shelf: Shelf) -> list[Result]:
            return [_read(shelf, op) for op in ops]

        puts = [op for op in ops if isinstance(op, PutOp)]
        results = self._topic.read(read) if len(puts) < len(ops) else [None] * len(ops)
        if puts:
            self._topic.change("put", lambda shelf: _write(shelf, puts))
        return list(results)

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))


def _read(shelf: Shelf, op: Op) -> Result:
    if isinstance(op, PutOp):
        return None
    if isinstance(op, GetOp):
        stored = shelf.load(path := _path([*op.namespace, op.key]))
        return _item(path, stored) if stored else None
    if isinstance(op, SearchOp):
        return _search(shelf, op)
    return _in_memory_store(_item(*found) for found in shelf.under("").items()).batch([op])[0]


def _search(shelf: Shelf, op: SearchOp) -> list[SearchItem]:
    """With a query, the items that match it come first, and the others follow with no score."""
    notes = shelf.under(_path(op.namespace_prefix))
    items = {str(stored.key): _item(path, stored) for path, stored in notes.items()}
    passed = _in_memory_store(items.values()).search(
        op.namespace_prefix, filter=op.filter, limit=len(items)
    )
    wanted = {(item.namespace, item.key) for item in passed}
    scores = shelf.scores(op.query) if op.query else {}
    found = [
        SearchItem(i.namespace, i.key, i.value, i.created_at, i.updated_at, scores.get(key))
        for key, i in items.items()
        if (i.namespace, i.key) in wanted
    ]
    found.sort(key=lambda item: (item.score is None, -(item.score or 0), item.created_at))
    return found[op.offset : op.offset + op.limit]


def _in_memory_store(items: Iterable[Item]) -> InMemoryStore:
    """LangGraph's own store applies the filters and wildcards, so that they mean the same."""
    store = InMemoryStore()
    store.batch(PutOp(item.namespace, item.key, item.value) for item in items)
    return store


def _write(shelf: Shelf, puts: list[PutOp]) -> None:
    redact = shelf.redaction
    bodies: dict[tuple[str, ...], str | None] = {}
    for op in puts:  # All are checked before any is saved, and the last for an item wins.
        address = (*op.namespace, op.key)
        if kinds := redact("\n".join(address)).kinds:
            raise BadInput(f"The namespace or key holds a secret ({kinds[0]}). Choose another.")
        shelf.key(_path(address))
        bodies[address] = None if op.value is None else _to_body(op.value, redact)
    for address, body in bodies.items():
        stored = shelf.load(path := _path(address))
        if body is not None:
            spelled = None if path == "/".join(address) else json.dumps(address)
            note = (stored.note if stored else Note()).with_fields({_ADDRESS: spelled})
            shelf.save(path, note.with_body(body), "put")
        elif stored:
            shelf.forget(path)


def _path(labels: Sequence[str]) -> str:
    """The note's path for a namespace and key. An unportable label becomes a slug and a hash."""
    return "/".join(
        label if re.fullmatch(_PLAIN, label) else f"{slug(label, 20)}~{digest(label, 12)}"
        for label in labels
    )


def _item(path: str, stored: Stored) -> Item:
    *namespace, key = path.split("/")
    with suppress(ValueError, TypeError):
        *namespace, key = map(str, json.loads(stored.note.text(_ADDRESS)))
    updated = stored.note.date or clock.from_epoch(stored.path.stat().st_mtime)
    created = clock.parse(stored.note.text("created")) or updated
    return Item(
        value=_from_body(stored.note.body),
        key=key,
        namespace=tuple(namespace),
        created_at=datetime.fromisoformat(created),
        updated_at=datetime.fromisoformat(updated),
    )


def _to_body(value: Mapping[str, Any], redact: _Redactor) -> str:
    try:
        plain = json.loads(json.dumps(dict(value)))
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(f"The value must be JSON: {error}.") from None
    body = _dumped(_without_secrets(plain, redact))
    if kinds := redact(body).kinds:  # Redacting it now would leave no value to read back.
        raise BadInput(f"The value holds a secret ({kinds[0]}) in several parts. Leave it out.")
    return body


def _from_body(body: str) -> dict[str, Any]:
    """A note that someone wrote as prose is `{"text": body}`."""
    try:
        value = yaml.safe_load(body)
    except (yaml.YAMLError, ValueError, RecursionError):
        value = None
    return value if isinstance(value, dict) else {"text": body}


def _dumped(value: dict[str, Any]) -> str:
    readable = yaml.safe_dump(value, sort_keys=False, allow_unicode=True, width=2**30)
    # PyYAML loses some of Unicode's line breaks unless it escapes them.
    is_exact = _from_body(readable) == value
    return readable if is_exact else yaml.safe_dump(value, sort_keys=False, width=2**30)


def _without_secrets(value: Any, redact: _Redactor) -> Any:
    """Redact each string apart: quoting could hide a secret, and redacting could break quotes."""
    if isinstance(value, list):
        return [_without_secrets(item, redact) for item in value]
    if not isinstance(value, dict):
        return redact(value).text if isinstance(value, str) else value
    clean = {}
    for name, item in value.items():
        name, item = redact(name).text, _without_secrets(item, redact)
        # A field's name, such as `password`, may be what makes its value a secret.
        pair = "" if isinstance(item, dict | list) else f"{json.dumps({name: item})}\n"
        kinds = redact(pair + _dumped({name: item})).kinds if pair else ()
        clean[name] = f"[redacted {kinds[0]}]" if kinds else item
    return clean
