"""Which files may be synced. The same rules hold for what is sent and for what arrives."""

import re

from rememo.core.conflicted_copies import is_conflicted_copy
from rememo.core.format.keys import MOUNTED, Key
from rememo.core.format.note import MAX_BYTES, Note
from rememo.core.text import rewritten
from rememo.errors import RememoError
from rememo.store.files import tombstones, validate
from rememo.sync.scope import Scope

_TOMBSTONE = re.compile(rf"{re.escape(tombstones.FOLDER)}/\w{{1,64}}\.json")


def is_tombstone(path: str) -> bool:
    return _TOMBSTONE.fullmatch(path) is not None


def objection(scope: Scope, path: str, size: int = 0) -> str:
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
        return validate.redacted(note, None, scope.workspace.redaction)[0].to_bytes()
    return clean


def label(scope: Scope, path: str) -> str:
    """A file's name, redacted and quoted, so that it is safe to print."""
    return repr(scope.workspace.redact(path)[:200])
