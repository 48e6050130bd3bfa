"""Which earlier work a prompt takes up, if any."""

import re
from pathlib import PurePath

from rememo.core.format.checkpoint import ANSWERED
from rememo.core.language.mentions import code_names
from rememo.recall.brief.subject import has_subject
from rememo.recall.brief.work import Checkpoints, SavedWork, Work
from rememo.store.index import catalog
from rememo.store.index.query import Query
from rememo.store.workspace import Workspace

_MENU_COMMAND = r"^[/$][\w:-]+(?:\s|$)"
_CANDIDATES = 12  # passages of checkpoints
# A prompt is on a session's subject if they share a rare word or this much weight, and that
# is over this share of the prompt.
_LEAST_WEIGHT, _LEAST_SHARE = 1.3, 0.42


def taken_up(
    workspace: Workspace, checkpoints: Checkpoints, prompt: str, *, is_first: bool = True
) -> Work:
    """The work on this feature branch, or on the prompt's subject; or else perhaps the latest.

    That is for a first prompt that names one of its files, or has no subject. A later "yes" only
    answers the agent.
    """
    branch = workspace.head().branch
    if checkpoints.is_feature_branch(branch) and any(s.branch == branch for s in checkpoints.here):
        return checkpoints.latest_here()
    said = re.sub(_MENU_COMMAND, "", prompt)
    if saved := _on_the_subject(workspace, checkpoints, said):
        later = (work for work in checkpoints.recent_work() if saved in work)
        return next(later, None) or checkpoints.up_to(saved)
    latest = checkpoints.latest_here() if is_first else []
    edited = {PurePath(path).name for saved in latest[:1] for path in saved.content.files}
    names_its_file = any(PurePath(name).name in edited for name in code_names(said))
    return latest if names_its_file or not has_subject(said) else []


def _on_the_subject(
    workspace: Workspace, checkpoints: Checkpoints, prompt: str
) -> SavedWork | None:
    query = Query(workspace.index, prompt)
    passages = catalog.hidden_docs(workspace.index, catalog.SHOWN_BY_DEFAULT)
    keys = {doc.key for doc, _ in query.ranked(_CANDIDATES, only=passages)}
    ours = workspace.head().branch
    candidates = [
        saved
        for key, saved in checkpoints.by_key.items()
        if key in keys
        # Two feature branches are two pieces of work, however alike their chores.
        and not all(map(checkpoints.is_feature_branch, (ours, saved.branch)))
    ]
    best, most = None, _LEAST_SHARE * query.mass()
    for saved, shared in zip(candidates, query.matches([*map(_subject, candidates)]), strict=True):
        weight = query.mass(shared)
        if weight > most and (weight >= _LEAST_WEIGHT or query.rare(shared)):
            best, most = saved, weight
    return best


def _subject(saved: SavedWork) -> str:
    """What the session was asked and what it delivered, without all that was said on the way."""
    content = saved.content
    aims = (aim for aim in content.aims if not aim.startswith(ANSWERED))
    return "\n".join([*aims, *content.made, *content.unfinished, content.focus, saved.branch])
