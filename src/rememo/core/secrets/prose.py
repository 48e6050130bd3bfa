"""Secrets that a sentence gives away: "the password for staging is …", in many languages.

No sentence is understood here. A word for a secret only makes the values near it suspect, and
the less a value looks like one, the more closely it must be tied to that word.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from rememo.core.secrets import names
from rememo.core.secrets.scan import MARK, Found, Scan
from rememo.core.secrets.values import (
    FUNCTION_WORDS,
    Grade,
    grade,
    has_every_class,
    is_expression,
    is_identifier,
)

_KEYS = """token secret key schlüssel clé jeton chave chiave sleutel klucz anahtar ключ токен секрет
    密钥 密鑰 秘钥 令牌 金鑰 トークン キー シークレット 토큰 키""".split()  # noqa: SIM905
_LOGINS = ["login", "log in", "logon", "sign in", "creds", "credential", "pass", "логин", "账号"]
_LOGINS += ["log into", "logged in", "signed in"]
_WHOLE_WORDS = ("pw", "pwd", "pin", "mdp", "pass", "key", "token", "secret", "clave", "clé")

_LETTER = r"[^\s\u0e00-\u0e7f\u2e80-\uffff“”„«»—]"  # Scripts without spaces end a word too.
# A word that follows "is", or has a digit, a symbol, hyphens or jumbled cases.
_SUSPECT = (
    rf"(?<!{_LETTER})(?:(?<= is )|(?=[!-~]*?(?:[\d!@#$%^&*]|-\w+-\w+-|[a-z][A-Z]))){_LETTER}++"
)
_LINK_REACH = 50  # characters
_WRAPPING = "\"'`*()[]{},;:.?<>‘’"
# What joins a word to its value: a colon, or "is".
_LINK = (
    r"(?i)(?:[:：=是为為はが는은→—]|\b(?:is|was|now|still|ist|lautet|est|es|é|è|är|er|jest|je|là"
    r"|adalah|это|будет)|'s)[\s\"'`*“„«「]*$"
)
_SETTING = r"(?i)\b(?:to|as|with|auf|на|成)[\s\"'`]*$"
_NO_VALUE = (
    r"[\w.+-]+@[\w-]+\.[a-z.]{2,}$|[@\w/-]+@v?\d+\.|[A-Z]+-\d+$|[#@]|.*(?:\(\)|[\[\]\"\\|<>]|::)"
    r"|[\w./-]+\.[a-z]{1,5}(?::[\d:-]+)?$|[\w.-]+[<>]?=[^=]|\d{4}-\d\d|[A-Za-z-]+/[a-z][\w./-]*$"
    r"|[Tt]est[A-Z_]|[a-z]+(?:_[a-z0-9]+){2}|[a-z.-]+:[\d.]+$"
)
# The rest of a paragraph, and then a value that has a line or a code block to itself.
_SET_APART = (
    r"[^\n]{0,200}+(?:(?<=[:：])\s{1,8}+[`*]{0,2}+(?!`)|\s{1,8}+(?:```|~~~)\w*\n\s{0,8}+)"
    r"([!-)+-_a-~]{8,400}+)[`*]*[ \t]*(?:\n|$)"
)
_NAMED_AFTER = r" (?:as|is|for) (?:the|my|your|our|its) (?:[\w-]+ ){0,2}$"
_ADJECTIVE = r".*(?:ed|ing|ly|ble|ive|ous|al|ent|ant|ic|less|ful|where|ory|ary|en|ect|ate|ure)$"


class _Candidate(NamedTuple):
    value: str
    before: str  # from the word for a secret up to the value
    after: str

    @property
    def is_linked(self) -> bool:
        return bool(re.search(_LINK, self.before[-12:]))


_Judge = Callable[[_Candidate, str], bool]


def find(scan: Scan) -> Iterator[Found]:
    is_ascii = scan.text.isascii()
    for words, judge, kind in (
        ([*names.PASSWORDS, "pin"], _is_password, "password"),
        (_KEYS, _is_key, "secret"),
        (_LOGINS, _is_login, "password"),
    ):
        wanted = (word for word in words if word.isascii() or not is_ascii)
        yield from scan.near(wanted, partial(_around_word, judge, kind))


def _around_word(judge: _Judge, kind: str, scan: Scan, start: int, end: int) -> list[Found]:
    word = scan.text[start:end]
    if not _stands_alone(scan.text[start - 1 : start], word, scan.text[end : end + 2]):
        return []
    if word.lower() in ("key", "token"):
        if not (demand := names.demand(word, scan.word_before(start))):  # as in "public key"
            return []
        word = "key" if demand is names.HINT else "token"
    is_english = word.lower() in ("password", "token", "key")
    found = list(_named_after(scan, start, judge, kind)) if is_english else []
    if span := _value_in(line := scan.line_after(end), word, judge):
        stop = scan.end_of_run(end + span[1]) if span[1] == len(line) else end + span[1]
        found.append((end + span[0], stop, kind))
    elif (apart := re.compile(_SET_APART).match(scan.text, end)) and _may_be_value(apart[1]):
        is_generated = grade(apart[1]) == Grade.RANDOM or judge is _is_password
        if is_generated and judge(_Candidate(apart[1], f"{line}:", ""), word):
            found.append((*apart.span(1), kind))
    return found


@lru_cache(maxsize=256)
def _stands_alone(before: str, word: str, after: str) -> bool:
    """Whether the word is no part of a key, identifier or path. Other languages join words."""
    if before == "-" and after.startswith("-") and word == word.lower():  # as in a note's key
        return False
    word = word.lower()
    if word == "passwort" or (not word.isascii() and word not in _WHOLE_WORDS):
        return True
    is_joined = re.match(r"(?a)[_/(=-]|\.\w|[A-Z0-9]", after) or before in ("_", "/", ".", "$", "-")
    is_inside = re.match(r"(?a)[a-z]", after) or (before.isascii() and before.isalnum())
    return not is_joined and not (is_inside and (word in _WHOLE_WORDS or word.startswith("pass")))


def _value_in(line: str, word: str, judge: _Judge) -> tuple[int, int] | None:
    """The place of the first secret in the rest of a sentence."""
    sentence = re.split(rf"(?<=[.;])\s|。|{re.escape(MARK)}", line, maxsplit=1)[0]
    for found in re.finditer(_SUSPECT, sentence):
        value = found[0].strip(_WRAPPING)
        if len(value) >= 4 and value.isascii() and _may_be_value(value):
            start = found.start() + found[0].index(value)
            end = start + len(value)
            if judge(_Candidate(value, line[:start], line[end:]), word):
                return start, end
    return None


def _may_be_value(word: str) -> bool:
    return not (re.match(_NO_VALUE, word) or is_expression(word))


def _is_password(candidate: _Candidate, word: str) -> bool:
    value, found = candidate.value, grade(candidate.value)
    ends_clause = bool(re.match(r"[\"'`*]*(?:[.,;!)，。]|\s*$|です)", candidate.after))
    if word.lower() == "pin":
        is_code = found == Grade.DIGITS and len(value) <= 8
        return is_code and word.isupper() and candidate.is_linked
    if found >= Grade.STRONG and len(value) >= 6:
        is_tied = candidate.is_linked or not candidate.before.strip(" \"'`")
        is_tied = is_tied or bool(re.search(_SETTING, candidate.before))
        return is_tied or (has_every_class(value) and not _is_numbered_name(value))
    if not candidate.is_linked or (is_identifier(value) and len(candidate.before) > 8):
        return False
    if found == Grade.DIGITS:
        return ends_clause and len(value) >= (4 if len(candidate.before) <= 4 else 6)
    if found == Grade.WORDS:
        return _is_plain_password(candidate, ends_clause)
    return found == Grade.MIXED and len(value) >= 6


def _is_plain_password(candidate: _Candidate, ends_clause: bool) -> bool:
    """Four words with hyphens; or, after "is", one word in quotes or a long one at the end."""
    value, parts = candidate.value, candidate.value.split("-")
    if names.is_name(value) or not all(part.isalpha() for part in parts):
        return False
    if len(parts) >= 4:
        return FUNCTION_WORDS.isdisjoint(parts)
    if candidate.before.endswith((' is "', " is '")):
        return candidate.after.startswith(candidate.before[-1])
    is_noun = value.isalpha() and value.islower() and not re.match(_ADJECTIVE, value)
    return candidate.before in (" is ", " is `") and ends_clause and is_noun and len(value) >= 8


def _is_key(candidate: _Candidate, word: str) -> bool:
    value, found = candidate.value, grade(candidate.value)
    if found < Grade.STRONG or re.search(r"(?i)\b(?:id|commit|hash|fingerprint)", candidate.before):
        return False
    is_generated = found == Grade.RANDOM and not is_identifier(value)
    if candidate.is_linked:
        return len(value) >= 10 if word != "key" else is_generated
    return is_generated and len(candidate.before.split()) <= 3


def _is_login(candidate: _Candidate, word: str) -> bool:
    """A pair such as `admin / …`, or "log in as admin with …"."""
    value = candidate.value
    is_paired = re.search(r"(?:\w[\"'`*]* ?/|with|[: ]and|^ is|^) ?[\"'`*]*$", candidate.before)
    is_paired = is_paired or re.fullmatch(r"[\w.@-]+[:/][^/]+", value)
    value = re.split("[:/]", value)[-1]
    is_strong = grade(value) >= Grade.STRONG and has_every_class(value) and len(value) >= 8
    return bool(is_paired and is_strong and not _is_numbered_name(value) and word != "PASS")


def _is_numbered_name(value: str) -> bool:
    """Such as `Http401Handler`: an identifier, with a number inside it or one digit after it."""
    return bool(re.fullmatch(r"[A-Za-z]{3,}\d+(?:[A-Z][a-z]{2,})+|[a-z]+(?:[A-Z][a-z]+)+\d", value))


def _named_after(scan: Scan, start: int, judge: _Judge, kind: str) -> Iterator[Found]:
    """A secret that stands before its word, as in "use … as the password"."""
    before = scan.line_before(start)
    if link := re.search(_NAMED_AFTER, before[-_LINK_REACH:]):
        head = before[: len(before) - len(link[0])]
        value = head.rpartition(" ")[2].strip(_WRAPPING)
        is_value = _may_be_value(value) and not is_identifier(value)
        if is_value and judge(_Candidate(value, " the ", " "), "key"):
            offset = start - len(before) + head.rindex(value)
            yield offset, offset + len(value), kind
