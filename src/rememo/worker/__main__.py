from contextlib import suppress

from rememo.home import Home
from rememo.lock import LockBusy
from rememo.worker.drain import drain

with suppress(LockBusy):  # The worker that holds the lock will see the new jobs.
    drain(Home().open(), patience=0.3, back_off=True)
