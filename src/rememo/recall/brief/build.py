"""What a brief holds on each occasion. Parts are added in the order of their claim on the room."""

from collections.abc import Collection

from rememo.core.format.checkpoint import Checkpoint
from rememo.recall.brief import handoff, recent, sections, still_open
from rememo.recall.brief.draft import OWN, RECENT, Draft
from rememo.recall.brief.uptake import taken_up
from rememo.recall.brief.work import Checkpoints, Work, handoff_token
from rememo.recall.packer import Packed
from rememo.store.pins import pins
from rememo.store.state import sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace


def brief_on_request(workspace: Workspace, topic: str, budget: int | None) -> Packed:
    """The brief that a command or tool asks for, for the caller's session if it has one."""
    session = sessions.find(workspace.state, workspace.actor.agent, workspace.actor.session)
    return Brief(workspace, session, budget=budget).on_request(topic)


class Brief:
    """Gives one text: call one of its methods, once."""

    def __init__(
        self,
        workspace: Workspace,
        session: Session | None = None,
        *,
        budget: int | None = None,
        held: Collection[str] = (),
    ) -> None:
        """`held` is what the session's context window has already been sent."""
        self._workspace = workspace
        self._checkpoints = Checkpoints(workspace, session)
        budget = workspace.settings.number("brief.budget") if budget is None else budget
        self._draft = Draft(workspace, budget, held)
        self.continues = ""  # the key of the last checkpoint of the work that was taken up

    def for_start(self, prompt: str = "", topic: str = "", *, was_cleared: bool = False) -> Packed:
        """For a new session. Its first prompt mostly comes later, and goes to `for_prompt`."""
        draft = self._draft
        sections.add_standing(draft)
        if prompt:
            draft.leave_room_for_recall(prompt)
        with draft.part("checkpoint"):
            work = self._take_up(prompt or topic) if prompt or topic else []
            # Where the rules leave little room, open work waits for a prompt, which has its own.
            if not (work or prompt or was_cleared) and draft.room(RECENT) > draft.budget // 3:
                work = self._checkpoints.open_here()
            handoff.add(draft, work)
        self._add_orientation(topic)
        with draft.part("index"):
            sections.add_count(draft)
        return draft.finish()

    def for_prompt(self, prompt: str, *, is_first: bool) -> Packed:
        """The handoff of the work that the prompt takes up, unless the window has it."""
        draft = self._draft
        draft.add_warning()
        draft.leave_room_for_recall(prompt)
        with draft.part("checkpoint"):
            work = self._take_up(prompt, is_first=is_first)
            if work and handoff_token(work[0].key) not in draft.held:
                handoff.add(draft, work)
        return draft.finish() if draft.keys else Packed()

    def for_same_session(self, summary: str | None, select: handoff.Part | None = None) -> Packed:
        """After a compaction or a resume. `summary` is what the window has kept; None if all."""
        draft = self._draft
        sections.add_standing(draft)
        with draft.part("checkpoint"):
            own = self._checkpoints.own()
            if summary is not None:
                handoff.add(draft, own, is_own=True, summary=summary, select=select)
            elif own:
                added = Checkpoint(focus=own[0].content.focus, remarks=own[0].content.remarks)
                handoff.add_session(draft, OWN, own[0], added, draft.budget, is_last=True)
        sections.add_extras(draft)
        return draft.finish()

    def on_request(self, topic: str = "") -> Packed:
        """For a reader whose prompts bring nothing: with the latest work, and an index of notes."""
        draft, checkpoints = self._draft, self._checkpoints
        sections.add_standing(draft)
        with draft.part("checkpoint"):
            own = checkpoints.own()
            work = own or (self._take_up(topic) if topic else [])
            if not work and checkpoints.recent:
                work = self._take_up("")
            handoff.add(draft, work, is_own=bool(own))
        self._add_orientation(topic)
        with draft.part("index"):
            sections.add_indexes(draft)
        return draft.finish()

    def for_subagent(self) -> Packed:
        sections.add_pins(self._draft, [pin for pin in pins(self._workspace) if pin.is_instruction])
        return self._draft.finish()

    def pins_left_out(self) -> list[str]:
        """The pinned notes that even an otherwise empty brief has no room for."""
        self._draft.add_warning()
        sections.add_pins(self._draft, pins(self._workspace))
        return self._draft.left_out

    def _take_up(self, prompt: str, *, is_first: bool = True) -> Work:
        work = taken_up(self._workspace, self._checkpoints, prompt, is_first=is_first)
        self.continues = work[0].key if work else ""
        return work

    def _add_orientation(self, topic: str) -> None:
        draft = self._draft
        sections.add_extras(draft)
        with draft.part("topic"):
            sections.add_topic(draft, topic)
        with draft.part("recent work"):
            recent.add(draft, self._checkpoints)
        with draft.part("open tasks"):
            still_open.add(draft, self._checkpoints)
        with draft.part("other projects"):
            sections.add_sources(draft)
