"""Waiting for what happens in the background."""

import time


def wait_until(check, what, timeout=30):
    """Return the first true result of `check()`."""
    deadline = time.monotonic() + timeout
    while not (result := check()):
        if time.monotonic() > deadline:
            raise AssertionError(f"Waited {timeout} s for {what}")
        time.sleep(0.05)
    return result
