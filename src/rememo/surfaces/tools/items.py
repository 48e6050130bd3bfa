"""Hits, sessions and commits as short items, which the tools and the commands both print."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from rememo.core.commit_message import trim
from rememo.core.format.exchange import AGENT, GAP, abridged, with_gaps
from rememo.core.period import local_day, local_time
from rememo.core.text import headline, one_line, some_of
from rememo.recall.excerpts import excerpt
from rememo.records import Commit, Hit, PastSession, SessionPart, Why

_OBJECTIVE_ROOM, _CONCLUSION_ROOM, _COMMIT_ROOM, _UNFINISHED_ROOM = 600, 600, 400, 100  # characters
_MOST_FILES, _MOST_MADE, _MOST_PARTS, _MOST_UNFINISHED = 6, 5, 6, 2


class Item(NamedTuple):
    """A key, one line of facts such as the date, and the text below them."""

    key: str
    facts: str
    text: str
    resume: str = ""  # for a person, who can reopen its session


def hit(found: Hit, query: str, room: int) -> Item:
    text = shortened(found.text, room, query)
    facts = [
        f"in project {found.project}" if found.project else "",
        local_time(found.date) if found.kind == "message" else local_day(found.date),
        found.name if found.kind == "note" else (found.author or found.name.replace("_", " ")),
        f"ref {found.ref}" if found.kind == "message" else "",
        "weak match" if found.weak else "",
        "excerpt" if found.excerpt or text != found.text else "",
    ]
    return Item(found.key, joined(*facts), "\n".join([text, *files(found.files)]), found.resume)


def session(past: PastSession) -> Item:
    """A session. One that was resumed, or matches only in part, is told part by part."""
    lines = [f"About: {headline(past.objective, _OBJECTIVE_ROOM)}"] if past.objective else []
    if [(part.started, part.ended) for part in past.parts] in ([], [(past.started, past.ended)]):
        lines += [*(line for part in past.parts for line in _asked(part, past)), *_results(past)]
    else:
        left_out = len(past.parts[:-_MOST_PARTS])
        lines += [f"({left_out} earlier parts left out)"] if left_out else []
        lines += [line for part in past.parts[-_MOST_PARTS:] for line in _part(part, past)]
    if past.unfinished:
        unfinished = [headline(line, _UNFINISHED_ROOM) for line in past.unfinished]
        lines.append(f"Unfinished: {some_of(unfinished, _MOST_UNFINISHED)}")
    facts = joined(_span(past.started, past.ended), ", ".join(past.branches))
    return Item(past.key, facts, "\n".join(lines), past.resume)


def commit(made: Commit) -> Item:
    message = trim(made.message)
    text = message if len(message) <= _COMMIT_ROOM else abridged(message, _COMMIT_ROOM, AGENT)
    facts = joined(local_day(made.date), made.author, "excerpt" * (text != message))
    return Item(made.key, facts, text)


def why(found: Why) -> dict[str, list[Item]]:
    """The notes, commits and sessions, by heading. A heading says how many were left out."""
    notes = [Item(n.key, joined(local_day(n.updated), n.name), n.summary) for n in found.notes]
    sections = {
        "Notes": notes,
        _heading("Commits", found.commits, found.omitted_commits): [*map(commit, found.commits)],
        _heading("Sessions", found.sessions, found.omitted_sessions): [
            *map(session, found.sessions)
        ],
    }
    return {heading: items for heading, items in sections.items() if items}


def files(paths: Sequence[str], most: int = _MOST_FILES) -> list[str]:
    return [f"Files: {some_of(paths, most)}"] if paths else []


def shortened(text: str, room: int, about: str) -> str:
    """The text if it fits the room, or else the passages that best match `about`."""
    return text if len(text) <= room else excerpt(text, room, about) or headline(text, room)


def joined(*facts: str) -> str:
    return " · ".join(filter(None, facts))


def _part(part: SessionPart, past: PastSession) -> list[str]:
    branch = part.branch if len(past.branches) > 1 else ""
    heading = joined(_span(part.started, part.ended), branch, part.ref and f"ref {part.ref}")
    return [heading, *(f"  {line}" for line in [*_asked(part, past), *_results(part)])]


def _asked(part: SessionPart, past: PastSession) -> list[str]:
    """A line for the part's request, without what the session's objective has said already."""
    objective = headline(past.objective, _OBJECTIVE_ROOM)
    excerpts = [text.strip() for text in one_line(part.request).split(GAP)]
    new = ["" if text in objective else text for text in excerpts]
    if not any(new):
        return []
    if excerpts[0] and not new[0]:
        return [f"Then asked: {with_gaps(new).removeprefix(f'{GAP} ')}"]
    return [f"Asked: {with_gaps(new)}"]


def _results(work: PastSession | SessionPart) -> list[str]:
    made, more = work.commits[:_MOST_MADE], len(work.commits[_MOST_MADE:])
    label = "Last said (no closing answer)" if work.mid_turn else "Concluded"
    return [
        *([f"{label}: {headline(work.conclusion, _CONCLUSION_ROOM)}"] if work.conclusion else []),
        *files(sorted(work.files, key=os.path.isabs)),  # The project's own come first.
        *(f"Made: {line}" for line in made),
        *([f"Made: {more} more"] if more else []),
    ]


def _span(started: str, ended: str) -> str:
    first, last = local_time(started), local_time(ended)
    last = last.removeprefix(first[:11])  # the date, if it is the same
    return first if first.endswith(last) else f"{first} to {last}"


def _heading(name: str, shown: Sequence[object], omitted: int) -> str:
    total = len(shown) + omitted
    return f"{name} (the {len(shown)} of {total} that shaped it most)" if omitted else name
