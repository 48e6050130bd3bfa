"""The result of mem0's `get_all`, saved as JSON: from its Python or Node library, or its CLI."""

from collections.abc import Iterator
from pathlib import Path

from rememo.core.format.json_values import Json
from rememo.importers import dates, json_files
from rememo.importers.base import Importer, Item, Place, Problem, SourceNote, note_of
from rememo.importers.json_files import as_texts, lowered, text_of

_DEFAULT_PAGE = 20
_ENVELOPES = ("data", "results")  # the CLI's, and the libraries'
_OWNERS = ("user_id", "agent_id", "run_id", "actor_id", "role")


def read(source: Path, place: Place) -> Iterator[Item]:
    rows: list[tuple[str, Json] | Problem] = []
    has_more = False
    for found in json_files.objects(source):
        if isinstance(found, Problem) or "memory" in found[1]:
            rows.append(found)
            continue
        where, page = found
        listed: object = page
        for envelope in _ENVELOPES:
            if isinstance(listed, dict) and envelope in (page := lowered(listed)):
                listed, has_more = page[envelope], bool(page.get("next"))
        rows += json_files.items(listed, where)
    for row in rows:
        yield from [row] if isinstance(row, Problem) else _memory(source, *row)
    if has_more:
        yield Problem(str(source), "it is one page of several. Import the next too", is_loss=False)
    elif len(rows) == _DEFAULT_PAGE:
        reason = f"it holds exactly {_DEFAULT_PAGE} memories, where get_all stops. Raise `top_k`"
        yield Problem(str(source), reason, is_loss=False)


def _memory(source: Path, where: str, row: Json) -> Iterator[Item]:
    if not (text := text_of(row, "memory")):
        yield Problem(where, "it has no `memory` text. Save what get_all returns")
        return
    written = [_field(row, name) for name in ("created_at", "updated_at", "expiration_date")]
    for date in written:
        yield from dates.check(date, where)
    created, updated, expires = map(dates.parse, written)
    details = {name: _field(row, name) for name in ("id", *_OWNERS)}
    details["metadata"] = " ".join(as_texts(row.get("metadata") or None))
    note = note_of(
        text,
        created=created,
        updated=updated,
        expires=expires and expires[:10],
        tags=as_texts(row.get("categories")),
        mem0={name: value for name, value in details.items() if value},
    )
    # Each export is a new file, so the file is no part of a memory's identity.
    identity = f"mem0 {details['id'] or text} {details['user_id']} {created}"
    yield SourceNote(source, note, details["id"], ("mem0",), identity=identity)


def _field(row: Json, name: str) -> str:
    """A field under either name: the Node library writes `created_at` as `createdAt`."""
    return text_of(row, name, name.replace("_", ""))


IMPORTER = Importer(read, "a JSON file that holds the result of get_all")
