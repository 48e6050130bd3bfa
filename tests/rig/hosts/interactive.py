"""Claude Code and Codex as people use them: in a terminal, and with their default settings."""

import re
from abc import ABC, abstractmethod

from rig.hosts.claude_code import ClaudeCode
from rig.hosts.codex import OFFLINE_SETTINGS, Codex
from rig.hosts.driver import DUMMY_KEY, Run
from rig.steps import say
from rig.terminal import ENTER, ERASE_LINE, ESCAPE, UP


class Interactive(ABC):
    """Joins a `Driver`. Each method returns once the host is ready for the next one."""

    ready: str  # a pattern for the empty prompt box
    resume_arguments: tuple[str, ...]
    quit_command: str
    has_been_opened = False

    def open(self, *arguments, env=None):
        self.terminal = self.sandbox.start_in_terminal(self.program, *arguments, env=env)
        if not self.has_been_opened:
            self._answer_first_questions()
        self.has_been_opened = True
        self.terminal.wait_for(self.ready)

    def reopen(self):
        self.open(*self.resume_arguments)

    def ask(self, prompt, *steps, answer):
        first = len(self.model.requests)
        self.model.script(*steps, say(answer))
        self._enter(prompt)
        self.terminal.wait_until(lambda: self._has_finished(answer), f"the answer {answer!r}")
        return Run(self.terminal, self.model.requests[first:])

    def clear(self, shown):
        """Start a new session. `shown` is text of the old one, which then leaves the screen."""
        self._enter("/clear")
        self.terminal.wait_until(lambda: shown not in self.terminal.text, "a cleared screen")
        self.terminal.wait_for(self.ready)

    def quit(self):
        self._enter(self.quit_command)
        self.terminal.wait_for_exit()

    def rewind(self, answer):
        """Take back the last prompt, which got this answer."""
        self._choose_last_prompt()
        self.terminal.wait_until(lambda: answer not in self.terminal.text, "the rewind")
        self.terminal.press_until(ERASE_LINE, self.ready)  # The host offers the prompt again.

    def _enter(self, line):
        self.terminal.paste(line)
        self.terminal.wait_for(rf"^\W\s{re.escape(line)}")
        self.terminal.press(ENTER)

    @abstractmethod
    def _answer_first_questions(self): ...

    @abstractmethod
    def _has_finished(self, answer): ...

    @abstractmethod
    def _choose_last_prompt(self): ...


class InteractiveClaudeCode(Interactive, ClaudeCode):
    ready = r"^─+\n\W(\sTry .*)?\n─+"
    resume_arguments = ("--continue",)
    quit_command = "/exit"

    def write_settings(self):
        key = {"customApiKeyResponses": {"approved": [DUMMY_KEY]}}
        trust = {"projects": {str(self.sandbox.project): {"hasTrustDialogAccepted": True}}}
        self._write_in_home(".claude.json", {"hasCompletedOnboarding": True, **key, **trust})

    def _answer_first_questions(self):
        pass  # The file above holds the answers.

    def _has_finished(self, answer):
        return "· done" in self.terminal.text.partition(answer)[2]

    def _choose_last_prompt(self):
        self._enter("/rewind")
        self.terminal.wait_for("to the point before…")
        self.terminal.press_until(UP, r"^ +\(current\)")
        self.terminal.press(ENTER)
        self.terminal.wait_for(r"1\. Restore conversation")
        self.terminal.press(ENTER)


class InteractiveCodex(Interactive, Codex):
    ready = r"Ask Codex to do anything\n(.*\n)?.* default · "
    resume_arguments = ("resume", "--last")
    quit_command = "/quit"

    def write_settings(self):
        self._write_in_home(".codex/config.toml", OFFLINE_SETTINGS.format(url=self.model.url))
        self.model.script_one_shot("Generate a concise", say("A title"))

    def _answer_first_questions(self):
        self.terminal.wait_for("Trust this folder")
        self.terminal.press_until(ENTER, "Hooks need review")
        self.terminal.press_until("2", r"\S 2\. Trust all")
        self.terminal.press(ENTER)

    def _has_finished(self, answer):
        screen = self.terminal.text
        return answer in screen and "esc to interrupt" not in screen

    def _choose_last_prompt(self):
        self.terminal.press_until(ESCAPE, "↵ rewind")
        self.terminal.press(ENTER)


INTERACTIVE = {host.name: host for host in (InteractiveClaudeCode, InteractiveCodex)}
