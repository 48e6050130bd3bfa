"""Finds the browser for the browser tests: $REMEMO_TEST_BROWSER, or one that is installed."""

import os
import shutil

_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
)
MISSING = "No Chromium was found. Install it or Chrome, or set REMEMO_TEST_BROWSER to its path."
# Read now: the tests clear rememo's variables.
_CHOSEN = os.environ.get("REMEMO_TEST_BROWSER")


def find():
    return next(filter(None, map(shutil.which, [_CHOSEN] if _CHOSEN else _NAMES)), None)
