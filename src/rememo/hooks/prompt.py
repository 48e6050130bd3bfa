"""The hot path. While nothing has changed, it imports only a little of the standard library."""

from rememo import refresh
from rememo.recall.letters import with_letters
from rememo.recall.packing import Packed
from rememo.recall.prompt import recall
from rememo.state.sessions import Session
from rememo.workspace import Workspace


def on_prompt(workspace: Workspace, session: Session, prompt: str) -> Packed:
    packed = Packed()
    if workspace.settings.flag("recall.enabled"):
        refresh.briefly(workspace, every_file=False)
        packed = recall(workspace, prompt, session=session)
    return with_letters(workspace, session, packed)
