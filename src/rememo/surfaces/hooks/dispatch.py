"""Routes an event to what handles its moment, and records what the model was sent."""

import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from rememo import hosts
from rememo.core import frame, notices
from rememo.core.config.settings import mode_from_environment
from rememo.core.events import SAVING_MOMENTS, Event
from rememo.core.format.json_values import Json
from rememo.core.text import encodable
from rememo.hosts.base import Host, Reply
from rememo.recall.packer import Packed
from rememo.store import recovery, schedule
from rememo.store.index import catalog
from rememo.store.state import arrivals, injections, sessions
from rememo.store.state.injections import Injection, SentItem
from rememo.store.state.sessions import HANDOFF_DUE, Session, Window
from rememo.store.workspace import Workspace
from rememo.surfaces.hooks import pause
from rememo.surfaces.hooks.workspaces import Workspaces

if TYPE_CHECKING:
    from rememo.core.entries import Entry


def handle(
    host: Host, event: Event, workspaces: Workspaces | None = None, deadline: float = float("inf")
) -> Reply | None:
    """The reply for the host. `deadline` is the `time.monotonic()` when it is too late."""
    if mode_from_environment() == "off" and pause.stays_off(host, event):
        return pause.with_notice(None, host, event, "off", is_switched=True)

    def answer() -> Reply | None:
        switch = pause.heed(workspace.state, host, event, str(workspace.settings.in_file("mode")))
        mode, reply = workspace.mode, None
        if mode != "off" and not pause.typed_mode(event):
            reply = _Handler(workspace, host, event, deadline).reply()
        elif event.moment == "before_tool" and event.text:  # so that the server refuses the call
            session = Session(host.name, event.session, "", "")
            Window(workspace.state, session).expect_call(event.text)
        if isinstance(reply, str):
            return reply
        return pause.with_notice(reply, host, event, mode, is_switched=bool(switch))

    with (workspaces or Workspaces()).of(host, event) as workspace:
        reply = recovery.run_with_repair(
            workspace, answer, only_reads=event.moment not in SAVING_MOMENTS
        )
        if workspace.mode != "off":
            schedule.start_worker(workspace)
    return reply


