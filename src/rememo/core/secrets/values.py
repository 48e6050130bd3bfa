"""How much a value looks like a secret, whatever stands around it."""

import re
from enum import IntEnum
from functools import lru_cache

JUDGED = 200  # characters at the start of a value by which it is judged
_RANDOM_LENGTH = 16
_WORDY_SHARE = 0.6  # of a value's letters; generated text has about a quarter in word-like runs


class Grade(IntEnum):
    NONE = 0  # a placeholder, a reference, a path or a keyword
    WORDS = 1  # sunflower, shop-tls, Ed25519PrivateKey
    DIGITS = 2  # 4821
    MIXED = 3  # hunter2, blue-tiger-42
    STRONG = 4  # Summer2024, Tr0ub4dor&3
    RANDOM = 5  # generated, and long


_REFERENCE = (
    r"\$[{(]|\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[A-Za-z_]+\d?|\d)(?:$|\W)|<.*>$|<[\w -]+$|[#%]?\{"
    r"|%[(sdvq](?:$|\W|\w+\))|%\w+%|\[(?:\D*$|redacted )|--?[a-z][a-z-]*(?:$|=)|.*://"
    r"|(?:arn|env|file|vault|secret|sha\d+):|ENC[\[(]|.*(?:\.\.\.|…|\*\*\*|[xX]{4}|•)|(.)\1*$"
    r"|#[0-9a-fA-F]{3,8}$|0x[0-9a-fA-F]{1,16}$|.*\[\w-\w|(?:[^|]+\|){2}"  # colours and patterns
)
_PATH = r"~?/|\.\.?/|[A-Za-z]:\\|.*\.(?:pem|key|crt|p12|pub|txt|json|ya?ml|env|md|py|[jt]sx?|go)$"
_STAND_IN = (
    r"(?i)(?:^|[\W_])(?:your|example|placeholder|dummy|fake|mock|sample|redacted|todo|here"
    r"|(?:change|replace)[_-]?(?:me|this|it))(?:$|[\W_])|^test[_-]|^your"
)
# Names whose digits say nothing about secrecy, and numbers with a unit.
_TECHNICAL = (
    r"(?i:(?:sha|aes|rsa|[hrep]s|blake|crc|\bp)-?(?:1|2b?|3|32|128|192|256|384|512|[234]0\d\d)"
    r"|md5|utf-?(?:8|16|32)|latin-?1|b(?:ase)?-?(?:32|58|62|64)|(?:ed|x|curve)25519|argon2|pbkdf2"
    r"|o?auth[02]|fido2|pkcs#?\d\d?|x\.?509|(?:u?int|float|win|arm|amd)(?:8|16|32|64)|ipv[46]"
    r"|chacha20|poly1305|i18n|k8s|e2e|1password|(?:rfc|iso|cve|fips)-?[\d-]+"
    r"|(?:python|py|sqlite|http|tls|boto|psycopg|log|neo|web|ec)v?\d(?:\.\d+)*j?)(?!\d)"
    r"|(?:\b|(?<=_))(?:[sS]3|[vV]\d+(?:\.\d+)*|[uif](?:8|16|32|64)|2[fF][aA]|\d+(?:\.\d+){1,3})(?![a-z\d])"
    r"|(?<=[a-z])(?:S3|V\d|2FA)(?![a-z\d])"
    r"|^\d[\d.,/-]*(?:-[a-z-]+|[kmgKMG]i?[bB]?|ms|[smhdx]|min|px|bits?|chars?|st|nd|rd|th)$"
)
_ORDINARY_RUN = r"\d+|[A-Za-z]+\d|[0-9a-f]{6,12}|[A-Za-z]{1,4}"
_EXPRESSION = r"[&*@!:(]*([A-Za-z_$][\w$]*)((?:(?:\??\.|->|::)[A-Za-z_]\w*)*)([(\[<{]|[!?]?$)"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"

FUNCTION_WORDS = frozenset(
    """a an and are as at be by can do does for from has have if in is it must no not of on or
    please see should that the this to too use was we when will with you your""".split()  # noqa: SIM905
)
# What code and prose put where a value could stand.
_KEYWORDS = frozenset(
    """absent any argument arg args await bcrypt blank bool boolean broken bytes char ciphertext
    cleartext config correct credentials data default different done empty env environment error
    external fail false field fine flag gone hash hidden include incorrect input insecure int
    integer invalid known lambda later length mandatory manual necessary never new nil none null
    number object off okay old omit option optional output param parameter pass plain plaintext
    present private prompt public random raw reset retry same same-origin scrypt secure self
    sensitive set short stdin str string strong temporary text that this true undefined unique
    unknown unset user username valid value varchar variable void weak wrong yes""".split()  # noqa: SIM905
)


