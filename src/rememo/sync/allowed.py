"""Which files and which text may be synced. The same rules hold for what is sent and what arrives.

Machines may differ in what they redact. Each applies its own patterns, and a version that differs
only by redaction marks does not count as a change.
"""

import glob
import re
from fnmatch import fnmatchcase

from rememo.core.format.keys import MOUNTED, Key, is_conflicted_copy
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.text import decode, is_unicode, rewritten
from rememo.errors import RememoError
from rememo.store.files import tombstones, validate
from rememo.store.state import marks
from rememo.sync.scope import Scope

_TOMBSTONE = re.compile(rf"{re.escape(tombstones.FOLDER)}/\w{{1,64}}\.json")
_REDACTION_MARK = re.compile(r"\[redacted [\w-]{1,60}\]")
_EQUAL_BLOBS = "masked blobs"


def is_tombstone(path: str) -> bool:
    return _TOMBSTONE.fullmatch(path) is not None


def why_refused(scope: Scope, path: str, size: int = 0) -> str:
    """Why this file cannot be synced; empty if it can."""
    if size > MAX_BYTES:
        return f"it is over the limit of {MAX_BYTES:,} bytes"
    if is_tombstone(path):
        return ""
    try:
        key = Key.parse(f"{scope.name}:{path}")
        if f"{key.path}.md" != path or path.startswith(MOUNTED):
            return "it is not a note"
        if is_conflicted_copy(key.path):
            return "it is a file-sync tool's conflicted copy"
        validate.check_key(key, scope.workspace.redaction)
    except RememoError:
        return "its name is not one that rememo would give a note"
    return ""


def without_secrets(scope: Scope, content: bytes) -> bytes:
    """The file redacted, since one written by hand has not been through the write path."""
    if (clean := rewritten(content, scope.workspace.redact)) == content:
        return content
    if Note.parse(clean).problem and not (note := Note.parse(content)).problem:
        # The mark broke the YAML, so redact value by value.
        return validate.redact_note(note, None, scope.workspace.redaction)[0].to_bytes()
    return clean


def label(scope: Scope, path: str) -> str:
    """A file's name, redacted and quoted, so that it is safe to print."""
    return repr(scope.workspace.redact(path)[:200])


def restore_masked_lines(version: bytes, ours: bytes) -> bytes:
    """The version with our own wording in each line that differs only by redaction marks."""
    if b"[redacted " not in version or not (is_unicode(version) and is_unicode(ours)):
        return version
    lines, own = decode(version).split("\n"), decode(ours).split("\n")
    only_ours, only_theirs = set(own) - set(lines), set(lines) - set(own)
    wordings = {}
    for line in filter(_REDACTION_MARK.search, only_theirs):
        pattern = "?*".join(map(glob.escape, _REDACTION_MARK.split(line)))
        matches = [other for other in only_ours if fnmatchcase(other, pattern)]
        if len(matches) == 1 and pattern != "?*":
            wordings[line] = matches[0]
    return "\n".join(wordings.get(line, line) for line in lines).encode() if wordings else version


def equal_blobs(scope: Scope) -> dict[str, str]:
    """For a blob id in the folder, the id of the remote's blob that differs only by marks."""
    return marks.get(scope.workspace.state, scope.mark(_EQUAL_BLOBS)) or {}


def record_equal_blobs(scope: Scope, ours: str, theirs: str) -> None:
    marks.put(scope.workspace.state, scope.mark(_EQUAL_BLOBS), equal_blobs(scope) | {ours: theirs})
