"""What the user refused or chose when a file was worked on before."""

from itertools import takewhile

from rememo.core.entries import ANSWERING, Entry
from rememo.core.language.compare import is_negated
from rememo.core.language.vocabulary import content_words, prior
from rememo.core.text import QUESTION_MARKS, one_line, sentences
from rememo.recall import labels
from rememo.recall.screen import Screen
from rememo.recall.tool.reminder import Reminder, remark_token
from rememo.store.index.messages import doc_of
from rememo.store.state import messages
from rememo.store.state.messages import Located
from rememo.store.workspace import Workspace

_LONGEST_LINE = 240  # characters that are quoted
_FEWEST_WORDS = 3  # uncommon ones; "wait, let's discuss" tells a later session nothing
_MOST_FILES = 2  # that were edited after a choice; with more, it was not about any one of them
_MOST_EDITORS = 3  # sessions since, its own included; after more, the code has been reworked
_ENTRIES_READ = 60  # after a choice


def find_remark(
    workspace: Workspace, screen: Screen, path: str, found: list[Located]
) -> Reminder | None:
    """One line, from the latest of the reactions `found` that says something about the file."""
    for reaction in found:
        doc = doc_of(reaction, reaction.entry)
        if (line := _describe(workspace, screen, reaction, path)) and screen.admits(doc):
            label = f"{labels.of_history(workspace, doc)} · for {path}"
            return Reminder(doc.key, label, one_line(line), remark_token(path), doc.ref)
    return None


def _describe(workspace: Workspace, screen: Screen, reaction: Located, path: str) -> str:
    """Empty if the user asked, pasted or said little, meant another file, or did so long ago."""
    entry, state = reaction.entry, workspace.state
    if len(entry.text) > _LONGEST_LINE or any(mark in entry.text for mark in QUESTION_MARKS):
        return ""
    sequel = messages.sequel(state, reaction, _ENTRIES_READ)
    edited = {e.text for e in takewhile(_is_same_turn, sequel) if e.kind == "edit"}
    # A refusal that left the file as it was holds only until the file is edited after all.
    most_editors = _MOST_EDITORS if path in edited else 0
    if messages.count_editors(state, workspace.project.id, path, reaction) > most_editors:
        return ""
    lead = _lead(workspace, screen, reaction)
    if entry.detail == ANSWERING:
        is_about_it = lead and path in edited and len(edited) <= _MOST_FILES
        return f'Asked "{lead}", the user chose: {entry.text}' if is_about_it else ""
    # A refusal has only the file's name, which another folder may have too.
    namesakes = {other for other in edited if other.split("/")[-1] == path.split("/")[-1]}
    uncommon = sum(prior(word) == 1 for word in content_words(entry.text))
    says_enough = uncommon >= (1 if is_negated(entry.text) else _FEWEST_WORDS)
    is_about_it = says_enough and (path in namesakes or not namesakes)
    intent = f' (The agent had said: "{lead}")' if lead else ""
    return f"The user refused an edit of it: {entry.text}{intent}" if is_about_it else ""


def _lead(workspace: Workspace, screen: Screen, reaction: Located) -> str:
    """The agent's last sentence before the reaction, which says what "this" or "yes" meant."""
    said = messages.entry_before(workspace.state, reaction.entry.seq)
    if not (said and said.kind == "assistant" and screen.admits(doc_of(reaction, said))):
        return ""
    return next((last for last in sentences(said.text)[-1:] if len(last) <= _LONGEST_LINE), "")


def _is_same_turn(entry: Entry) -> bool:
    return entry.kind != "user" or bool(entry.detail)
