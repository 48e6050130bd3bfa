"""Runs a tool with an empty environment, a HOME of its own and, on Linux, no network."""

import functools
import shutil
import subprocess
import time

_NAMESPACE = ["unshare", "--map-root-user", "--net"]


@functools.cache
def cuts_network():
    if not shutil.which("unshare"):
        return False
    return subprocess.run([*_NAMESPACE, "true"], capture_output=True, check=False).returncode == 0


class Sandbox:
    def __init__(self, home, settings):
        self.home = home
        self._environment = {
            "HOME": str(home),
            "PATH": "/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
            "HF_HUB_OFFLINE": "1",
            **{name: value.replace("~", str(home)) for name, value in settings.items()},
        }

    def start(self, command, **streams):
        prefix = [shutil.which("unshare"), *_NAMESPACE[1:]] if cuts_network() else []
        return subprocess.Popen(
            [*prefix, *map(str, command)],
            cwd=self.home / "project",
            env=self._environment,
            encoding="utf-8",
            **streams,
        )

    def run(self, command, stdin=""):
        """(seconds, output)."""
        start, pipe = time.perf_counter(), subprocess.PIPE
        process = self.start(command, stdin=pipe, stdout=pipe, stderr=pipe)
        output, errors = process.communicate(stdin)
        seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{output}{errors}")
        return seconds, output
