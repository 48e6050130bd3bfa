"""The copies that Dropbox, Syncthing, iCloud and the like leave beside a file edited in two places.

Such a copy holds old text, so it is never read as a note.
"""

import re

_CONFLICT = "[ck]onfli|конфл|競合|冲突|衝突|충돌"  # Dropbox writes it in the user's language.
_COPY = "[ck][oó]p[iyj]|коп|コピー|副本|複本|사본"
_NAMES = (
    r"\([^/]*(?:conflicted copy|case conflict|sync conflict|SFConflict)[^/]*\)",
    rf"\((?=[^/()]*(?:{_COPY}))[^/()]*(?:{_CONFLICT})[^/]*\d{{4}}-\d\d-\d\d[^/()]*\)",
    r"[._](?:sync-)?conflict-\d{8}-\d{6}",  # Syncthing, ownCloud
    r"\[conflict(?:ed)?(?: \d+)?\]",  # Google Drive, pCloud
    # iCloud's `x 2`, Drive's `x (1)` and OneDrive's `x-MACHINE` could be real names of notes,
    # so they count only for slots, whose labels never look like that.
    r"^slots/[a-z0-9_]+(?: \d+| ?\(\d+\)|(?: -)? copy\b.*|-(?-i:[A-Z]).*)$",
)
_CLUES = ("(", "conflict", "slots/")  # checked first, as the patterns are slow to compile


def is_conflicted_copy(path: str) -> bool:
    """Takes a key's path: relative to its scope, and without `.md`."""
    has_clue = any(clue in path.lower() for clue in _CLUES)
    return has_clue and re.search("|".join(_NAMES), path, re.IGNORECASE) is not None
