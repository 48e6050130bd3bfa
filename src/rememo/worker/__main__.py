import os
from contextlib import suppress

from rememo.config.settings import MODE_VARIABLE
from rememo.home import Home
from rememo.lock import LockBusy
from rememo.worker.drain import drain

# The jobs come from every session, not only from the one that started this process.
os.environ.pop(MODE_VARIABLE, None)
with suppress(LockBusy):  # The worker that holds the lock will see the new jobs.
    drain(Home().open(), patience=0.3, back_off=True)
