"""A rule is pinned text that the user wrote or accepted. One of type `rule` may name its moment."""

from typing import NamedTuple

from rememo.core.format.note import Note

TYPE, FOLDER = "rule", "rules"
FINISH, TOOL = "finish", "tool:"  # the values of `on` that are no shell commands
HEADING = "## The user's standing instructions"  # over rules, wherever an agent is given them


class Trigger(NamedTuple):
    """When a rule arrives, besides in the brief. The names are those of the note's fields."""

    on: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()
    strict: bool = False

    @classmethod
    def of(cls, note: Note | None) -> "Trigger":
        if not note or note.type != TYPE:
            return cls()
        on, paths, unless = (tuple(note.items(name)) for name in ("on", "paths", "unless"))
        return cls(on, paths, unless, note.flag("strict"))

    @property
    def is_for_files_only(self) -> bool:
        """Whether the rule comes with its files, and so needs no room in the brief."""
        return bool(self.paths) and not self.on

    def set_on(self, note: Note) -> Note:
        """The note as a rule with this trigger."""
        lists = {"on": list(self.on), "paths": list(self.paths), "unless": list(self.unless)}
        return note.with_fields(
            {"type": TYPE, "pinned": True, **lists, "strict": self.strict or ""}
        )

    def in_words(self) -> str:
        files = " or ".join(f"`{glob}`" for glob in self.paths)
        if not self.on:
            return f"with the first file that matches {files}" if files else "in every session"
        words = [" or ".join(map(_moment_in_words, self.on))]
        if files:
            words.append(f"if {files} was edited")
        if self.unless:
            words.append(f"unless `{'` or `'.join(self.unless)}` was used")
        return ", ".join([*words, "each time"] if self.strict else words)


class Rule(NamedTuple):
    key: str
    text: str
    trigger: Trigger


def _moment_in_words(moment: str) -> str:
    if moment == FINISH:
        return "at the end of a turn that edited files"
    is_tool = moment.startswith(TOOL)
    return f"before the tool {moment.removeprefix(TOOL)}" if is_tool else f"before `{moment}`"
