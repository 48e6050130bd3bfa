"""What the user forgot, so that learning does not bring it back."""

from rememo.store.withdrawn import Withdrawn
from rememo.store.workspace import Workspace


class Forgotten:
    def __init__(self, workspace: Workspace) -> None:
        withdrawn = Withdrawn(workspace)
        self.holds, self.removed_from = withdrawn.was_forgotten, withdrawn.masked
