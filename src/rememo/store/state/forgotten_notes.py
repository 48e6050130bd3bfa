"""Moved to `versions.forgotten`."""

from rememo.store.state.versions import forgotten as of

__all__ = ["of"]
