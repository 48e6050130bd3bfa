"""Makes a note of a Markdown file whose header was written for another tool."""

import json
import re
from pathlib import Path

from rememo.core.format.note import OWN_TYPES, Note
from rememo.core.text import encodable
from rememo.errors import TooLarge
from rememo.importers import dates
from rememo.importers.base import Problems, bullets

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
_NOT_PROPERTIES = ("name", "title", "description")
_NO_LONGER_HOLDS = r"[\W_]{0,9}(superseded|superceded|deprecated|rejected|obsolete)\b"
_STATUS_IN_BODY = re.compile(rf"(?im)^[#*_ -]{{0,9}}status\b{_NO_LONGER_HOLDS}")
_SECOND_HEADER_FIELDS = {"title", "name", "type", "tags", "permalink", "description"}
_FIELD = re.compile(r"( *)([A-Za-z_][\w -]{0,60}):(?:\s+(.*))?")
_GLOB_FIELDS = ("paths", "globs", "applyto")
_HEADER = re.compile(r"\s*^---[ \t]*\n.*?^---", re.S | re.M)
_GLOB_FIELD = re.compile(
    rf"(?im)^({'|'.join(_GLOB_FIELDS)})[ \t]*:(.*(?:\n(?:[ \t]*- |[ \t]+\S|\]).*)*)"
)
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")  # A comma inside braces divides no globs.


def parse(text: str, file: Path, problems: Problems) -> Note:
    """The file as a note. Whatever in its header cannot be used as it stands gets a warning."""
    text = _quote_globs(text)
    note = Note.parse(text.encode())
    if note.problem:
        loose = _read_loosely(text)
        outcome = "its fields were read line by line" if loose else "it was kept as text"
        problems.warn(file, f"{note.problem}, so {outcome}")
        note = loose or Note(text)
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
    note = note if note.body else note.with_body(_body_from_fields(note, file))
    return _with_dates(_with_paths(without_control_fields(note)), parsed)


def retired(note: Note) -> Note:
    return _set_aside(note, "status").with_fields({"status": "retired"})


def _read_loosely(text: str) -> Note | None:
    """The header read by line: models write `description: Rule: no tabs`, which is not YAML."""
    header, _, body = text.lstrip().partition("\n")[2].partition("\n---")
    fields: dict[str, object] = {}
    for line in filter(str.strip, header.split("\n")):
        if not (field := _FIELD.fullmatch(line.rstrip().expandtabs(2))):
            return None
        fields.setdefault(field[2].strip().lower(), field[3])
    try:
        return Note(body.partition("\n")[2]).with_fields(fields)
    except TooLarge:
        return None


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


def _body_from_fields(note: Note, file: Path) -> str:
    """A body that lists the fields of a header-only note, since search and links go by the body."""
    values = {name: _as_text(v) for name, v in note.fields.items() if name not in _NOT_PROPERTIES}
    if not (listed := bullets(f"{name}: {text}" for name, text in values.items() if text)):
        return note.text("description") or note.name
    title = f"# {note.name or encodable(file.stem)}"
    return "\n\n".join(filter(None, [title, note.text("description"), listed]))


def _as_text(value: object) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name}: {_as_text(item)}" for name, item in value.items())
    if isinstance(value, list):
        is_link = len(value) == 1 and isinstance(value[0], list)  # `[[a]]`, without quotes
        return f"[[{_as_text(value[0])}]]" if is_link else ", ".join(map(_as_text, value))
    return str(value or "")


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


def _quote_globs(text: str) -> str:
    """The file with its globs quoted: rule files have `globs: *.ts, *.js`, which is not YAML."""
    header = _HEADER.match(text)
    if not header or not Note.parse(text.encode()).problem:
        return text
    quoted = _GLOB_FIELD.sub(
        lambda field: f"{field[1]}: {json.dumps(_globs_in(field[2]))}", header[0]
    )
    return quoted + text[header.end() :]


def _with_paths(note: Note) -> Note:
    """The note with its globs as a list in `paths`, one pattern an item."""
    written = [item for name in _GLOB_FIELDS for item in note.items(name)]
    globs = [glob for item in written for glob in _globs_in(item)]
    if not globs or globs == note.fields.get("paths"):
        return note
    return note.with_fields(dict.fromkeys(_GLOB_FIELDS) | {"paths": list(dict.fromkeys(globs))})


def _globs_in(value: str) -> list[str]:
    """The globs of a value on one line or several, in brackets, after dashes or bare."""
    value = re.sub(r"(?m)\s#.*|^\s*- ", "", value).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    return [glob for line in value.split("\n") for glob in _globs_on_line(line)]


def _globs_on_line(text: str) -> list[str]:
    globs = (
        glob.strip(" \t\n'\"").replace("\\", "/")
        for glob in _GLOB.findall(re.sub(", +", ",", text))
    )
    return [glob for glob in (glob.removeprefix("./") for glob in globs) if glob]
