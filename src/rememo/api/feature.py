"""The base class for operations that only one surface needs, and so are not in `Memory`."""

from rememo.api.memory import Memory


class Feature:
    """Named operations on a caller's `Memory`, with its actor, scopes and connections.

    Subclasses live in `rememo.api` and return plain values, so no surface ever holds a `Workspace`.
    """

    def __init__(self, memory: Memory) -> None:
        self._calls = memory._calls
