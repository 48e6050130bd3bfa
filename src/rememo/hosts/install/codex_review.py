"""Whether the user has reviewed our hooks in Codex. rememo asks, and never approves them."""

import json
import re
import shutil
import subprocess
import threading
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rememo.core.format.json_values import Json, objects_in, text_in
from rememo.hosts.codex import HOST
from rememo.hosts.install import settings_files as files
from rememo.hosts.install.base import Obstacle, SettingsChange, Setup

_REVIEW = "Start `codex`, and trust rememo's hooks when it asks you to review them, or in /hooks."
_SECONDS = 20


def advice(hooks: SettingsChange, setup: Setup, reviews: Json) -> list[str]:
    """`reviews` is the table `hooks.state` of Codex's settings."""
    if setup.remove:
        places = list(_places(hooks.path))
        ours = {event: place for event, place, is_ours in places if is_ours}
        moves = any(event in ours and place > ours[event] for event, place, _ in places)
        warning = "Codex will ask you to review the hooks that came after rememo's again."
        return [warning] if moves else []
    if hooks.before == hooks.after and _has_reviews(hooks.path, reviews):
        return []
    return [f"Codex skips new hooks, without a word, until you review them. {_REVIEW}"]


def obstacles(directory: Path, reviews: Json) -> list[Obstacle]:
    """Asks Codex whether it trusts our hooks. Without Codex, goes by whether they had a review."""
    if not (program := shutil.which("codex")):
        is_reviewed = all(_has_reviews(HOST.hooks_file(p), reviews) for p in (None, directory))
        return [] if is_reviewed else [Obstacle("The hooks have not been reviewed.", _REVIEW)]
    listings = _ask(program, "hooks/list", {"cwds": [str(directory)]})
    if listings is None:
        return [Obstacle("Codex did not say whether it trusts the hooks.", "Look in its /hooks.")]
    hooks = [hook for listing in objects_in(listings.get("data")) for hook in listing["hooks"]]
    ours = [hook for hook in hooks if files.is_our_hook(hook)]
    if not ours:
        fix = "Turn its `hooks` feature on, and trust this folder when Codex asks."
        return [Obstacle("Codex does not load the hooks here.", fix)]
    skipped = [
        hook
        for hook in ours
        if text_in(hook, "trustStatus") not in ("trusted", "managed") or not hook.get("enabled", 1)
    ]
    message = f"Codex skips {len(skipped)} of {len(ours)} hooks until you review them."
    return [Obstacle(message, _REVIEW)] if skipped else []


def _has_reviews(hooks_file: Path, reviews: Json) -> bool:
    return all(
        f"{hooks_file}:{event}:{group}:{position}" in reviews
        for event, (group, position), is_ours in _places(hooks_file)
        if is_ours
    )


def _places(hooks_file: Path) -> Iterator[tuple[str, tuple[int, int], bool]]:
    """Each hook's event and position, by which Codex files a review, and whether it is ours."""
    events = files.read_json(hooks_file).get("hooks")
    for event, groups in events.items() if isinstance(events, dict) else ():
        name = re.sub(r"(?<=.)(?=[A-Z])", "_", event).lower()
        for number, group in enumerate(objects_in(groups)):
            for position, hook in enumerate(objects_in(group.get("hooks"))):
                yield name, (number, position), files.is_our_hook(hook)


def _ask(program: str, method: str, params: Json) -> Json | None:
    """One request to `codex app-server`. None if it does not answer."""
    client = {"clientInfo": {"name": files.NAME, "version": "1"}}
    requests = [
        {"id": 0, "method": "initialize", "params": client},
        {"method": "initialized"},
        {"id": 1, "method": method, "params": params},
    ]
    pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
    with (
        suppress(OSError, ValueError),
        subprocess.Popen([program, "app-server"], stdin=pipe, stdout=pipe, stderr=nowhere) as codex,
    ):
        assert codex.stdin and codex.stdout
        deadline = threading.Timer(_SECONDS, codex.terminate)
        deadline.daemon = True
        deadline.start()
        codex.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
        codex.stdin.flush()
        for reply in map(json.loads, codex.stdout):
            if reply.get("id") == 1:
                result: Json | None = reply.get("result")
                return result
    return None
