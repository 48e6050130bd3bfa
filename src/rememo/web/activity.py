"""Sessions, their checkpoints, and what each was given, from the state and the index."""

from datetime import datetime
from typing import NamedTuple

from rememo.index import catalog
from rememo.state import audit, sessions
from rememo.state.conversations import Conversation
from rememo.text import fingerprint
from rememo.workspace import Workspace


class Work(NamedTuple):
    """A checkpoint, or a session that has none."""

    time: str
    agent: str
    session: str
    branch: str = ""
    objective: str = ""
    checkpoint: str = ""
    continues: str = ""
    files: int = 0


class Step(NamedTuple):
    """A prompt, an injection, or the two together."""

    time: str
    action: str  # brief or recall; empty if nothing is on record
    prompt: str = ""
    text: str = ""
    keys: str = ""
    detail: str = ""

    @property
    def reasons(self) -> list[tuple[str, str]]:
        """(key, why it was sent), where the audit says."""
        given = dict(line.partition(": ")[::2] for line in self.detail.split("\n") if ": " in line)
        return list(given.items()) or [(key, "") for key in self.keys.split()]


def work(workspace: Workspace) -> list[Work]:
    """Newest first. Checkpoints may come from other machines, whose sessions are not known here."""
    found = [
        Work(
            note.date,
            note.fields.get("host", "unknown"),
            note.fields.get("session", ""),
            note.fields.get("branch", ""),
            note.summary,
            note.key,
            note.fields.get("continues", ""),
            len(note.fields.get("files", ())),
        )
        for note in catalog.select(workspace.index, "type = 'checkpoint'")
    ]
    covered = {(item.agent, item.session) for item in found}
    found += [
        Work(session.seen, session.host, session.id)
        for session in sessions.recent(workspace.state, workspace.project.id)
        if session[:2] not in covered
    ]
    return sorted(found, key=lambda item: item.time, reverse=True)


def steps(workspace: Workspace, agent: str, session: str) -> list[Step]:
    """Oldest first. The audit has only a prompt's digest; its words come from the conversation."""
    conversation = Conversation.find(workspace.state, workspace.project.id, agent, session)
    entries = conversation.entries() if conversation else ()
    prompts = [Step(e.time, "", e.text) for _, e in entries if e.kind == "user" and e.text]
    unanswered: dict[str, list[Step]] = {}
    for prompt in prompts:
        unanswered.setdefault(fingerprint(prompt.prompt)[:6], []).append(prompt)
    found = []
    for row in reversed(audit.latest(workspace.state, workspace.project.id, -1, session)):
        time, host, _, action, keys, prompt_digest, detail, text = row
        if host == agent and action in audit.INJECTIONS:
            asked = _take_nearest(unanswered.get(prompt_digest, []), time)
            found.append(Step(time, action, asked, text, keys, detail))
    found += [prompt for same in unanswered.values() for prompt in same]
    return sorted(found, key=lambda step: step.time)


def _take_nearest(prompts: list[Step], time: str) -> str:
    if not prompts:
        return ""
    moment = datetime.fromisoformat(time)
    nearest = min(prompts, key=lambda prompt: abs(datetime.fromisoformat(prompt.time) - moment))
    prompts.remove(nearest)
    return nearest.prompt
