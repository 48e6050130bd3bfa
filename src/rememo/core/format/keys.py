"""Keys: how a note is named, and the file that a key stands for."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from rememo.core.text import slug
from rememo.errors import BadKey, NotFound

SCOPES = ("project", "team", "personal")  # the order in which a bare key is looked up
SEARCHED_KINDS = ("note", "message", "commit", "checkpoint")
MAX_LENGTH = 200
INDEX_NAME = "MEMORY"
SLOTS = "slots/"
CHECKPOINTS = "checkpoints/"
TODOS = "todos/"
CLASHES = "sync-clashes/"  # what a merge could not settle, waiting for a person
CONVERSATIONS = "conversations/"  # keys of what is indexed but has no file
COMMITS = "commits/"
# Folders whose notes rememo treats in a way of their own.
MANAGED = (SLOTS, CHECKPOINTS, TODOS, CLASHES)
# Folders that rememo never chooses as the topic of a note that it learns or imports.
RESERVED = (*MANAGED, CONVERSATIONS, COMMITS)
MOUNTED = "@"  # `@claude-code/…`: a host's own memory, read-only

_HISTORY = rf"{CONVERSATIONS}[^/]+/.+|{COMMITS}[0-9a-f]{{7,64}}"
WINDOWS_DEVICES = r"(?:con|prn|aux|nul|com\d|lpt\d)"  # names that no file may have there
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
TEAM_FOLDER = ".team-memory"


class DefaultSlot(NamedTuple):
    """A slot whose key exists, empty, before its first write."""

    scope: str
    limit: int
    pinned: bool
    description: str


DEFAULT_SLOTS = {
    "persona": DefaultSlot("personal", 1000, True, "The agent's role and tone"),
    "user_preferences": DefaultSlot("personal", 2000, True, "The person's standing habits"),
    "tool_guidelines": DefaultSlot(
        "personal", 1500, True, "Which tools to use, and when to ask first"
    ),
    "project_context": DefaultSlot(
        "project", 3000, True, "Architecture, conventions, build and test"
    ),
    "guidance": DefaultSlot("project", 1500, True, "Advice and risks for the next piece of work"),
    "pending_items": DefaultSlot("project", 2000, True, "Open work and promises"),
    "session_patterns": DefaultSlot("project", 1500, False, "What keeps going wrong"),
    "self_notes": DefaultSlot("project", 1500, False, "Hypotheses and dead ends"),
}


class Key(NamedTuple):
    scope: str  # empty in a bare key
    path: str

    def __str__(self) -> str:
        return f"{self.scope}:{self.path}" if self.scope else self.path

    @classmethod
    def parse(cls, text: str) -> "Key":
        """The key that the text spells. Whatever could name a file outside its scope is refused."""
        scope, colon, path = text.strip().partition(":")
        if not colon:
            scope, path = "", scope
        path = path.removesuffix(".md")
        if len(path) > MAX_LENGTH:
            raise BadKey(f"The key has {len(path):,} characters, and the limit is {MAX_LENGTH}.")
        if colon and scope.lower() not in SCOPES:
            raise BadKey(f"Bad key {text!r}: the scope is one of {', '.join(SCOPES)}.")
        parts = path.split("/")
        if not is_nameable(path) or any(not part or part.startswith(".") for part in parts):
            raise BadKey(
                f"Bad key {text!r}: use a relative name such as deploy/steps, with no backslash "
                "and no part that is empty or starts with a dot."
            )
        if path.upper() == INDEX_NAME:
            raise BadKey(f"{INDEX_NAME}.md is generated from the notes. Choose another key.")
        return cls(scope.lower(), path)

    @classmethod
    def stored(cls, full_key: str) -> "Key":
        """A key from the index or the state. It is not checked, as it may name a broken file."""
        return cls(*full_key.split(":", 1))

    @property
    def is_slot(self) -> bool:
        return self.path.startswith(SLOTS) and self.path.count("/") == 1

    @property
    def is_checkpoint(self) -> bool:
        """Whether it lies among the checkpoints. Ask the index's `kind` where a note is at hand."""
        return self.path.startswith(CHECKPOINTS)

    @property
    def is_mounted(self) -> bool:
        return self.path.startswith(MOUNTED)

    @property
    def is_rewritten(self) -> bool:
        """Whether programs keep it up: a checkpoint, a todo list, or the report of a clash."""
        return self.path.startswith((CHECKPOINTS, TODOS, CLASHES))

    @property
    def takes_sources(self) -> bool:
        """False for the team's files, which are committed with the code, and for a host's own."""
        return self.scope != "team" and not self.is_mounted

    @property
    def reserved_folder(self) -> str:
        """The one of `RESERVED` that the key is in, however it is spelt. Empty if none."""
        folder, slash, _ = self.path.partition("/")
        meant = folder.casefold().rstrip(". ") + slash
        return meant if meant in RESERVED else ""

    @property
    def is_history(self) -> bool:
        """Whether the key has the shape of a conversation's or a commit's."""
        return self.scope in ("", "project") and re.fullmatch(_HISTORY, self.path) is not None

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    def check_spelling(self) -> None:
        """Refuse `Slots/x` and the like, which some disks would put into the real `slots/`."""
        written = self.path.partition("/")[0] + "/"
        if self.reserved_folder in MANAGED and self.reserved_folder != written:
            raise BadKey(
                f"Bad key {self.path!r}: some systems take {written} for {self.reserved_folder}."
            )

    def check_portable(self) -> None:
        """Refuse a name that some system cannot store, since notes are synced between systems."""
        for part in self.path.split("/"):
            if (
                re.search(r'[<>:"|?*]|[. ]$|^ ', part)
                or re.fullmatch(rf"(?i){WINDOWS_DEVICES}(\..*)?", part)
                or len(part.encode()) > 240
            ):
                raise BadKey(
                    f"Bad key {self.path!r}: {part!r} is not a file name on every system. "
                    "Use letters, digits and dashes, and put the title in the name field."
                )


