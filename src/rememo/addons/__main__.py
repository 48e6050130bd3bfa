"""The child process of `isolation.ask`: loads one add-on, and answers one question on stdout."""

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rememo.addons.loader import described, load
from rememo.addons.reserved import RESERVED
from rememo.addons.sources import Source
from rememo.addons.validate import problem_with


def offers(source: Source) -> dict[str, Any]:
    """What the add-on gives, as the fields of `Surveyed`."""
    manager = load(source)
    gives: dict[str, dict[str, str]] = {hook: {} for hook in RESERVED}
    notices = []
    for hook in RESERVED:
        try:
            (offered,) = getattr(manager.hook, hook)() or [{}]
            if not isinstance(offered, Mapping):
                raise TypeError(f"it returned a {type(offered).__name__}, not a dict by name")
        except BaseException as error:
            notices.append(f"{hook}() failed: {described(error)}.")
            continue
        for name, value in offered.items():
            if problem := problem_with(hook, name, value):
                notices.append(f"{name!r} in {hook}() was dropped: {problem}.")
            else:
                gives[hook][name] = value if hook == "secret_patterns" else ""
    (plugin,) = manager.get_plugins()
    return {
        "gives": gives,
        "has_brief": bool(manager.hook.brief.get_hookimpls()),
        "notices": notices,
        "file": getattr(plugin, "__file__", None) or "",
    }


def brief(source: Source, directory: str, agent: str) -> dict[str, Any]:
    text = load(source).hook.brief(directory=Path(directory), agent=agent) or ""
    if not isinstance(text, str):
        raise TypeError(f"brief() returned a {type(text).__name__}, not text")
    return {"text": text}


def main() -> None:
    source, question, arguments = json.loads(sys.argv[1])
    with open(os.dup(1), "w", encoding="utf-8") as answers:
        os.dup2(2, 1)  # What the add-on prints goes to stderr, so stdout has only the answer.
        try:
            answer = (brief if question == "brief" else offers)(Source(*source), *arguments)
        except BaseException as error:
            answer = {"problem": described(error)}
        json.dump(answer, answers)
    os._exit(0)  # A normal exit would wait for threads that the add-on started.


if __name__ == "__main__":
    main()
