"""How results are put to a model: stored text inside the frame, and what was left out after it."""

from collections.abc import Mapping, Sequence

from rememo.core import frame
from rememo.core.format import blocks
from rememo.core.period import local_day, local_time
from rememo.errors import BadInput
from rememo.records import Hits, Message, RuleAdded, Saved, SessionList, Shown, SlotList, Why
from rememo.surfaces.tools import items
from rememo.surfaces.tools.items import Item, joined

_HIT_ROOM, _NEIGHBOUR_ROOM, _REPLACED_ROOM = 700, 1500, 400  # characters
_REPLY_ROOM = 16_000  # characters; hosts cut a longer result where they please
_MOST_FILES = 100  # of one commit
_MOST_WEAK = 3  # hits, when all are weak
_FOR_A_PERIOD = "To see what was done in a period, give an empty query and since."


def hits(found: Hits, query: str) -> str:
    is_poor = bool(found.hits) and all(hit.weak for hit in found.hits)
    shown = found.hits[:_MOST_WEAK] if is_poor else found.hits
    listed = {"": [items.hit(hit, query, _HIT_ROOM) for hit in shown]}
    lines = _listing(listed, f"No matches. Try other words. {_FOR_A_PERIOD}")
    if is_poor:
        lines.append(f"Nothing matches well, so only the nearest are given. {_FOR_A_PERIOD}")
    return "\n".join([*lines, *map(frame.quoted, found.warnings)])


def period(sessions: SessionList, commits: Hits, most_commits: int) -> str:
    """A period's sessions and commits. `commits` holds one too many if there are more."""
    subjects = [
        Item(c.key, joined(local_day(c.date), c.author), c.text.partition("\n")[0])
        for c in commits.hits[:most_commits]
    ]
    listed = {"Sessions": [*map(items.session, sessions.sessions)], "Commits": subjects}
    lines = _listing(listed, "No sessions or commits are known from then.")
    if sessions.omitted:
        lines.append(f"{sessions.omitted} earlier sessions match too. Raise limit, or give until.")
    if len(commits.hits) > most_commits:
        lines.append("There are more commits. List them with kind=commit and a higher limit.")
    return "\n".join([*lines, *map(frame.quoted, commits.warnings)])


def why(found: Why) -> str:
    lines = _listing(items.why(found), "No note, commit or session is known for that file.")
    return "\n".join([*lines, *map(frame.quoted, found.warnings)])


def shown(found: Shown, offset: int, around: str) -> str:
    """A note, a commit or a conversation, from `offset` on."""
    body = blocks.without_markers(found.body)
    if found.messages:
        body = "\n".join(_message(message, around) for message in found.messages)
    body = "\n\n".join([body, *items.files(found.files, _MOST_FILES)])
    if not 0 <= offset <= len(body):
        raise BadInput(f"The offset must be from 0 to {len(body)}, not {offset}.")
    rest = body[offset:]
    end = len(rest)
    if end > _REPLY_ROOM:
        end = rest.rfind("\n", 1, _REPLY_ROOM) + 1 or _REPLY_ROOM
    # Lines keep their own indentation here, so that `edit` can quote them.
    lines = [frame.wrap([frame.WARNING, _heading(found), frame.defuse(rest[:end])])]
    if end < len(rest):
        lines.append(f"Excerpt. Continue with offset={offset + end}.")
    if found.earlier or found.later:
        lines.append(f"{found.earlier} messages come before these, and {found.later} after.")
    return "\n".join([*lines, *map(frame.quoted, found.warnings)])


def slots(listing: SlotList) -> str:
    lines = []
    for slot in listing.slots:
        facts = joined(slot.key, "pinned" * slot.pinned, "read-only" * slot.read_only)
        lines.append(frame.item(facts, f"{slot.size}/{slot.limit} characters. {slot.description}"))
    return frame.wrap([frame.WARNING, *lines])


def saved(result: Saved, similar: Sequence[Shown] = ()) -> str:
    """The reply to a write. `similar` are the notes that it may replace, likeliest first."""
    verb = "Already known as" if result.repeat else "Saved"
    lines = [f"{verb} {result.key} (version {result.version})."]
    if result.redacted:
        lines.append(f"Redacted before saving: {', '.join(result.redacted)}.")
    lines = [*map(frame.quoted, [*lines, *result.warnings])]
    if similar:
        call = f'edit(key="{result.key}", supersedes="{similar[0].key}")'
        lines += [
            "It may replace one of these:",
            frame.wrap([frame.WARNING, *map(_replaced, similar)]),
            frame.quoted(
                f"Retire any that it makes outdated: {call}, with commas between several."
            ),
        ]
    return "\n".join(lines)


def rule_added(added: RuleAdded) -> str:
    if added.proposal:
        return "Proposed. It counts once the user accepts it in `rememo review`; keep to it now."
    return frame.quoted(f"{'Already a rule:' if added.repeat else 'Saved'} {added.key}.")


def _listing(sections: Mapping[str, list[Item]], if_empty: str) -> list[str]:
    """As many whole items as fit, in a frame, and then a line on any that were left out."""
    lines, room, left_out = [], _REPLY_ROOM, 0
    for heading, listed in sections.items():
        framed = [frame.item(joined(item.key, item.facts), item.text) for item in listed]
        fitting = [text for text in framed if (room := room - len(text)) >= 0]
        lines += [f"## {heading}", *fitting] if heading and fitting else fitting
        left_out += len(framed) - len(fitting)
    if not lines:
        return [if_empty]
    rest = [f"Left out for room: {left_out} more. Narrow the query."] if left_out else []
    return [frame.wrap([frame.WARNING, *lines]), *rest]


def _heading(found: Shown) -> str:
    version = f"version {found.version}" if found.path else ""
    facts = [found.key, version, local_day(found.updated), found.origin or found.author]
    facts += [found.status, f"expires {found.expires}" if found.expires else ""]
    return frame.item(joined(*facts), "\n".join([found.name, *(f"When: {w}" for w in found.when)]))


def _message(message: Message, around: str) -> str:
    """One message. Beside a hit, a long one is cut so that the hit stays in the reply."""
    is_hit = bool(around) and message.ref.startswith(around)
    text = message.text
    if around and not is_hit:
        text = items.shortened(text, _NEIGHBOUR_ROOM, text[:200])
    facts = [local_time(message.time), message.name, message.role.replace("_", " ")]
    facts += [f"ref {message.ref}" if around else "", "excerpt" if text != message.text else ""]
    return frame.item(joined(*facts), text)


def _replaced(note: Shown) -> str:
    body = blocks.without_markers(note.body)
    text = items.shortened(body, _REPLACED_ROOM, note.name)
    facts = joined(note.key, local_day(note.updated), note.name, "excerpt" * (text != body))
    return frame.item(facts, text)
