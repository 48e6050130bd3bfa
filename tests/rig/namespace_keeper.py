"""Runs inside a new network namespace, keeps it alive, and hands out sockets made in it.

Standard input is a Unix socket. Each byte read from it is answered with one socket.
"""

import fcntl
import socket
import struct

SET_INTERFACE_FLAGS = 0x8914
INTERFACE_UP = 0x1


def bring_loopback_up():
    # The same as `ip link set lo up`, which minimal machines lack.
    with socket.socket() as handle:
        fcntl.ioctl(handle, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))


def main():
    bring_loopback_up()
    channel = socket.socket(fileno=0)
    while channel.recv(1):
        with socket.socket() as fresh:
            socket.send_fds(channel, [b"."], [fresh.fileno()])


if __name__ == "__main__":
    main()
