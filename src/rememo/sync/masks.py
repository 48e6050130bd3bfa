"""Keeps one machine's redaction from changing another machine's notes.

Releases and add-ons differ in what they take for a secret. Each machine stores what its own rules
allow, and a version that differs only by their marks is no change to send or to take.
"""

import glob
import re
from fnmatch import fnmatchcase

from rememo.core.text import decode, is_unicode
from rememo.store.state import marks
from rememo.sync.scope import Scope

_MARK = re.compile(r"\[redacted [\w-]{1,60}\]")
_EQUALS = "masked blobs"


def lifted(version: bytes, ours: bytes) -> bytes:
    """The version with our own wording in each line that differs only by redaction marks."""
    if b"[redacted " not in version or not (is_unicode(version) and is_unicode(ours)):
        return version
    lines, own = decode(version).split("\n"), decode(ours).split("\n")
    only_ours, only_theirs = set(own) - set(lines), set(lines) - set(own)
    wordings = {}
    for line in filter(_MARK.search, only_theirs):
        pattern = "?*".join(map(glob.escape, _MARK.split(line)))
        matches = [other for other in only_ours if fnmatchcase(other, pattern)]
        if len(matches) == 1 and pattern != "?*":
            wordings[line] = matches[0]
    return "\n".join(wordings.get(line, line) for line in lines).encode() if wordings else version


def equals(scope: Scope) -> dict[str, str]:
    """For a blob id in the folder, the id of the remote's blob that differs only by marks."""
    return marks.get(scope.workspace.state, scope.mark(_EQUALS)) or {}


def record_equal(scope: Scope, ours: str, theirs: str) -> None:
    marks.put(scope.workspace.state, scope.mark(_EQUALS), equals(scope) | {ours: theirs})
