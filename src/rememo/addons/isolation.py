"""Asks add-ons questions in processes of their own, where a hang or a crash harms nothing."""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any

from rememo.addons.sources import Source
from rememo.core.home import Home

_INSIDE = "REMEMO_INSIDE_ADDON"


def is_inside() -> bool:
    """Whether this is an add-on's own process, where `Memory` must not ask the add-ons again."""
    return _INSIDE in os.environ


def ask(
    home: Home, sources: Sequence[Source], seconds: float, question: str, *arguments: str
) -> list[dict[str, Any]]:
    """Ask each add-on in a child process. A failure has `problem`, and `waited` if it was slow."""
    if not sources:
        return []
    import subprocess
    from concurrent.futures import ThreadPoolExecutor

    def answer(source: Source) -> dict[str, Any]:
        request = json.dumps([source, question, arguments])
        try:
            done = subprocess.run(
                [sys.executable, "-P", "-m", "rememo.addons", request],
                env={**os.environ, "REMEMO_HOME": str(home.path), _INSIDE: "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                timeout=seconds,
            )
            return dict(json.loads(done.stdout))
        except subprocess.TimeoutExpired:
            return {"problem": f"it did not answer within {seconds:g} s", "waited": seconds}
        except ValueError:
            return {"problem": f"it ended its process, with status {done.returncode}"}

    with ThreadPoolExecutor(len(sources)) as pool:
        return list(pool.map(answer, sources))
