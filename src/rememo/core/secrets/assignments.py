"""Secrets that stand after a name: in settings, code, JSON, XML, flags, URLs and tables."""

import re
from collections.abc import Iterator

from rememo.core.secrets import names
from rememo.core.secrets.scan import Found, Scan
from rememo.core.secrets.values import JUDGED, Grade, grade, is_expression, is_identifier

_NAME_REACH = 60  # characters on either side of a stem
_IN_A_NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
_AFTER_NAME = rf"""(?x)
    (?P<closer>(?:\\*["'`]|[*\]]){{0,3}}+) (?:\ [\[(][^\n\])]{{1,20}}[\])])?
    (?: (?P<pair>,?\s{{1,40}}+"?[vV]alue"?\ ?[:=]\ ?|</(?:key|name)>\s{{0,40}}+<\w+>)
      | (?P<typed>:\ ?[&\w\[\]|. ]{{1,30}}?\ =\ |\ string\ =\ )
      | (?P<below>:(?:\ [|>]-?)?\ ?\n(?:\n?```\w*\n)?\s{{0,40}}+)
      | (?P<sign>[ \t]{{0,40}}+(?::=|=>|\?=|===?|:-|[:=：＝](?![:=]))(?:\*\*)?[ \t]{{0,40}}+)
      | (?P<tag>>) | (?P<cell>\ {{1,40}}+\|\ {{1,40}}+) | (?P<argument>,\ ?|\()
      | (?P<space>[ \t]{{1,40}}+) )
    (?: (?:[rbu]|[\w\[\].]{{0,20}}(?:Str|byte|from|Secret)\()?
        (?P<quote>\\{{0,3}}["'`])(?P<quoted>[^\n]{{0,{JUDGED}}}?)(?P=quote)
      | (?P<groups>[a-z]{{4}}(?:\ [a-z]{{4}}){{3}}\b
                 |[a-z]{{3,12}}(?:\ [a-z]{{3,12}}){{3,23}}(?=\n|$))
      | (?:\\?["'`“]|\*\*)?(?P<bare>[!#-&(-_a-~\u00c0-\u04ff]{{1,{JUDGED}}}+) )"""
# What ends a value that has no quotes: the next setting, a closing tag, or an escaped line end.
_NEXT = r";[A-Za-z ]+(?:=|$)|&(?:amp;)?[a-z_]\w+=|,\w+[=:]|</|\\[nr](?![a-z])"
_CODE_NAME = r"[A-Za-z\d]+(?:Key|Token|Secret|Password)|[a-z]+(?:_[a-z]+)+\d|[a-z]{1,4}\d"


def find(scan: Scan) -> Iterator[Found]:
    return scan.near(names.STEMS, _after_name)


def _after_name(scan: Scan, stem: int, stem_end: int) -> list[Found]:
    text = scan.text
    start = stem - _name_length(text[max(stem - _NAME_REACH, 0) : stem][::-1])
    end = stem_end + _name_length(text[stem_end : stem_end + _NAME_REACH])
    name = text[start:end]
    if name.endswith(".") or text.endswith("::", 0, start):  # a sentence's end; a cited symbol
        return []
    demand = names.demand(name, scan.word_before(start))
    if not demand or not (match := re.compile(_AFTER_NAME).match(text, end)):
        return []
    assignment = _Assignment(scan, name, scan.line_before(start), demand, match)
    return [(assignment.start, assignment.end(), demand.kind)] if assignment.is_secret() else []


def _name_length(text: str) -> int:
    return len(text) - len(text.lstrip(_IN_A_NAME))


class _Assignment:
    def __init__(
        self, scan: Scan, name: str, before: str, demand: names.Demand, match: re.Match[str]
    ) -> None:
        self._scan, self._name, self._before, self._match = scan, name, before, match
        self._demand = demand
        self._form = form = match.lastgroup or "bare"
        self.start, value = match.start(form), match[form]
        self._is_cut_short = form == "bare" and len(value) == JUDGED
        if form == "bare" and (following := re.search(_NEXT, value)):
            value, self._is_cut_short = value[: following.start()], False
        self._value = value.rstrip(",;.:)}]>*\\|") if form == "bare" else value

    def end(self) -> int:
        end = self.start + len(self._value)
        return self._scan.end_of_run(end) if self._is_cut_short else end

    def is_secret(self) -> bool:
        value, demand = self._value, self._demand
        found = grade(value)
        if len(value) < demand.length or (found == Grade.WORDS and names.is_name(value)):
            return False
        if self._form == "bare" and self._is_code():
            return False
        if self._name.lower() in ("key", "keys", "sid") and is_identifier(value):
            return False  # a hash or a UUID, under a name that says little
        least = self._least()
        return least is not None and found >= least

    def _least(self) -> Grade | None:
        """The grade that the value needs, given what joins it to its name."""
        match, demand, is_quoted = self._match, self._demand, self._form == "quoted"
        unlikely = max(demand.elsewhere, Grade.STRONG)
        if self._name == "PASS" and "=" not in (match["sign"] or ""):  # a test runner's verdict
            return None
        if self._name.lower().endswith("cookie") and re.search("=[^=]", self._value):
            return None  # Each cookie in the header is judged by itself.
        if match["argument"]:  # setenv("API_KEY", "…") or setPassword("…")
            is_paired = match["closer"] or match["argument"] == "("
            return max(demand.literal, Grade.MIXED) if is_quoted and is_paired else None
        if match["below"]:
            return unlikely if self._ends_line() and not re.search("[:=].", self._value) else None
        if match["cell"]:
            return unlikely
        if match["space"]:
            if self._name.startswith("-") or (is_quoted and self._name.isupper()):
                return demand.literal if is_quoted else demand.elsewhere
            # After a plain word this is prose, which has rules of its own.
            is_word = self._name.isalpha() and demand is not names.PASSWORD
            return None if is_word or self._name.lower() == "password" else unlikely
        if match["tag"]:
            is_opening = self._before.endswith("<") or (match["closer"] and "<" in self._before)
            return demand.literal if is_opening else None
        is_literal = is_quoted or match["pair"] or self._is_setting() or self._is_own_line()
        return demand.literal if is_literal else demand.elsewhere

    def _is_code(self) -> bool:
        is_variable = re.fullmatch(_CODE_NAME, self._value) and not self._is_setting()
        return bool(is_variable) or is_expression(self._value)

    def _is_setting(self) -> bool:
        """`NAME=value`, `--name=value`, or a part of a connection string or URL."""
        is_joined = self._before.endswith((";", "?", "&"))
        is_named_so = self._name.isupper() or self._name.startswith("-") or is_joined
        return self._match["sign"] == "=" and is_named_so

    def _is_own_line(self) -> bool:
        """A line of YAML or an INI file, or a label, and not one of code or prose."""
        if self._demand is not names.PASSWORD:
            return False
        words = self._before.lower().strip(" \t-*").split()
        is_label = not words or (":" in (self._match["sign"] or "") and len(words) <= 3)
        is_word = re.fullmatch(r"[a-z -]+(?<!ed)(?<!ing)", self._value)
        return bool(is_label and is_word and self._ends_line())

    def _ends_line(self) -> bool:
        rest = self._scan.line_after(self.start + len(self._value)).strip()
        return not rest or rest.startswith("#")
