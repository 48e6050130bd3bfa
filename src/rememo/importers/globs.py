"""The globs of Cursor's, Claude Code's and Copilot's rule files, as a note's `paths`.

Those tools take headers that are not YAML, such as `globs: *.ts, src/**/*.{js,jsx}`.
"""

import json
import re

from rememo.core.format.note import Note

_FIELDS = ("paths", "globs", "applyto")
_HEADER = re.compile(r"\s*^---[ \t]*\n.*?^---", re.S | re.M)
_FIELD = re.compile(rf"(?im)^({'|'.join(_FIELDS)})[ \t]*:(.*(?:\n(?:[ \t]*- |[ \t]+\S|\]).*)*)")
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")  # A comma inside braces divides no globs.


def as_yaml(text: str) -> str:
    """The file with the globs in its header quoted. A header that is YAML already is unchanged."""
    header = _HEADER.match(text)
    if not header or not Note.parse(text.encode()).problem:
        return text
    quoted = _FIELD.sub(lambda field: f"{field[1]}: {json.dumps(_listed(field[2]))}", header[0])
    return quoted + text[header.end() :]


def with_paths(note: Note) -> Note:
    """The note with its globs as a list in `paths`, one pattern an item."""
    written = [item for name in _FIELDS for item in note.items(name)]
    globs = [glob for item in written for glob in _listed(item)]
    if not globs or globs == note.fields.get("paths"):
        return note
    return note.with_fields(dict.fromkeys(_FIELDS) | {"paths": list(dict.fromkeys(globs))})


def _listed(value: str) -> list[str]:
    """The globs of a value on one line or several, in brackets, after dashes or bare."""
    value = re.sub(r"(?m)\s#.*|^\s*- ", "", value).strip()
    if value.startswith("[") and value.endswith("]"):
        value = value[1:-1]
    return [glob for line in value.split("\n") for glob in _split(line)]


def _split(text: str) -> list[str]:
    globs = (
        glob.strip(" \t\n'\"").replace("\\", "/")
        for glob in _GLOB.findall(re.sub(", +", ",", text))
    )
    return [glob for glob in (glob.removeprefix("./") for glob in globs) if glob]
