"""The network that a test's commands and its model share."""

import contextlib
import functools
import os
import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path
from shutil import which

KEEPER = Path(__file__).with_name("namespace_keeper.py")


class Loopback:
    """The machine's own loopback, for systems without network namespaces."""

    isolated = False
    command_prefix = ()

    def socket(self):
        return socket.socket()

    def close(self):
        pass


class Namespace:
    """A network with nothing but its own loopback.

    A socket stays in the namespace where it was made, whichever process holds it. That lets
    the model run in the test's process and still be the only server that a host can reach.
    """

    isolated = True

    def __init__(self):
        self._lock = threading.Lock()
        self._channel, keeper_end = socket.socketpair()
        with keeper_end:
            self._keeper = subprocess.Popen(
                ["unshare", "-rn", sys.executable, "-I", KEEPER], stdin=keeper_end
            )
        self.socket().close()  # Once the keeper answers, it is in the new namespace.
        self._identity = os.readlink(f"/proc/{self._keeper.pid}/ns/net")
        assert self._identity != os.readlink("/proc/self/ns/net")
        target = f"--target={self._keeper.pid}"
        self.command_prefix = (which("nsenter"), target, "-U", "-n", "--preserve-credentials")

    def socket(self):
        with self._lock:
            self._channel.sendall(b".")
            _, descriptors, _, _ = socket.recv_fds(self._channel, 1, 1)
        return socket.socket(fileno=descriptors[0])

    def close(self):
        # Detached children have left their process group, but not the namespace.
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if os.readlink(process / "ns/net") == self._identity:
                    os.kill(int(process.name), signal.SIGKILL)
        self._channel.close()
        self._keeper.wait()


@functools.cache
def namespaces_work():
    if not (which("unshare") and which("nsenter")):
        return False
    trial = subprocess.run(["unshare", "-rn", "true"], capture_output=True, check=False)
    return trial.returncode == 0


def open_network():
    return Namespace() if namespaces_work() else Loopback()
