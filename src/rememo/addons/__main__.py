"""The child process of `registry`: loads one add-on, and answers one question on stdout."""

import inspect
import json
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rememo.addons.loader import describe, load
from rememo.addons.reserved import RESERVED
from rememo.addons.sources import Source

_NAME = r"[a-z][a-z0-9_-]{0,47}"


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
            notices.append(f"{hook}() failed: {describe(error)}.")
            continue
        for name, value in offered.items():
            if problem := _problem_with(hook, name, value):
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


def _problem_with(hook: str, name: object, value: Any) -> str:
    """Why something that an add-on gives cannot be used; empty if it can."""
    if not isinstance(name, str) or not re.fullmatch(_NAME, name):
        return f"its name must match {_NAME}"
    if hook == "secret_patterns":
        return _pattern_problem(value)
    if hook == "commands":
        import click

        return "" if isinstance(value, click.Command) else "it is not a click command"
    if not callable(value) or inspect.iscoroutinefunction(value):
        return "it is not a plain function"
    return _tool_problem(value) if hook == "tools" else ""


def _pattern_problem(pattern: object) -> str:
    if not isinstance(pattern, str):
        return "it is not a string"
    try:
        is_empty = any(not match[0] for match in re.finditer(pattern, "Any text, 1.\n"))
    except re.error as error:
        return f"it is not a regular expression ({error})"
    return "it matches empty text" if is_empty else ""


def _tool_problem(function: Any) -> str:
    try:
        parameters = list(inspect.signature(function, eval_str=True).parameters.values())
    except (NameError, ValueError) as error:
        return f"its signature cannot be read ({error})"
    if not parameters:
        return "its first argument must take the Memory"
    for parameter in parameters[1:]:
        by_name = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        if not by_name or parameter.annotation not in (str, int, float, bool):
            return f"its argument {parameter.name} must be annotated str, int, float or bool"
    return "" if function.__doc__ else "it has no docstring for the model to read"


def main() -> None:
    source, question, arguments = json.loads(sys.argv[1])
    with open(os.dup(1), "w", encoding="utf-8") as answers:
        os.dup2(2, 1)  # What the add-on prints goes to stderr, so stdout has only the answer.
        try:
            answer = (brief if question == "brief" else offers)(Source(*source), *arguments)
        except BaseException as error:
            answer = {"problem": describe(error)}
        json.dump(answer, answers)
    os._exit(0)  # A normal exit would wait for threads that the add-on started.


if __name__ == "__main__":
    main()
