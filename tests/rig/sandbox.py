"""A scratch home, project, network and model, shared by every command of one test."""

import contextlib
import http.client
import os
import subprocess
import sys
from pathlib import Path

import psutil

from rig.model import ScriptedModel
from rig.network import open_network
from rig.process import Process
from rig.terminal import Terminal
from rig.waiting import wait_until
from support.tools import TOOLS


class Sandbox:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = self._make_folder("home")
        self.project = self._make_folder("project")
        self.bin = self._make_folder("bin")
        # Nothing is inherited, so no real key or setting can reach a host.
        self.env = {
            "HOME": str(self.home),
            "REMEMO_HOME": str(self.home / ".rememo"),
            "TMPDIR": str(self._make_folder("tmp")),
            "PATH": f"{self.bin}:{Path(sys.executable).parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "SHELL": "/bin/bash",
            "TERM": "dumb",
            "NODE_COMPILE_CACHE": str(TOOLS / "node-cache"),  # Saves a second at each start.
            "DO_NOT_TRACK": "1",
        }
        subprocess.run(["git", "init", "-qb", "main", self.project], env=self.env, check=True)
        self.add_host_program("node")
        self._processes = []
        self.network = open_network()
        self.model = ScriptedModel(self.network.socket())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self._processes:
            process.kill()
        if not self.network.isolated:
            self._kill_services()
        self.network.close()
        self.model.close()

    def add_host_program(self, name, installed_as=""):
        """Put an installed host on PATH, where only the hosts that a test asks for appear."""
        program = TOOLS / "bin" / (installed_as or name)
        assert program.exists(), f"{program} is missing: run scripts/install-hosts"
        (self.bin / name).symlink_to(program)

    def start(self, *command, cwd=None, env=None):
        """Start a command in the project folder. It is killed when the test ends."""
        process = Process(
            [*self.network.command_prefix, *map(str, command)],
            log_folder=self.root / "logs" / f"{len(self._processes):02}-{Path(command[0]).name}",
            cwd=cwd or self.project,
            env=self.env | (env or {}),
        )
        self._processes.append(process)
        return process

    def run(self, *command, cwd=None, env=None, **finish_options):
        return self.start(*command, cwd=cwd, env=env).finish(**finish_options)

    def start_in_terminal(self, *command, env=None):
        terminal = Terminal(
            [*self.network.command_prefix, *command], self.project, self.env | (env or {})
        )
        self._processes.append(terminal)
        return terminal

    def free_port(self):
        with self.network.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            return probe.getsockname()[1]

    def wait_for_port(self, port):
        def listening():
            with self.network.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        wait_until(listening, f"a server on port {port}")

    def http_connection(self, port):
        """Connect the test, for one request, to a server that runs in the sandbox."""
        connection = http.client.HTTPConnection("127.0.0.1", port)
        connection.auto_open = False  # A reconnection would be made outside the namespace.
        connection.sock = self.network.socket()
        connection.sock.settimeout(30)
        connection.sock.connect(("127.0.0.1", port))
        return connection

    def _kill_services(self):
        """Codex and OpenCode 2 leave a server running. It has this sandbox's home."""
        for process in psutil.process_iter(["environ"]):
            is_ours = (process.info["environ"] or {}).get("HOME") == str(self.home)
            if is_ours and process.pid != os.getpid():
                with contextlib.suppress(psutil.Error):
                    process.kill()

    def _make_folder(self, name):
        folder = self.root / name
        folder.mkdir(parents=True)
        return folder
