"""A command running in a terminal, which a test reads and types into as a person would."""

import contextlib
import os
import re
import signal
import subprocess
import termios
import threading

from rig.waiting import wait_until

ROWS, COLUMNS = 50, 140
ENTER, ESCAPE, UP, ERASE_LINE = "\r", "\x1b", "\x1b[A", "\x15"
# Keyboard and mouse protocols, which pyte does not know and would print.
_UNKNOWN_CODES = re.compile(rb"\x1b\[(?:[<>=][\d;]*[a-z]|\?[\d;]*(?:[unm]|\$p))|\x1b[P_].*?\x1b\\")


class Terminal:
    def __init__(self, command, cwd, env):
        import pyte  # Every sandbox imports this module, and few open a terminal.

        self._keyboard, device = os.openpty()
        termios.tcsetwinsize(device, (ROWS, COLUMNS))
        self._popen = subprocess.Popen(
            ["setsid", "--ctty", *command],
            cwd=cwd,
            env=env | {"TERM": "xterm-256color"},
            stdin=device,
            stdout=device,
            stderr=device,
        )
        os.close(device)
        self._screen, self._drawing = pyte.Screen(COLUMNS, ROWS), threading.Lock()
        self._screen.write_process_input = self.press  # Programs ask where the cursor is.
        threading.Thread(
            target=self._draw, args=[pyte.ByteStream(self._screen)], daemon=True
        ).start()

    @property
    def text(self):
        with self._drawing:
            return "\n".join(line.rstrip() for line in self._screen.display if line.strip())

    def press(self, keys):
        os.write(self._keyboard, keys.encode())

    def paste(self, text):
        self.press(f"\x1b[200~{text}\x1b[201~")

    def press_until(self, key, pattern):
        """Press the key until the screen matches, as a dialog that has just opened ignores keys."""

        def press_and_look():
            self.press(key)
            with contextlib.suppress(AssertionError):
                return wait_until(lambda: self._shows(pattern), pattern, timeout=3)

        self.wait_until(press_and_look, repr(pattern))

    def wait_until(self, check, what):
        try:
            return wait_until(check, what, timeout=60)
        except AssertionError as error:
            raise AssertionError(f"{error}. The screen shows:\n{self.text}") from None

    def wait_for(self, pattern):
        return self.wait_until(lambda: self._shows(pattern), repr(pattern))

    def wait_for_exit(self):
        self.wait_until(lambda: self._popen.poll() is not None, "the program to exit")

    def kill(self):
        if self._popen.poll() is None:
            os.killpg(self._popen.pid, signal.SIGKILL)
            self._popen.wait()

    def _shows(self, pattern):
        return re.search(pattern, self.text, re.M)

    def _draw(self, stream):
        with contextlib.suppress(OSError):  # Reading fails once the program has gone.
            while output := os.read(self._keyboard, 65536):
                with self._drawing:
                    stream.feed(_UNKNOWN_CODES.sub(b"", output))
