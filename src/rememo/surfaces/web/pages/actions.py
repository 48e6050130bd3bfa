"""The buttons that pin, retire, forget and restore, and the page that stops an item's recall.

"What agents saw" passes on its `agent` and `session`, so that a button leads back there. For a note
of another project it also passes `reader`, the id of the project whose session was given the note.
"""

from starlette.responses import Response

from rememo.core.format.keys import Key
from rememo.records import Forgotten, Saved
from rememo.store.pins import pins
from rememo.store.workspace import Workspace
from rememo.surfaces.web import items
from rememo.surfaces.web.pages.notes import brought_back, load_surroundings
from rememo.surfaces.web.pages.recall import listed_sources
from rememo.surfaces.web.site import Visit


def stop(visit: Visit) -> Response:
    """The ways to keep a note, a conversation, a commit or an add-on's text from agents."""
    if visit["addon"]:
        return visit.render("stop_addon")
    shown = visit.memory.show(visit["key"])
    sources = _reader(visit).look_up(listed_sources) if visit["reader"] else {}
    return visit.render(
        "stop",
        shown=shown,
        item=visit.look_up(items.describe, shown.key, visit["ref"]),
        around=visit.look_up(load_surroundings, shown),
        brings_back=brought_back(visit, shown),
        is_managed=bool(Key.parse(shown.key.rstrip("/")).reserved_folder),
        is_listed_source=visit.projects.current in sources.values(),
    )


def pin(visit: Visit) -> Response:
    pinned = bool(visit["pinned"])
    saved = visit.memory.pin(visit["key"], pinned=pinned, if_version=visit["version"])
    text = "Pinned." if pinned else "Unpinned."
    if pinned and visit.settings["brief.enabled"] and saved.key in visit.look_up(_keys_in_brief):
        text = "Pinned: new sessions start with it."
    return _done(visit, text, saved, "note", saved.key)


def retire(visit: Visit) -> Response:
    saved = visit.memory.write(visit["key"], status="retired", if_version=visit["version"])
    return _done(visit, f"Retired {saved.key}.", saved, "note", saved.key)


def forget(visit: Visit) -> Response:
    if not visit["version"] and Key.parse(visit["key"]).is_history:
        if visit["ref"]:
            visit.memory.forget(f"{visit['key']}#{visit['ref']}")
            return _done(visit, "That message is no longer recalled.", None, "note", visit["key"])
        gone = visit.memory.forget(visit["key"])
        return _done(visit, f"Forgotten: {gone.key}.", gone, "timeline")
    gone = visit.memory.forget(
        visit["key"], if_version=visit["version"], keep_retired=bool(visit["keep_retired"])
    )
    if not visit.settings["history.versions"]:
        return _done(visit, f"Forgotten: {gone.key}. No history is kept.", gone, "notes")
    return _done(visit, "Forgotten. Its history can restore it.", gone, "history", gone.key)


def restore(visit: Visit) -> Response:
    saved = visit.memory.restore(
        visit["key"], visit["version"], if_version=visit["if_version"] or None
    )
    text = "Restored." if saved.changed else "It already was so."
    return _done(visit, text, saved, "note", saved.key)


def switch_off(visit: Visit) -> Response:
    addon = visit.memory.addons_disable(visit["addon"])
    return _done(visit, f"The add-on {addon.name} is off.", None, "seen")


def stop_reading(visit: Visit) -> Response:
    """Take this visit's project out of the reader's `project.sources`."""
    reader, (current, names) = _reader(visit), visit.projects
    kept = [name for name, project in reader.look_up(listed_sources).items() if project != current]
    reader.memory.config_set("project.sources", kept)
    return _done(visit, f"This project no longer reads {names[current]}.", None, "seen")


def _keys_in_brief(workspace: Workspace) -> set[str]:
    return {pin.key for pin in pins(workspace)}


def _reader(visit: Visit) -> Visit:
    return Visit(visit.site, {"project": visit["reader"] or visit["project"]})


def _done(
    visit: Visit, text: str, result: Saved | Forgotten | None, page: str, key: str = ""
) -> Response:
    """Go back to the session under which the item was listed, if it was, and else to `page`."""
    if visit["session"]:
        session = {"agent": visit["agent"], "session": visit["session"]}
        return _reader(visit).done(text, result, "seen", **session)
    return visit.done(text, result, page, key=key)
