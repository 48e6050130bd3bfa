"""`rememo demo`: a made-up Claude Code session, put through the real hooks in a temporary home."""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import click

from rememo.api.admin.install import launcher
from rememo.core.environment import without_session
from rememo.core.format.json_values import Json
from rememo.surfaces.cli import output
from rememo.surfaces.cli.base import Command

_REQUEST = "Add retries to the invoice export. Skip them for a 4xx response."
_CORRECTION = "Can we open PRs as drafts? You keep making them ready for review."
_RULE = ("Open pull requests as drafts.", "--on", "gh pr create", "--unless=--draft")
_CALL = "gh pr create --fill"
_OLD_FACT = "Staging listens on port 7100."
_NEW_FACT = "Staging listens on port 7200 (7100 is taken)."
_PROMPTS = ("Which port does staging use?", "Rename the logger in cli.py.")


@click.command(cls=Command)
def demo() -> None:
    """Watch rememo work, with no agent and no key."""
    output.emit({"scenes": _scenes()}, _story)


def _story(played: dict[str, list[tuple[str, str]]]) -> str:
    scenes = played["scenes"]
    return "\n\n".join(f"{output.bold(title)}\n{output.indented(text)}" for title, text in scenes)


def _scenes() -> list[tuple[str, str]]:
    """Play the session. Each scene is what happens, and what comes of it."""
    with tempfile.TemporaryDirectory(prefix="rememo-demo-") as folder:
        stage = _Stage(Path(folder))
        old = json.loads(stage.run("remember", _OLD_FACT, "--name", "staging port", "--json"))
        stage.run("remember", _NEW_FACT, "--type", "decision", "--supersedes", old["key"])
        stage.hook("monday", "Stop", transcript_path=str(stage.transcript()))
        stage.run("rule", "add", *_RULE, CLAUDECODE="1", CLAUDE_CODE_SESSION_ID="monday")
        card = stage.run("review").partition("\n\n")[0]
        stage.run("review", "accept", "--all")
        monday = f"{_REQUEST}\n(It edits a file, and a test fails.)\n{_CORRECTION}"
        call = {"tool_name": "Bash", "tool_input": {"command": _CALL}}
        return [
            ("On Monday you tell Claude Code", monday),
            ("It proposes a rule, which you accept in `rememo review`", card),
            ("You also change your mind about something", f"{_OLD_FACT}\n{_NEW_FACT}"),
            ("On Tuesday a new session starts with this", stage.hook("tuesday", "SessionStart")),
            *(
                (f'You ask "{prompt}"', stage.hook("tuesday", "UserPromptSubmit", prompt=prompt))
                for prompt in _PROMPTS
            ),
            (f"Codex runs `{_CALL}`", stage.hook("codex", "PreToolUse", "codex", **call)),
        ]


class _Stage:
    """A temporary project and home, in which real commands and hooks run."""

    def __init__(self, folder: Path) -> None:
        self._project = folder / "shop"
        self._project.mkdir()
        (self._project / "export.py").touch()
        inherited = {k: v for k, v in without_session().items() if not k.startswith("REMEMO_")}
        self._environment = {**inherited, "REMEMO_HOME": str(folder / "home")}

    def run(self, *args: str, stdin: str = "", **variables: str) -> str:
        return subprocess.run(
            [*launcher(), *args],
            input=stdin,
            cwd=self._project,
            env=self._environment | variables,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            check=True,
        ).stdout

    def hook(self, session: str, event: str, host: str = "claude-code", **fields: Any) -> str:
        payload = {"session_id": session, "hook_event_name": event, "cwd": str(self._project)}
        reply = self.run("hook", host, stdin=json.dumps(payload | fields))
        self.run("jobs", "run")  # so that no worker outlives the folder
        if not reply:
            return "(rememo stays silent.)"
        told = json.loads(reply).get("hookSpecificOutput", {})
        return str(told.get("additionalContext") or told.get("permissionDecisionReason") or reply)

    def transcript(self) -> Path:
        def call(name: str, **given: str) -> list[Json]:
            return [{"type": "tool_use", "id": name, "name": name, "input": given}]

        def result(name: str, error: str = "") -> list[Json]:
            outcome = {"content": error, "is_error": bool(error)}
            return [{"type": "tool_result", "tool_use_id": name, **outcome}]

        turns = [
            ("user", _REQUEST),
            ("assistant", call("Edit", file_path="export.py")),
            ("user", result("Edit")),
            ("assistant", call("Bash", command="pytest tests/test_export.py")),
            ("user", result("Bash", "Exit code 1")),
            ("assistant", "Retries are in. Next I will fix the back-off test."),
            ("user", _CORRECTION),
        ]
        path = self._project.parent / "monday.jsonl"
        records = (
            {"type": role, "uuid": str(number), "message": {"content": content}}
            for number, (role, content) in enumerate(turns)
        )
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return path
