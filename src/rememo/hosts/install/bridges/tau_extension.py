"""Written by `rememo install tau`, which replaces it. `rememo uninstall tau` removes it.

It runs in Tau's interpreter, where rememo is not installed, so it only passes events on.
"""

import asyncio
import json
import os
import subprocess
from contextlib import suppress
from typing import Any

from tau_agent.tools import AgentTool, AgentToolResult  # type: ignore[import-not-found]
from tau_coding.extensions import ToolCallHookResult  # type: ignore[import-not-found]

LAUNCHER = ["rememo"]
SESSION_VARIABLE = "REMEMO_TAU_SESSION"  # tells `rememo` in the agent's shell who is calling
BRIEF, RECALL = "rememo-brief", "rememo-recall"
SUMMARY = "Previous conversation summary:"
HOOK_SECONDS = 10


def setup(tau: Any) -> None:
    Extension(tau).register()


def rememo(
    *args: str, stdin: str = "", cwd: Any = None, session: str = "", timeout: int = 120
) -> str:
    """The command's output. Raises RuntimeError with its message if it fails."""
    try:
        done = subprocess.run(
            [*LAUNCHER, *args],
            input=stdin,
            cwd=cwd,
            env={**os.environ, SESSION_VARIABLE: session},
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise RuntimeError(f"rememo did not run: {error}. Try `rememo doctor`.") from error
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return done.stdout.strip()


class Child:
    """The session's `rememo hook tau --lines`, which answers each line with a line."""

    def __init__(self) -> None:
        self.process: asyncio.subprocess.Process | None = None
        self.turn = asyncio.Lock()

    async def ask(self, payload: dict[str, Any]) -> Any:
        """Never raises. A child that fails is ended, and the next event starts another."""
        async with self.turn:
            is_answered = False
            try:
                reply = json.loads(await asyncio.wait_for(self.exchange(payload), HOOK_SECONDS))
                is_answered = True
            except (OSError, ValueError) as error:
                reply = {"systemMessage": f"rememo did not answer: {error!r}. Try `rememo doctor`."}
            finally:
                if not is_answered:  # A late answer would be taken for the next event's.
                    await self.close()
            return reply

    async def exchange(self, payload: dict[str, Any]) -> bytes:
        if not self.process or self.process.returncode is not None:
            self.process = await asyncio.create_subprocess_exec(
                *LAUNCHER,
                *("hook", "tau", "--lines"),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                limit=2**20,
            )
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps(payload).encode() + b"\n")
        return await self.process.stdout.readline()

    async def close(self) -> None:
        process, self.process = self.process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.wait()


