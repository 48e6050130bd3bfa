"""Moved to `similar`."""

from rememo.store.similar import twin_of

__all__ = ["twin_of"]
