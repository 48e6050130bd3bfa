"""One memory for all of a person's coding agents.

The public API is `Memory`, `View`, `rememo.records` and `rememo.errors`. The rest is internal.
"""

from rememo.errors import RememoError

TYPE_CHECKING = False  # Importing `typing` would slow every hook.
if TYPE_CHECKING:
    from rememo.api.memory import Memory
    from rememo.api.view import View

__version__ = "0.3.0"
__all__ = ["Memory", "RememoError", "View"]


def __getattr__(name: str) -> object:
    if name not in ("Memory", "View"):
        raise AttributeError(f"module 'rememo' has no attribute {name!r}")
    from rememo.api import memory  # Imported late, since hooks must start quickly.

    return getattr(memory, name)
