"""What a name, such as `DB_PASSWORD` or `nextPageToken`, says about its value."""

import re
from functools import lru_cache
from typing import NamedTuple

from rememo.core.secrets.values import Grade


class Demand(NamedTuple):
    """What a value has to be, to count as a secret under some name."""

    kind: str
    literal: Grade  # where the value cannot be code or prose, as between quotes
    elsewhere: Grade
    length: int


PASSWORD = Demand("password", Grade.WORDS, Grade.DIGITS, 4)
_MAYBE_PASSWORD = Demand("password", Grade.MIXED, Grade.STRONG, 6)
_SECRET = Demand("secret", Grade.WORDS, Grade.STRONG, 8)
_TOKEN = Demand("secret", Grade.MIXED, Grade.STRONG, 8)
_SETTING = Demand("secret", Grade.STRONG, Grade.STRONG, 10)
HINT = Demand("secret", Grade.RANDOM, Grade.RANDOM, 16)

# The word for a password, in many languages.
PASSWORDS = """password passwd passphrase passcode pwd pw passwort kennwort wachtwoord senha
    adgangskode parola heslo jelszó hasło şifre lösenord contraseña clave mdp lozinka пароль пароля
    парола κωδικός סיסמ المرور رمز पासवर्ड รหัสผ่าน 密码 密碼 口令 パスワード 暗証番号
    비밀번호 비번 암호 salasana""".split()  # noqa: SIM905
PASSWORDS += ["mot de passe", "palavra-passe", "kata sandi", "mật khẩu"]
# Every name that `demand` knows holds one of these.
STEMS = (
    *("pass", "pw", "psk", "secret", "token", "key", "auth", "cred", "sess", "sig", "salt"),
    *("pepper", "mnemonic", "_pat", ".sid", "licen", "cookie", "hmac", "bearer"),
)


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_PASSWORD_ENDS = ("password", "passwd", "passphrase", "passcode", "pwd", "mnemonic")
_SHORT_PASSWORD = (
    r"(?:db|pg|ssh|smtp|ftp|user|admin|root|store|key|require|master|bind)?(?:pass|pw)"
)
_HINTS = _set("auth authorization cred creds credential credentials sig signature salt pepper pat")
_HINTS |= _set("license licence cookie hmac bearer sessionid jsessionid phpsessid sid masterauth")
# Last parts that leave a name's meaning as it was, and those that make it a fact about a secret.
_QUALIFIERS = _set(
    "base data value val b hex string str plain raw prod production dev staging live"
)
_QUALIFIERS |= _set("test new old current confirmation default primary secondary v")
_DESCRIPTIONS = _set(
    """id ids name names file path dir url uri endpoint host length len size count type kind field
    label header prefix suffix pattern regex format hash digest fingerprint ref arn version ttl
    expiry expires at time timeout env var provider method mode algorithm policy error message
    commit sha user username email py js ts tsx jsx go rs rb java md json yaml yml txt sh c h"""
)
_SECRET_KEYS = _set("api access secret private signing encryption master auth license account app")
_SECRET_KEYS |= _set("client shared preshared admin service subscription consumer jwt hmac crypt")
# First parts under which a key or a token is public, and a password is a feature's name.
_PUBLIC = _set(
    """public pub publishable site primary foreign cache sort partition idempotency object
    row routing dedup lookup gpg recv host next page continuation cursor sync pad eos bos unk
    max query"""
)
_REFERRING = _set("existing pull tls")  # Kubernetes' settings that name a secret
FEATURES = _set(
    """forgot forgotten reset change confirm enter invalid wrong incorrect bad show hide has is use
    require requires check validate verify hash hashed missing empty no min max update ask"""
)


@lru_cache(maxsize=1024)
def demand(name: str, word_before: str = "") -> Demand | None:
    """What a secret under the name must be, or None. `word_before` is for "API key"."""
    parts = parts_of(name)
    while len(parts) > 1 and parts[-1] in _QUALIFIERS:
        parts.pop()
    if not parts or parts[-1] in _DESCRIPTIONS:
        return None
    last, before = parts[-1], parts[-2] if len(parts) > 1 else word_before.lower()
    is_setting = name.isupper() and len(parts) > 1
    if last.endswith(_PASSWORD_ENDS):
        return _SETTING._replace(kind="password") if before in FEATURES else PASSWORD
    if re.fullmatch(_SHORT_PASSWORD, last) or last == "psk":
        return PASSWORD if is_setting or len(last) > len("pass") else _MAYBE_PASSWORD
    if last.endswith(("secret", "secrets")):
        return None if before in _REFERRING else _SECRET
    if last.endswith(("token", "key", "keys")):
        qualifier = re.sub(r"(?:token|key)s?$", "", last) or before
        if qualifier in _PUBLIC or "public" in parts:
            return None
        if "token" in last:
            return _TOKEN
        return _SECRET if qualifier in _SECRET_KEYS else _SETTING if is_setting else HINT
    if last in _HINTS:
        return _SETTING if is_setting else HINT
    if any(part in ("password", "secret", "token", "key", "apikey") for part in parts):
        return None if _PUBLIC.intersection(parts) else _SETTING if is_setting else HINT
    return None


def parts_of(name: str) -> list[str]:
    return [part.lower() for part in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def is_name(value: str) -> bool:
    """Whether a plain value only names a secret, as a variable, a field or a label does."""
    named = _set("password passwd passphrase pass pwd pw secret token key apikey passwort")
    return not named.isdisjoint(parts_of(value)) or bool(re.fullmatch(r"[A-Z]+(_[A-Z]+)+", value))