class _Handler:
    """Handles one event. Each moment imports only what it needs, since the agent waits for it."""

    def __init__(self, workspace: Workspace, host: Host, event: Event, deadline: float) -> None:
        self._workspace, self._host, self._deadline = workspace, host, deadline
        is_own = workspace.mode == "on" and not event.agent and event.moment != "before_tool"
        transcript = event.transcript if is_own else ""
        seen = Session(
            host.name, event.session, str(workspace.directory), workspace.project.id, transcript
        )
        self._session = sessions.see(workspace.state, seen, ended=event.moment == "end")
        arrivals.record(workspace.state, host.name, event.moment)
        self._memo = Window(workspace.state, self._session).memo()
        self._old_memo = repr(self._memo)
        self._event = host.in_context(event, self._memo, lambda: self._news(event.transcript))
        self._window = Window(workspace.state, self._session, self._event.agent)

    def reply(self) -> Reply | None:
        moment = self._event.moment
        if moment == "before_tool":
            if held := self._sent_back():
                return held
            self._guard_rule_files()
            if self._event.text:
                self._window.expect_call(self._event.text)
            return None
        if moment in SAVING_MOMENTS:
            self._keep_memo()
            saved = self._save()
            return self._sent_back() or self._instructed_compaction() or saved
        undone = self._guard_rule_files()  # First, so that no such edit is sent as a rule.
        handoff = Packed()
        if moment == "prompt" and not self._event.source:
            brief = handoff = self._record("handoff", self._handoff())
        else:
            brief = self._record("brief", self._brief())
        self._keep_memo()  # Only now, so that a brief which failed is still due.
        rules = self._record("recall", self._rules())
        recall = self._record("recall", self._recall(handoff.text))
        context = "\n".join(filter(None, [brief.text, rules.text, recall.text, undone]))
        reply = self._host.reply(self._event, context) if context else {}
        if moment in ("start", "prompt") and (news := self._news_for_user()):
            return reply | self._host.notice(f"rememo: {news}")
        if context and self._workspace.settings.flag("recall.announce"):
            from rememo.surfaces.hooks.announcement import line_for

            if line := line_for(self._workspace.index, brief, recall):
                return reply | self._host.announcement(line)
        return reply or None

    def _sent_back(self) -> Json | None:
        """The reply that sends a call, or a turn's end, back with the rules that are due."""
        from rememo.rules import due
        from rememo.rules.work import Work

        workspace, window, event = self._workspace, self._window, self._event
        work = Work(workspace, self._session, event)
        if event.moment == "before_tool":
            rules = due.before_call(workspace, window, event, work)
        elif event.moment == "turn_end" and not event.was_sent_back:
            rules = due.at_finish(workspace, window, work)
        else:
            return None
        is_recorded = self._record("hold", rules).text
        return self._host.send_back(event, rules.text) if is_recorded else None

    def _guard_rule_files(self) -> str:
        """What the agent is told if its call has changed the file of one of the user's rules."""
        if self._event.moment not in ("before_tool", "tool_end"):
            return ""
        from rememo.sessions import file_edits

        if self._event.moment == "before_tool":
            file_edits.before_call(self._workspace, self._event.tool)
            return ""
        told = file_edits.after_call(self._workspace, self._event.tool)
        return frame.wrap([frame.defuse(line) for line in told]) if told else ""

    def _rules(self) -> Packed:
        """The rules that come with a file, or with the first prompt since they were accepted."""
        workspace, moment = self._workspace, self._event.moment
        new = []
        if moment == "prompt" and workspace.settings.flag("brief.enabled"):
            since = self._session.started
            new = catalog.matching(
                workspace.index, kinds={"rule"}, states=catalog.CURRENT, since=since
            )
        if not (new or moment == "tool_end"):
            return Packed()
        from rememo.rules import due

        if new:
            return due.newly_accepted(workspace, self._window, new)
        return due.with_files(workspace, self._window, self._event)

    def _news_for_user(self) -> str:
        news = [notices.take_unshown(self._workspace.home)]
        if self._event.source in ("startup", "clear"):
            from rememo.rules import waiting

            news.append(waiting.announce_once(self._workspace))
        return " ".join(filter(None, news))

    def _save(self) -> Json | None:
        if self._event.moment != "compact":
            self._window.drop_calls()
        if self._workspace.mode != "on":
            return None
        from rememo.surfaces.hooks.turn_end import save

        key = save(self._workspace, self._session, self._event)
        announces = key and self._host.announces_checkpoints
        return self._host.notice(f"rememo: checkpoint saved as {key}") if announces else None

    def _brief(self) -> Packed:
        event = self._event
        if not event.source and event.moment != "subagent":
            return Packed()
        from rememo.surfaces.hooks import start

        if event.moment == "subagent":
            return start.on_subagent(self._workspace)
        return start.on_start(self._workspace, self._session, self._host, event, self._memo)

    def _handoff(self) -> Packed:
        if not self._memo.get(HANDOFF_DUE):
            return Packed()
        from rememo.surfaces.hooks.start import on_first_prompts

        return on_first_prompts(self._workspace, self._session, self._event, self._memo)

    def _instructed_compaction(self) -> Reply | None:
        workspace = self._workspace
        is_possible = self._event.moment == "compact" and self._host.takes_compaction_instructions
        if not (is_possible and workspace.settings.flag("brief.enabled")):
            return None
        from rememo.recall.brief.compaction import instructions

        words = self._record("compaction", instructions(workspace, self._session)).text
        return self._host.instruct_compaction(self._event, words) if words else None

    def _recall(self, handoff: str) -> Packed:
        if self._event.moment == "prompt":
            from rememo.recall.prompt.deliver import on_prompt

            return on_prompt(self._workspace, self._session, encodable(self._event.text), handoff)
        if self._event.moment == "tool_end" and self._workspace.settings.flag("recall.enabled"):
            from rememo.recall.tool.deliver import recall

            return recall(self._workspace, self._session, self._window, self._event.tool)
        return Packed()

    def _record(self, action: str, packed: Packed) -> Packed:
        """Record the text as sent, and return it; or return nothing, if it will not arrive."""
        if not packed.text or time.monotonic() > self._deadline:
            return Packed()
        workspace, event = self._workspace, self._event
        is_brief = action == "brief"
        injection = Injection(
            action,
            (is_brief and event.source) or event.moment,
            packed.text,
            tuple(self._describe(packed)),
            injections.checksum(event.text) if event.moment == "prompt" and not is_brief else "",
        )
        with workspace.state.transaction():
            # Tools run side by side, and two of them may have called for the same note.
            is_for_a_tool = event.moment == "tool_end" and not is_brief
            if is_for_a_tool and all(map(self._window.holds, packed.delivered)):
                return Packed()
            self._window.receive(packed.delivered)
            injections.record(workspace.state, workspace.project.id, workspace.actor, injection)
        return packed

    def _describe(self, packed: Packed) -> Iterator[SentItem]:
        """The packed items, each with its note's version and the reason why it was chosen."""
        verdicts = {verdict.key: verdict for verdict in packed.verdicts if verdict.sent}
        for item in packed.items:
            if not item.lender and (note := catalog.find(self._workspace.index, item.key)):
                item = item._replace(version=note.version)
            if verdict := verdicts.get(item.key):
                item = item._replace(ref=item.ref or verdict.ref, reason=verdict.reason)
            yield item

    def _keep_memo(self) -> None:
        """Stores what the host's adapter has noted about this event, if anything."""
        if repr(self._memo) != self._old_memo:
            self._window.save_memo(self._memo)

    def _news(self, path: str) -> Iterator["Entry"]:
        """The entries that the transcript has gained since the host's adapter last asked."""
        from rememo.sessions.transcript import news, without_words

        reader, position = hosts.reader(self._host.name), self._memo.setdefault("position", {})
        if path:
            yield from news(reader, Path(path), position)
            position["memo"] = without_words(position.get("memo", {}))
