"""The result of mem0's `get_all`, saved as JSON: from its Python or Node library, or its CLI."""

from collections.abc import Iterator
from pathlib import Path

from rememo.core.format.json_values import Json
from rememo.importers import dates, json_files
from rememo.importers.base import Destination, Importer, Problems, SourceNote, note_of
from rememo.importers.json_files import as_texts, lowered, text_of

_DEFAULT_PAGE = 20
_ENVELOPES = ("data", "results")  # the CLI's, and the libraries'
_OWNERS = ("user_id", "agent_id", "run_id", "actor_id", "role")


def read(source: Path, into: Destination, problems: Problems) -> Iterator[SourceNote]:
    rows: list[tuple[str, Json]] = []
    has_more = False
    for where, page in json_files.objects(source, problems):
        listed: object = page
        for envelope in () if "memory" in page else _ENVELOPES:
            if isinstance(listed, dict) and envelope in (page := lowered(listed)):
                listed, has_more = page[envelope], bool(page.get("next"))
        rows += json_files.items(listed, where, problems)
    for where, row in rows:
        if text_of(row, "memory"):
            yield _memory(source, where, row, problems)
        else:
            problems.fail(where, "it has no `memory` text. Save what get_all returns")
    if has_more:
        problems.warn(source, "it is one page of several. Import the next too")
    elif len(rows) == _DEFAULT_PAGE:
        reason = f"it holds exactly {_DEFAULT_PAGE} memories, where get_all stops. Raise `top_k`"
        problems.warn(source, reason)


def _memory(source: Path, where: str, row: Json, problems: Problems) -> SourceNote:
    text = text_of(row, "memory")
    written = [_field(row, name) for name in ("created_at", "updated_at", "expiration_date")]
    created, updated, expires = (dates.parse_or_warn(date, where, problems) for date in written)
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
    return SourceNote(source, note, details["id"], ("mem0",), identity=identity)


def _field(row: Json, name: str) -> str:
    """A field under either name: the Node library writes `created_at` as `createdAt`."""
    return text_of(row, name, name.replace("_", ""))


IMPORTER = Importer(read, "a JSON file that holds the result of get_all")