class Extension:
    def __init__(self, tau: Any) -> None:
        self.tau, self.child = tau, Child()
        self.prompt = self.topic = self.summary = self.last_notice = ""
        # Tau has no event for a move in its tree, or for most compactions.
        self.settled_at: tuple[int, ...] | None = None
        self.has_moved = self.has_history = self.was_sent_back = False
        self.tasks: set[asyncio.Task[None]] = set()

    def register(self) -> None:
        on, command = self.tau.on, self.tau.register_command
        on("input", self.on_input)
        on("agent_start", self.on_agent_start)
        on("tool_call", self.on_tool_call)
        on("tool_result", self.on_tool_result)
        on("turn_end", self.on_turn_end)
        on("agent_settled", self.on_settled)
        on("compaction_start", lambda *_: self.hook("PreCompact"))
        on("session_shutdown", self.on_shutdown)
        command("checkpoint", self.checkpoint, description="Save a handoff: /checkpoint [FOCUS]")
        command("orient", self.orient, description="Bring in the brief: /orient [TOPIC]")
        command("remember", self.remember, description="Save a note: /remember TEXT")
        command("memory", self.status, description="Show the memory's status")
        offer = json.loads(rememo("tool", "--json"))
        self.tau.add_prompt_section("Memory (the rememo_ tools)", offer["instructions"])
        for tool in offer["tools"]:
            self.tau.register_tool(self.tool(**tool))

    def tool(self, name: str, description: str, parameters: Any) -> Any:
        async def execute(tool_call_id: str, arguments: Any, *_: Any, **__: Any) -> Any:
            text = await self.run("tool", name, stdin=json.dumps(dict(arguments)))
            return AgentToolResult(content=text)

        full_name = f"rememo_{name}"
        return AgentTool(
            name=full_name,
            label=full_name,
            description=description,
            parameters=parameters,
            execute_fn=execute,
        )

    async def on_input(self, event: Any, ctx: Any) -> None:
        if not ctx.is_running:
            self.prompt = event.text if event.source == "interactive" else ""
            await self.note_position()

    async def on_agent_start(self, event: Any, ctx: Any) -> None:
        os.environ[SESSION_VARIABLE] = ctx.session_id or ""
        messages = ctx.transcript
        opening = getattr(messages[0], "text", "") if messages else ""
        summary = opening if opening.startswith(SUMMARY) else ""
        if self.has_moved or self.topic or summary != self.summary:
            has_brief = any(getattr(message, "custom_type", "") == BRIEF for message in messages)
            source = "resume" if has_brief else "compact" if self.has_history else "startup"
            brief = await self.hook("SessionStart", source=source, prompt=self.topic)
        else:
            brief = ""
        recall = await self.hook("UserPromptSubmit", prompt=self.prompt) if self.prompt else ""
        self.summary, self.has_moved, self.prompt, self.topic = summary, False, "", ""
        if brief or recall:  # One message: Tau takes only one from the queue for each request.
            text, kind = f"{brief}\n{recall}".strip(), BRIEF if brief else RECALL
            self.tau.send_custom_message(text, custom_type=kind, deliver_as="steer")

    async def on_tool_call(self, event: Any, ctx: Any) -> Any:
        call = {"tool_name": event.tool_name, "tool_input": dict(event.arguments)}
        with suppress(Exception):  # Tau would block the call.
            if reason := await self.hook("PreToolUse", **call):
                return ToolCallHookResult(block=True, reason=reason)
        return None

    async def on_tool_result(self, event: Any, ctx: Any) -> None:
        result = event.result
        status = result.details.get("exit_code") if isinstance(result.details, dict) else None
        output = "" if status is None else result.text
        call = {"tool_name": event.tool_name, "tool_input": dict(event.arguments)}
        if text := await self.hook("PostToolUse", **call, tool_response=output, exit_code=status):
            self.tau.send_custom_message(text, custom_type=RECALL, deliver_as="steer")

    async def on_turn_end(self, event: Any, ctx: Any) -> None:
        """Tau's turn is one answer of the model's. One that calls no tool would end the run."""
        is_last = not event.tool_results and event.message.stop_reason not in ("error", "aborted")
        if not is_last or self.was_sent_back:
            return
        if reason := await self.hook("Stop", stop_hook_active=False):
            self.was_sent_back = True
            self.tau.send_custom_message(reason, custom_type=RECALL, deliver_as="follow_up")

    async def on_settled(self, event: Any, ctx: Any) -> None:
        self.settled_at, self.was_sent_back = self.position(), False
        await self.save()

    async def save(self) -> None:
        """Reports a turn's end that can no longer be sent back."""
        await self.hook("Stop", stop_hook_active=True)

    async def on_shutdown(self, event: Any, ctx: Any) -> None:
        await asyncio.gather(*self.tasks)
        await self.hook("SessionEnd")
        await self.child.close()

    def checkpoint(self, focus: str, _: Any) -> str:
        where = ["--host", "tau", "--transcript", self.transcript()] if self.transcript() else []
        self.announce("Checkpoint failed", "checkpoint", *where, "--focus", "-", stdin=focus)
        return "Saving a checkpoint…"

    def orient(self, topic: str, _: Any) -> str:
        self.topic, self.has_moved = topic.strip(), True
        self.announce("No brief", "brief", "-", stdin=topic)
        return "The agent gets the brief with your next prompt."

    def remember(self, text: str, _: Any) -> str:
        return rememo("remember", "-", stdin=text, cwd=self.tau.context.cwd)  # as the user

    def status(self, *_: Any) -> str:
        return rememo("status", cwd=self.tau.context.cwd)

    def announce(self, failure: str, *args: str, stdin: str) -> None:
        """A command cannot wait for the position to be written, so its result comes as a notice."""

        async def work() -> None:
            try:
                await self.note_position()
                self.tau.notify(await self.run(*args, stdin=stdin))
            except RuntimeError as error:
                self.tau.notify(f"{failure}: {error}", "error")

        task = asyncio.get_running_loop().create_task(work())
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    def position(self) -> tuple[int, ...]:
        messages = self.tau.context.transcript
        return (len(messages), messages[-1].timestamp) if messages else ()

    async def note_position(self) -> None:
        """A move in the tree reaches the session's file only with the next entry."""
        position = self.position()
        if position != self.settled_at and not self.tau.context.is_running:
            if position or self.transcript():
                await self.tau.append_entry("rememo", {})
                await self.save()  # Brings the stored conversation to this branch.
            self.has_moved, self.settled_at = True, position
        self.has_history = bool(position)

    def transcript(self) -> str:
        ctx = self.tau.context
        path = ctx.paths.project_session_dir(ctx.cwd) / f"{ctx.session_id}.jsonl"
        return str(path) if path.is_file() else ""

    async def run(self, *args: str, **options: Any) -> str:
        ctx = self.tau.context
        session = ctx.session_id or ""
        return await asyncio.to_thread(rememo, *args, cwd=ctx.cwd, session=session, **options)

    async def hook(self, name: str, **fields: Any) -> str:
        """The text for the model, if any: context, or the reason to send its work back."""
        ctx = self.tau.context
        payload = {
            "hook_event_name": name,
            "session_id": ctx.session_id or f"unsaved-{os.getpid()}",
            "cwd": str(ctx.cwd),
            "transcript_path": self.transcript(),
            **fields,
        }
        reply = await self.child.ask(payload)
        if "recalled" in reply:
            self.tau.notify(reply["recalled"])
        if (notice := reply.get("systemMessage")) and notice != self.last_notice:
            self.last_notice = notice
            self.tau.notify(notice)
        context = reply.get("hookSpecificOutput", {}).get("additionalContext")
        return str(context or reply.get("reason", ""))
