"""What a finished tool call should remind the agent of, if anything."""

from rememo.core import frame, shell
from rememo.core.error_signature import signature
from rememo.core.events import ToolUse
from rememo.recall import labels
from rememo.recall.excerpts import excerpt
from rememo.recall.packer import EXCERPT, SMALLEST_EXCERPT, Packed, Packer, Verdict
from rememo.recall.screen import Screen
from rememo.recall.tool import files, symptoms
from rememo.recall.tool.errors import known_error
from rememo.recall.tool.reminder import Reminder, remark_token
from rememo.store import refresh
from rememo.store.index import catalog
from rememo.store.state import messages
from rememo.store.state.sessions import Session, Window
from rememo.store.workspace import Workspace

_FOOTER = "{} more matched; `rememo why PATH` lists a file's notes."
_MOST_CONSIDERED = 100  # notes


def recall(workspace: Workspace, session: Session, window: Window, use: ToolUse) -> Packed:
    """`window` is that of whoever called the tool: the session, or one of its subagents."""
    settings = workspace.settings
    touched = files.touched(use, workspace.worktree) if settings.flag("recall.files") else []
    error = use.output.strip() if settings.flag("recall.errors") and _may_have_failed(use) else ""
    if not (touched or error):
        return Packed()
    refresh.files_briefly(workspace)
    reasons = _called_for(workspace, use, touched, error)
    if refresh.recheck(workspace, reasons):  # Some were edited in place.
        reasons = _called_for(workspace, use, touched, error)
    reactions = {
        path: found
        for path in touched
        if (found := messages.reactions_near(workspace.state, workspace.project.id, path))
        and _is_new(window, remark_token(path))
    }
    if not (reasons or error or reactions):
        return Packed()
    screen = Screen(workspace, None if window.agent else session)  # A subagent has seen nothing.
    reminders = [
        _reminder(workspace, note, reasons[note.key])
        for note in (catalog.find(workspace.index, key) for key in reasons)
        if note and not screen.objection(note) and _is_new(window, catalog.token(note))
    ]
    if reactions:
        from rememo.recall.tool.remarks import find_remark

        reminders += filter(None, (find_remark(workspace, screen, *x) for x in reactions.items()))
    fixes = known_error(workspace, error, screen, use.command) if error else []
    reminders += [fix for fix in fixes if _is_new(window, fix.token)]
    return _packed(workspace, reminders, " ".join([*touched, error])) if reminders else Packed()


def _may_have_failed(use: ToolUse) -> bool:
    """Judged by the output if the status is hidden, as in `make | tail`. `cat log` is no error."""
    if not use.output:
        return False
    if shell.only_looks(use.command):  # It mostly fails by finding nothing.
        return bool(use.failed and signature(use.output))
    is_unknown = use.failed is None or (not use.failed and shell.hides_status(use.command))
    return bool(signature(use.output) if is_unknown else use.failed)


def _called_for(
    workspace: Workspace, use: ToolUse, touched: list[str], error: str
) -> dict[str, str]:
    """Notes by key, each with the reason for it."""
    reasons = {}
    if error:
        keys = symptoms.notes_for(workspace.index, use.command, error)
        reasons = dict.fromkeys(keys, "for this error")
    for path in touched:
        for key in catalog.keys_on_file(workspace.index, path):
            reasons.setdefault(key, f"for {path}")
    return dict(list(reasons.items())[:_MOST_CONSIDERED])


def _reminder(workspace: Workspace, note: catalog.Listed, reason: str) -> Reminder:
    text = labels.titled(note, "\n".join(catalog.passages(workspace.index, note.key)))
    label = f"{labels.label(workspace, note)} · {reason}"
    return Reminder(note.key, label, text, catalog.token(note))


def _packed(workspace: Workspace, reminders: list[Reminder], about: str) -> Packed:
    """Each reminder gets a fair share of the room, and what a short one leaves goes to the next."""
    footer_room = len(_FOOTER) if len(reminders) > 1 else 0
    packer = Packer(
        workspace.settings.number("recall.budget"), [frame.WARNING], footer_room=footer_room
    )
    verdicts, offered = [], reminders[: workspace.settings.number("recall.items")]
    for place, (key, label, text, token, ref) in enumerate(offered):
        reason, room = label.rpartition(" · ")[2], packer.room(frame.WARNING, label + EXCERPT)
        later = sum(min(len(r.label) + len(r.text), room // 2) for r in offered[place + 1 :])
        if len(frame.quoted(text)) > (room := max(room - later, room // 2)):
            label += EXCERPT
            text = excerpt(text, room, about) if room >= SMALLEST_EXCERPT else ""
        is_sent = bool(text) and packer.add(frame.WARNING, key, label, text, token)
        verdicts.append(Verdict(key, 1.0, is_sent, reason, ref))
    left = [reminder.token for reminder in reminders if reminder.token not in packer.delivered]
    packed = packer.packed(len(left), _FOOTER.format(len(left)))
    # The footer has told of the rest, which would else trickle in with every later edit.
    delivered = (*packed.delivered, *map(_passed_over, left))
    return packed._replace(delivered=delivered, verdicts=tuple(verdicts))


def _is_new(window: Window, token: str) -> bool:
    return not (window.holds(token) or window.holds(_passed_over(token)))


def _passed_over(token: str) -> str:
    return f"passed over {token}"
