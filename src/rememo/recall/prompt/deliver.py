"""What a prompt should be reminded of, if anything.

Every prompt waits for this, and most get nothing. What only sending needs is imported late.
"""

from collections.abc import Callable

from rememo.core import frame
from rememo.hosts.transcripts.speech import typed
from rememo.recall.packer import EXCERPT, Packed, Verdict
from rememo.recall.prompt import candidates, relevance
from rememo.recall.prompt.rank import Ranking
from rememo.recall.prompt.relevance import Match
from rememo.recall.screen import Screen
from rememo.recall.tool.errors import known_error
from rememo.store import meaning, refresh
from rememo.store.index.documents import Doc
from rememo.store.index.query import Query
from rememo.store.state import sessions
from rememo.store.state.sessions import Session
from rememo.store.workspace import Workspace

_TRIES = 3  # until the relevant notes agree with their files, which may have been edited in place
_LEAST_ROOM = 800  # bytes; a letter that would get fewer waits for the next prompt


def on_prompt(workspace: Workspace, session: Session, prompt: str, handoff: str) -> Packed:
    """What the prompt hook sends: the session's mail, and what the prompt recalls."""
    packed = Packed()
    if workspace.settings.flag("recall.enabled"):
        refresh.briefly(workspace, every_file=False)
        packed = recall(workspace, prompt, screen=Screen(workspace, session, handoff))
    return with_letters(workspace, session, packed)


def recall(
    workspace: Workspace, prompt: str, *, budget: int | None = None, screen: Screen | None = None
) -> Packed:
    """Nothing for a prompt that a machine wrote, or that has only words like "yes, do that"."""
    prompt = typed(prompt)
    meaning.anticipate(workspace, prompt)
    screen = screen or Screen(workspace)
    for _ in range(_TRIES):
        query = Query(workspace.index, prompt)
        ranking = Ranking(workspace, query, screen)
        best = ranking.ranked(matches(workspace, query, screen.admits))
        if not refresh.recheck(workspace, ranking.relevant_notes):
            break
    if query.weights and meaning.is_behind(workspace):
        meaning.request_vectors(workspace)
    fixes = [
        fix for fix in known_error(workspace, prompt, screen) if not screen.was_sent([fix.token])
    ]
    packed = Packed()
    if best or fixes:
        from rememo.recall.prompt.items import pack

        budget = workspace.settings.number("recall.budget") if budget is None else budget
        packed = pack(workspace, query, screen, fixes, best, budget)
    rejected = [verdict for verdict in ranking.rejected if verdict.key not in packed.keys]
    barred = [Verdict(doc.key, 0, False, why, doc.ref) for doc, why in screen.barred.items()]
    return packed._replace(verdicts=(*packed.verdicts, *barred, *rejected))


def matches(workspace: Workspace, query: Query, admits: Callable[[Doc], bool]) -> list[Match]:
    """The prompt's candidates, each with its signals."""
    if not query.weights:
        return []
    found = candidates.gather(workspace, query, admits)
    cosines = meaning.cosines(workspace, query.text, [doc.id for c in found for doc in c.docs])
    return relevance.matches(query, found, cosines)


def with_letters(workspace: Workspace, session: Session, packed: Packed) -> Packed:
    room = frame.HOST_BYTE_CAP - len(f"{frame.wrap([frame.WARNING])}\n{packed.text}".encode())
    letters: list[tuple[str, str]] = []
    while len(letters) < room // _LEAST_ROOM and (
        letter := sessions.take_mail(workspace.state, session.id)
    ):
        letters.append(letter)
    if not letters:
        return packed
    items = [_item(*letter, room // len(letters) - 1) for letter in letters]
    return packed._replace(text=f"{frame.wrap([frame.WARNING, *items])}\n{packed.text}".strip())


def _item(label: str, text: str, most_bytes: int) -> str:
    from rememo.recall.excerpts import excerpt  # Most prompts have no mail.

    item, room = frame.item(label, text), most_bytes
    while len(item.encode()) > most_bytes and room:
        room = room * 3 // 4
        item = frame.item(label + EXCERPT, excerpt(text, room, ""))
    return item
