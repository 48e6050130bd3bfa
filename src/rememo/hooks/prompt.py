"""The hot path. While nothing has changed, it imports only a little of the standard library."""

from rememo import frame, refresh
from rememo.recall.packing import Packed
from rememo.recall.prompt import recall
from rememo.state import mail
from rememo.state.sessions import Session
from rememo.workspace import Workspace


def on_prompt(workspace: Workspace, session: Session, prompt: str) -> Packed:
    packed = Packed()
    if workspace.settings.flag("recall.enabled"):
        refresh.briefly(workspace, every_file=False)
        packed = recall(workspace, prompt, session=session)
    if letter := mail.take(workspace.state, session.id):
        framed = frame.wrap([frame.WARNING, frame.item(*letter)])
        packed = packed._replace(text=f"{framed}\n{packed.text}".strip())
    return packed
