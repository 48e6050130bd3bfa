"""JSON with comments and trailing commas, changed in place so that the rest keeps its bytes."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'"(?:[^"\\\n]|\\.)*"'
_COMMENT = r"//[^\n]*|/\*[\s\S]*?\*/"
_decode = json.JSONDecoder().raw_decode


class _Member(NamedTuple):
    name: str  # empty in an array
    start: int
    value_start: int
    end: int


def is_blank(text: str) -> bool:
    return not _blanked(text, _COMMENT).strip()


def loads(text: str) -> Any:
    return json.loads(to_strict(text), parse_constant=_refuse_constant)


def update(text: str, wanted: Any) -> str:
    """The text, edited one difference at a time until it holds the wanted value."""
    while (current := loads(text)) != wanted:
        source = _Source(text)
        text = source.change_one(source.skip(0), current, wanted)
    return text


class _Source:
    """A text in three forms of one length: as given, without comments, and as strict JSON."""

    def __init__(self, text: str) -> None:
        self.text, self.bare, self.strict = text, _blanked(text, _COMMENT), to_strict(text)
        indented = re.search(r"^[ \t]+(?=\")", text, re.M)
        self.unit = indented[0] if indented else "  "

    def skip(self, position: int, separators: str = "") -> int:
        while self.strict[position] in " \t\r\n" + separators:
            position += 1
        return position

    def change_one(self, start: int, old: Any, new: Any) -> str:
        """The text with one difference less between the value at `start` and the new one."""
        if type(old) is not type(new) or not isinstance(old, dict | list):
            end = _decode(self.strict, start)[1]
            return self.text[:start] + json.dumps(new, ensure_ascii=False) + self.text[end:]
        members, close = self._members(start)
        if isinstance(old, dict):
            for name, member in {member.name: member for member in members}.items():
                if name not in new:
                    return self._remove_member(member, members, start, close)
                if old[name] != new[name]:
                    return self.change_one(member.value_start, old[name], new[name])
            name = next(name for name in new if name not in old)
            return self._add_member(f"{json.dumps(name)}: ", new[name], members, start, close)
        for position, member in enumerate(members):
            if old[position : position + 1] != new[position : position + 1]:
                if len(old) > len(new):
                    return self._remove_member(member, members, start, close)
                return self.change_one(member.value_start, old[position], new[position])
        return self._add_member("", new[len(old)], members, start, close)

    def _members(self, start: int) -> tuple[list[_Member], int]:
        members, position = [], self.skip(start + 1)
        while self.strict[position] not in "]}":
            name, value_start = "", position
            if self.strict[start] == "{":
                name, after_name = _decode(self.strict, position)
                value_start = self.skip(after_name, ":")
            end = _decode(self.strict, value_start)[1]
            members.append(_Member(name, position, value_start, end))
            position = self.skip(end, ",")
        return members, position

    def _add_member(
        self, label: str, value: Any, members: list[_Member], start: int, close: int
    ) -> str:
        text, end = self.text, len(self.text[:close].rstrip())
        last = members[-1].end if members else end
        trails = "," in self.bare[last:close]
        if members and "\n" not in text[start:close]:
            added = f" {label}{json.dumps(value, ensure_ascii=False)}"
        else:
            margin = self._margin(start)
            body = f"\n{label}{json.dumps(value, indent=self.unit, ensure_ascii=False)}"
            added = body.replace("\n", f"\n{margin}{self.unit}")
            added += "" if members or "\n" in text[end:close] else f"\n{margin}"
        before, after = ("", ",") if trails else ("," if members else "", "")
        return text[:last] + before + text[last:end] + added + after + text[end:]

    def _remove_member(
        self, member: _Member, members: list[_Member], start: int, close: int
    ) -> str:
        text, gone = self.text, slice(member.start, member.end)
        head, tail = text[: member.start], text[member.end :]
        if comma := re.match(r"\s*,", self.bare[member.end :]):
            tail = tail[: comma.end() - 1] + tail[comma.end() :]
        elif len(members) > 1:
            before = self.bare.rindex(",", 0, member.start)
            head = head[:before] + head[before + 1 :]
        # Comments inside the removed entry are the user's, so they are kept.
        comments = filter(None, re.findall(f"{_STRING}|({_COMMENT})", text[gone]))
        kept = "".join(f"{comment}\n{self._margin(member.start)}" for comment in comments)
        if len(members) == 1 and not (head[start + 1 :] + kept + text[member.end : close]).strip():
            return text[: start + 1] + text[close:]
        would_join_comment = "//" in head.rstrip().rpartition("\n")[2] and tail[0] not in "\r\n"
        keeps_gap = kept or (would_join_comment and "\n" in head[len(head.rstrip()) :])
        return (head + kept if keeps_gap else head.rstrip()) + tail

    def _margin(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]


def _refuse_constant(constant: str) -> None:
    raise ValueError(f"{constant} is not a JSON value")


def to_strict(text: str) -> str:
    """The text with spaces for its comments and trailing commas, so that positions stay."""
    return _blanked(_blanked(text, _COMMENT), r",(?=\s*[\]}])")


def _blanked(text: str, pattern: str) -> str:
    """Spaces in place of each match outside a string. Lines keep their numbers."""
    return re.sub(
        f"{_STRING}|({pattern})", lambda m: re.sub(r"[^\n]", " ", m[1]) if m[1] else m[0], text
    )
