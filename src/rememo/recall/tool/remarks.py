"""What the user refused or chose when a file was worked on before."""

from itertools import takewhile

from rememo.core.entries import ANSWERING, Entry
from rememo.core.language.compare import is_negated
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.text import QUESTION_MARKS, one_line, sentences
from rememo.recall import labels
from rememo.recall.screen import Screen
from rememo.recall.tool.reminder import Reminder, remark_token
from rememo.store.index.documents import Doc
from rememo.store.index.messages import key_of
from rememo.store.state import messages
from rememo.store.state.messages import Located
from rememo.store.workspace import Workspace

_LONGEST_LINE = 240  # characters of the user's
_FEWEST_WORDS = 3  # uncommon ones; "wait, let's discuss" tells a later session nothing
_MOST_FILES = 2  # that were edited after a choice; with more, it was not about any one of them
_MOST_EDITORS = 2  # later sessions; after more, the code that was meant has been reworked
_ENTRIES_READ = 60  # after a choice


def find_remark(
    workspace: Workspace, screen: Screen, path: str, found: list[Located]
) -> Reminder | None:
    """One line, from the latest of the reactions `found` that says something about the file."""
    for reaction in found:
        entry, key = reaction.entry, key_of(reaction.host, reaction.session)
        doc = Doc("message", key, entry.id, entry.time, entry.text, role="user", seq=entry.seq)
        if (line := _describe(workspace, reaction, path)) and screen.admits(doc):
            label = f"{labels.of_history(workspace, doc)} · for {path}"
            return Reminder(key, label, one_line(line), remark_token(path), entry.id)
    return None


def _describe(workspace: Workspace, reaction: Located, path: str) -> str:
    """Empty if the user asked, pasted or said little, meant another file, or did so long ago."""
    entry, state = reaction.entry, workspace.state
    if len(entry.text) > _LONGEST_LINE or any(mark in entry.text for mark in QUESTION_MARKS):
        return ""
    if messages.count_editors(state, workspace.project.id, path, reaction) > _MOST_EDITORS:
        return ""
    sequel = messages.sequel(state, reaction, _ENTRIES_READ)
    edited = {e.text for e in takewhile(_is_same_turn, sequel) if e.kind == "edit"}
    if entry.detail == ANSWERING:
        asked = sentences(messages.text_before(state, entry.seq))[-1:]
        is_about_it = asked and path in edited and len(edited) <= _MOST_FILES
        return f'Asked "{asked[0]}", the user chose: {entry.text}' if is_about_it else ""
    # A refusal has only the file's name, which another folder may have too.
    namesakes = {other for other in edited if other.split("/")[-1] == path.split("/")[-1]}
    uncommon = sum(prior(word) == 1 for word in content_words(entry.text))
    says_enough = uncommon >= (1 if is_negated(entry.text) else _FEWEST_WORDS)
    is_about_it = says_enough and (path in namesakes or not namesakes)
    return f"The user refused an edit of it: {entry.text}" if is_about_it else ""


def _is_same_turn(entry: Entry) -> bool:
    return entry.kind != "user" or bool(entry.detail)
