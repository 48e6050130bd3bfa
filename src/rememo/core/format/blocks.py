"""A part of a note that a program rewrites, inside a body that people also edit."""

import re

from rememo.core.text import digest, rewritten

DERIVED = "reflect"  # the block that `reflect` derives from checkpoints; history does not keep it
_MARKER = re.compile(r"^<!-- /?rememo:.* -->\n?", re.M)


def replace(body: str, name: str, text: str) -> str:
    """Rewrite the block, or add it at the end. Lines that someone put inside it move below it.

    With no text, the block is removed. The closing marker lists a digest of each generated line,
    which is how a person's lines are told from them.
    """
    lines = text.replace("<!-- ", "<!--\u00a0").split("\n")
    digests = " ".join(line_mark(line) for line in lines if line.strip())
    block = "\n".join([f"<!-- rememo:{name} -->", *lines, f"<!-- /rememo:{name} {digests} -->"])
    if not (found := _find(body, name)):
        return f"{body}\n\n{block}" if text else body
    ours = set(found[2].split())
    theirs = "\n".join(line for line in found[1].split("\n") if line_mark(line) not in ours).strip()
    theirs = re.sub(r"\n{3,}", "\n\n", theirs)
    middle = "\n\n".join(filter(None, [block if text else "", theirs]))
    return body[: found.start()] + middle + body[found.end() :]


def read(body: str, name: str) -> str:
    found = _find(body, name)
    return found[1].strip() if found else ""


def without_derived(file: bytes) -> bytes:
    has_block = f"rememo:{DERIVED}".encode() in file
    return rewritten(file, lambda text: replace(text, DERIVED, "")) if has_block else file


def without_markers(body: str) -> str:
    return _MARKER.sub("", body).strip() if "<!-- " in body else body


def _find(body: str, name: str) -> re.Match[str] | None:
    pattern = rf"^<!-- rememo:{name} -->\n(.*?)^<!-- /rememo:{name} ([0-9a-f ]*)-->$"
    start = body.rfind(f"<!-- rememo:{name} -->\n")  # An earlier opening has lost its end.
    return re.compile(pattern, re.S | re.M).match(body, start) if start >= 0 else None


def line_mark(line: str) -> str:
    """What the closing marker lists for a generated line."""
    return digest(line.strip(), 6)
