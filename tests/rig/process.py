"""A command running in the sandbox."""

import contextlib
import json
import os
import signal
import subprocess

from rig.waiting import wait_until


class Process:
    """Output goes to files: a pipe would stay open as long as any background child lives."""

    def __init__(self, command, log_folder, cwd, env):
        log_folder.mkdir(parents=True)
        self.command = command
        self._stdout, self._stderr = log_folder / "stdout", log_folder / "stderr"
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self._popen = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.PIPE,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        self.pid = self._popen.pid

    def __str__(self):
        return (
            f"{' '.join(self.command)} (exit code {self.returncode})\n"
            f"stdout: {self.stdout[-3000:]}\nstderr: {self.stderr[-3000:]}"
        )

    @property
    def returncode(self):
        return self._popen.poll()

    @property
    def stdout(self):
        return self._stdout.read_text("utf-8", "replace")

    @property
    def stderr(self):
        return self._stderr.read_text("utf-8", "replace")

    def send_json(self, message):
        self._popen.stdin.write(json.dumps(message).encode() + b"\n")
        self._popen.stdin.flush()

    def wait_for_json(self, **fields):
        """Return the first JSON line of output that has these fields."""

        def find():
            running = self.returncode is None
            for line in self.stdout.split("\n")[:-1]:
                if line.startswith("{") and fields.items() <= (found := json.loads(line)).items():
                    return found
            assert running, f"Ended without printing {fields}: {self}"

        return wait_until(find, f"{fields} in {self._stdout}")

    def close_stdin(self):
        if self._popen.stdin:
            with contextlib.suppress(BrokenPipeError):
                self._popen.stdin.close()
            self._popen.stdin = None  # Or `communicate` would try to flush it.

    def finish(self, stdin="", timeout=90, check=True):
        """Send the last of the input, close it, and wait for the command to end."""
        try:
            self._popen.communicate(stdin.encode(), timeout)
        except subprocess.TimeoutExpired:
            self.kill()
            raise AssertionError(f"Still running after {timeout} s: {self}") from None
        assert not check or self.returncode == 0, str(self)
        return self

    def kill(self):
        """End the command and its process group at once, as a crash would."""
        if self.returncode is None:
            os.killpg(self.pid, signal.SIGKILL)
            self._popen.wait()
        self.close_stdin()