@lru_cache(maxsize=1024)
def grade(value: str) -> Grade:
    value = value[:JUDGED]
    if not value or value.lower() in _KEYWORDS or re.match(_REFERENCE, value):
        return Grade.NONE
    if " " in value:
        return _of_phrase(value.split())
    if value.isdigit():
        return Grade.DIGITS
    if re.fullmatch(_UUID, value):
        return Grade.RANDOM
    found = _of_characters(value)
    if re.match(_PATH, value) and (found < Grade.RANDOM or "." in value):
        return Grade.NONE
    return Grade.NONE if found < Grade.RANDOM and re.search(_STAND_IN, value) else found


def is_identifier(value: str) -> bool:
    """A commit's hash or a UUID: random, yet public unless a name says otherwise."""
    return bool(re.fullmatch(rf"{_UUID}|[0-9a-f]{{7,12}}|[0-9a-f]{{40}}|[0-9a-f]{{64}}", value))


def is_expression(value: str) -> bool:
    """A call, an index, or a path of attributes."""
    if not (found := re.match(_EXPRESSION, value)):
        return False
    head, attributes, bracket = found.groups()
    if attributes:
        grades = [grade(name) for name in re.findall(r"\w+", head + attributes)]
        return min(grades) <= Grade.WORDS and max(grades) < Grade.RANDOM
    return value.endswith("(") or (bracket in ("(", "[", "<", "{") and grade(head) <= Grade.WORDS)


def has_every_class(value: str) -> bool:
    """Digits and letters, with both cases or a symbol, as password rules demand."""
    is_varied = value not in (value.lower(), value.upper()) or re.search(r"[!@#$%^&*]", value)
    return bool(is_varied and re.search(r"\d", value))


def _of_phrase(words: list[str]) -> Grade:
    """A passphrase is plain words with no grammar between them."""
    if not FUNCTION_WORDS.isdisjoint(word.lower() for word in words):
        return Grade.NONE
    if any(grade(word) >= Grade.STRONG for word in words):
        return Grade.STRONG
    is_plain = all(word.isascii() and word.isalnum() and word == word.lower() for word in words)
    return Grade.WORDS if is_plain and words else Grade.NONE


def _of_characters(value: str) -> Grade:
    bare = re.sub(_TECHNICAL, "-", value)
    if not re.search(r"[A-Za-z]", bare):
        return Grade.MIXED if re.search(r"\d{4}[!@#$%&*]", bare) else Grade.NONE
    has_digit = bool(re.search(r"\d", bare))
    has_symbol = bool(re.search(r"[!@#$%^&*]" if has_digit else r"\w[!@#$%^&*]+\w", bare))
    runs = re.findall(r"[A-Za-z0-9]+", bare)
    odd = [run for run in runs if not _is_ordinary(run)]
    is_long = len(value) >= _RANDOM_LENGTH and sum(map(len, odd)) >= _RANDOM_LENGTH / 2
    if is_long and not _is_wordy("-".join(odd)):
        return Grade.RANDOM
    if has_digit:
        return Grade.STRONG if odd or has_symbol else Grade.MIXED
    is_jumbled = any(len(re.findall(r"[a-z][A-Z]", run)) > 1 for run in odd)
    return Grade.STRONG if is_jumbled else Grade.MIXED if has_symbol else Grade.WORDS


def _is_ordinary(run: str) -> bool:
    if run.isalpha() or (run[:-1].isalpha() and len(run) > 4):
        return len(run) <= 4 or _is_wordy(run)
    return bool(re.fullmatch(_ORDINARY_RUN, run))


def _is_wordy(text: str) -> bool:
    """Whether most of its letters stand in runs that could be pronounced."""
    if len(re.findall(r"[A-Za-z]\d+(?=[a-z])", text)) > 2:
        return False
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", text)
    scraps = sum(len(piece) <= 2 for piece in pieces)
    if scraps >= max(4, len(pieces) / 2) and re.search(r"[A-Za-z]\d+[A-Za-z]", text):
        return False
    wordy = sum(len(piece) for piece in pieces if _is_pronounceable(piece.lower()))
    return wordy >= _WORDY_SHARE * sum(map(len, pieces)) and wordy * 3 >= len(text)


def _is_pronounceable(piece: str) -> bool:
    vowels = sum(map(piece.count, "aeiouy"))
    is_clotted = re.search(r"[^aeiouy]{6}|q[^ul]|[jvwxz][jqxzkvw]", piece)
    return len(piece) >= 3 and vowels * 6 >= len(piece) and not is_clotted
