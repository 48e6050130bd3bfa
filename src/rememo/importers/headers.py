"""Makes a note of a Markdown file whose header was written for another tool."""

import json
import re
from pathlib import Path

from rememo.core.format import frontmatter
from rememo.core.format.note import OWN_TYPES, Note
from rememo.importers import dates
from rememo.importers.base import Problems

# Fields by which an imported file could pin, lock or retire notes, or join another's history.
_CONTROL_FIELDS = (
    *("id", "pinned", "unreviewed", "read_only", "limit"),
    *("supersedes", "supersedes_ids", "seals"),
)
_ORIGINS = ("", "user", "agent", "extracted", "imported")
_DATES = {
    "created": ("created", "created_at", "date created", "date"),
    "updated": ("updated", "modified", "updated_at", "date modified", "lastmod", "last_modified"),
    "expires": ("expires",),
}
_OPENING = 1000  # characters of the body in which a decision record gives its date and status
_DATE_LABEL = "date|decided|decided on|decision date|datum|fecha|дата|日付|日期|날짜"
# As a line, a list item or a table's row, or under a heading of its own.
_DATE_IN_BODY = re.compile(
    rf"(?im)^[#>*_| +-]{{0,9}}(?:{_DATE_LABEL})[*_ ]{{0,3}}[:：|\n][\s*_:|]{{0,20}}"
    r"(?=.{0,30}\d{4})([^\n|<(*]{6,40})"
)
_DAY = r"((?:19|20)\d\d)[-年](\d\d?)[-月](\d\d?)(?![\dT:]| \d\d:)"
_DATE_BESIDE_STATUS = re.compile(
    rf"(?im)^[#>*_| +-]{{0,9}}(?:status|accepted|created|(?:last )?updated)\b.{{0,40}}?{_DAY}"
)
_DATE_IN_NAME = re.compile(r"((?:19|20)\d\d)-?(\d\d)-?(\d\d)(?!\d)")
_NO_LONGER_HOLDS = r"[\W_]{0,9}(superseded|superceded|deprecated|rejected|obsolete)\b"
_STATUS_IN_BODY = re.compile(rf"(?im)^[#*_ -]{{0,9}}status\b{_NO_LONGER_HOLDS}")
_SECOND_HEADER_FIELDS = {"title", "name", "type", "tags", "permalink", "description"}
_GLOB_FIELDS = ("paths", "globs", "applyto")
_HEADER = re.compile(r"\s*^---[ \t]*\n.*?^---", re.S | re.M)
_VALUE = re.compile(r"(?m)^( *(?:[\w -]{1,60}:|-) +)(\S.*)")  # of a field, or a list's item
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")  # A comma inside braces divides no globs.


def parse(text: str, file: Path, problems: Problems) -> Note:
    """The file as a note. A header or a date that cannot be read gets a warning."""
    note = Note.parse(text.encode())
    if note.problem:
        note = Note.parse(_with_values_quoted(text).encode())
    if note.problem:
        problems.warn(file, f"{note.problem}, so it was kept as text")
        note = Note(text)
    elif (
        note.header
        and (inner := Note.parse(note.body.encode())).fields.keys() & _SECOND_HEADER_FIELDS
    ):
        note = note.with_body(inner.body).with_fields(inner.fields | note.fields)
    if not (note.text("id") and note.text("origin")):  # In other tools, `expires` hides no note.
        note = _set_aside(note, "expires")
    written = {field: _first_text(note, names) for field, names in _DATES.items()}
    written["created"] = written["created"] or _date_outside_header(note, file)
    parsed = {field: dates.parse_or_warn(date, file, problems) for field, date in written.items()}
    note = note.with_body(note.body or note.header)  # Search and links go by the body.
    return _with_dates(_with_paths(without_control_fields(note)), parsed)


def retired(note: Note) -> Note:
    return _set_aside(note, "status").with_fields({"status": "retired"})


def _with_values_quoted(text: str) -> str:
    """Quotes what is not YAML in a header, such as `globs: *.ts` or `name: Rule: no tabs`."""

    def quoted(line: re.Match[str]) -> str:
        is_broken = Note.parse(f"---\nfield: {line[2]}\n---".encode()).problem
        return line[1] + json.dumps(line[2].rstrip(), ensure_ascii=False) if is_broken else line[0]

    header = _HEADER.match(text, 0, frontmatter.MAX_BYTES)
    return _VALUE.sub(quoted, header[0]) + text[header.end() :] if header else text


def without_control_fields(note: Note) -> Note:
    """The note with its control fields set aside, and retired if it is a lapsed decision."""
    names = list(_CONTROL_FIELDS)
    names += ["type"] if note.type in OWN_TYPES else []
    names += ["origin"] if note.text("origin").lower() not in _ORIGINS else []
    note = _set_aside(note, *names)
    if isinstance(tags := note.fields.get("tags"), str) and "," in tags:
        note = note.with_fields({"tags": re.findall(r"[^\s,#][^,]*(?<!\s)", tags)})
    opening = note.body[:_OPENING]
    is_over = re.match(_NO_LONGER_HOLDS, note.status) or _STATUS_IN_BODY.search(opening)
    return retired(note) if is_over else note


def _set_aside(note: Note, *names: str) -> Note:
    """The note with these fields renamed to `source_NAME`."""
    nested, changes = dict(note.mapping("metadata")), dict[str, object]()
    for name in names:
        inner = nested.pop(name, None)
        if value := note.fields.get(name) or inner:
            changes |= {name: None, f"source_{name}": value}
    if nested != note.mapping("metadata"):
        changes["metadata"] = nested
    return note.with_fields(changes)


def _date_outside_header(note: Note, file: Path) -> str:
    """The date that a decision record gives near its top, or a daily note in its file's name."""
    if stated := _DATE_IN_BODY.search(note.body[:_OPENING]):
        return _day_in(stated[1]) or stated[1].strip(" ._")
    if beside := _DATE_BESIDE_STATUS.search(note.body[:_OPENING]):
        return _day_in(beside[0])
    named = _DATE_IN_NAME.match(file.stem)
    return (named and dates.parse("-".join(named.groups()))) or ""


def _day_in(text: str) -> str:
    found = re.search(_DAY, text)
    return "-".join(part.zfill(2) for part in found.groups()) if found else ""


def _with_dates(note: Note, parsed: dict[str, str | None]) -> Note:
    """The note with its dates in rememo's form. One that could not be read is set aside."""
    for field, date in parsed.items():
        if not date:
            note = _set_aside(note, field)
        elif field == "expires":
            note = note if note.expires else note.with_fields({field: date[:10]})
        elif date != note.fields.get(field):
            note = note.with_fields({field: date})
    return note


def _first_text(note: Note, names: tuple[str, ...]) -> str:
    return next(filter(None, map(note.text, names)), "")


def _with_paths(note: Note) -> Note:
    """The note with its globs as a list in `paths`, one pattern an item."""
    written = [item for name in _GLOB_FIELDS for item in note.items(name)]
    globs = [glob for item in written for glob in _globs_in(item)]
    if not globs or globs == note.fields.get("paths"):
        return note
    return note.with_fields(dict.fromkeys(_GLOB_FIELDS) | {"paths": list(dict.fromkeys(globs))})


def _globs_in(value: str) -> list[str]:
    """The globs of a value such as `*.ts, db/**`, which may stand in brackets."""
    value = re.sub(", +", ",", value.partition(" #")[0].strip())
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    globs = (glob.strip(" '\"").replace("\\", "/") for glob in _GLOB.findall(value))
    return [glob for glob in (glob.removeprefix("./") for glob in globs) if glob]
