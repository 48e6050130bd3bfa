"""What add-ons add to the brief."""

from rememo.core.text import encodable
from rememo.recall import labels
from rememo.recall.packer import Packer
from rememo.store.state import marks
from rememo.store.state.injections import Item
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

HEADING = "### From add-ons"


def add(workspace: Workspace, session: Session | None, packer: Packer, guidance: str) -> list[str]:
    """Adds each add-on's text, and returns the labels of those that did not fit.

    Only a bundled add-on's words go under the heading `guidance`, which the model may trust.
    """
    if workspace.guest:
        return []  # Nothing of the user's add-ons is served over HTTP.
    left_out = []
    for addon, text in workspace.addons.briefs(workspace.directory, workspace.actor.agent):
        label = labels.of_addon(addon.name)
        if addon.origin == "bundled":
            fits = packer.add_line(guidance, text)
        else:
            fits = packer.add_item(
                HEADING, Item(addon=addon.name), label, workspace.redact(encodable(text))
            )
        left_out += [] if fits else [label]
    if session and session.id == workspace.actor.session:
        _tell_of_changed_tools(workspace, session, packer, guidance)
    return left_out


def _tell_of_changed_tools(
    workspace: Workspace, session: Session, packer: Packer, heading: str
) -> None:
    mark = f"add-on tools {session.host}"
    before, now = set(marks.get(workspace.state, mark) or ()), set(workspace.addons.owners("tools"))
    changes = {"New": now - before, "Gone": before - now}
    news = " ".join(
        f"{word}: {', '.join(sorted(names))}." for word, names in changes.items() if names
    )
    if news and packer.add_line(heading, f"rememo's add-on tools have changed. {news}"):
        marks.put(workspace.state, mark, sorted(now))
