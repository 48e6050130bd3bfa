"""The one line that tells the user what the agent was just given."""

from rememo.core.format.keys import COMMITS, CONVERSATIONS, Key
from rememo.core.text import counted, headline
from rememo.recall.packer import Packed
from rememo.store.index import catalog
from rememo.store.index.documents import Index

_NAMED, _LONGEST_NAME = 2, 40


def line_for(index: Index, brief: Packed, recall: Packed) -> str:
    """Names what the brief and the recall held. Empty if they held no stored item."""
    names = list(dict.fromkeys(_name(index, key) for key in recall.keys))
    more = [f"{len(names) - _NAMED} more"] if len(names) > _NAMED else []
    handoffs = sum(Key.stored(key).is_checkpoint for key in brief.keys)
    counts = {"earlier session": handoffs, "note": len(brief.keys) - handoffs}
    contents = [counted(count, noun) for noun, count in counts.items() if count]
    briefed = [f"a brief of {_listed(contents)}"] if brief.keys else []
    listed = _listed([*briefed, *names[:_NAMED], *more])
    return listed and f"rememo: recalled {listed}"


def _name(index: Index, key: str) -> str:
    path = key.partition(":")[2]
    if path.startswith(CONVERSATIONS):
        return "an earlier conversation"
    if path.startswith(COMMITS):
        return f"commit {path.removeprefix(COMMITS)[:7]}"
    name = catalog.name_of(index, key) or path.rpartition("/")[2]
    # A terminal would obey control characters in a note's name.
    return f'"{headline("".join(filter(str.isprintable, name)), _LONGEST_NAME)}"'


def _listed(items: list[str]) -> str:
    """`a, b and c`."""
    *others, last = items or [""]
    return f"{', '.join(others)} and {last}" if others else last
