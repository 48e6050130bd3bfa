"""A project's note files, index and state, all reached through `Workspace`."""