def is_nameable(path: str) -> bool:
    """False for a file name that no key can stand for."""
    forbidden = "\\:" if os.name == "nt" else "\\"
    return not any(c in forbidden or c < " " or "\ud800" <= c <= "\udfff" for c in path)


def is_key(key: Key) -> bool:
    """False for a file that no key can name, such as `memory.md`, and for a sync tool's copy."""
    try:
        return Key.parse(str(key)) == key and not is_conflicted_copy(key.path)
    except BadKey:
        return False


def generate(title: str, topic: str = "") -> str:
    """A path for a new note. Its random suffix keeps two machines from picking the same one."""
    name = f"{slug(title) or 'note'}-{os.urandom(3).hex()}"
    return f"{topic.strip('/')}/{name}" if topic.strip("/") else name


def is_conflicted_copy(path: str) -> bool:
    """Takes a key's path: relative to its scope, and without `.md`."""
    has_clue = any(clue in path.lower() for clue in _CLUES)
    return has_clue and re.search("|".join(_NAMES), path, re.IGNORECASE) is not None


class Root(NamedTuple):
    scope: str
    folder: Path
    mount: str = ""  # `@host/`, for a host's own memory

    @property
    def prefix(self) -> str:
        return f"{self.scope}:{self.mount}"

    def parts_of(self, key: Key) -> list[str]:
        """The path of the key's file inside the folder."""
        return f"{key.path.removeprefix(self.mount)}.md".split("/")


def root_of(roots: list[Root], key: Key) -> Root:
    mount = key.path.partition("/")[0] + "/" if key.path.startswith(MOUNTED) else ""
    for root in roots:
        if (root.scope, root.mount) == (key.scope, mount):
            return root
    if key.scope == "team" and not mount:
        raise NotFound(
            "Team notes are not in use here. `rememo share KEY` starts them; "
            f"`rememo trust` accepts a repository's existing {TEAM_FOLDER} folder."
        )
    raise NotFound(f"{key.scope}:{mount} is not available here.")


def path_of(roots: list[Root], key: Key) -> Path:
    """The key's file. A path through a symbolic link is refused: it could leave the scope."""
    root = root_of(roots, key)
    path = root.folder
    for part in root.parts_of(key):
        path = path / part
        if os.path.islink(path):
            raise BadKey(f"{path} is a symbolic link, which rememo does not follow. Use a copy.")
    return path
