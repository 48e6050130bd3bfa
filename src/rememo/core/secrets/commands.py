"""Secrets that only their place gives away: a command's argument, a URL's part, a header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from rememo.core.secrets import names
from rememo.core.secrets.scan import Found, Scan
from rememo.core.secrets.values import Grade, grade

_ARGUMENT = r"""(?:\\?"([^"\n]{1,200}?)\\?"|'([^'\n]{1,200})'|([^\s"'`;|]{1,200}))"""
_QUOTED = r"""\\?["']([^"'\n\\]{1,200})\\?["']"""
_AFTER_USER = r"""[ =]?["']?[^\s:%,"']{0,100}+[:%,]([^\s"'`]{1,200})"""
_OTHER = r" +[^\s-]\S{0,100}+"  # an argument that is no option
_ECHOED = (
    rf"""(?:echo|printf)(?: -n| ["']?%s(?:\\n)?["']?)? +{_ARGUMENT}"""
    r" *\|(?: *base64 *\|)?[^|\n]{0,100}"
)
# A command that puts a value into a store of secrets.
_STORING = (
    r"(?:secrets?(?:-tool|manager)?[ :](?:versions )?(?:set|put|add|create|store|update)"
    r"|(?:create|put|update|[sS]et)[ -][sS]ecret|(?:kv|vault) (?:put|patch|write)|put-parameter"
    r"|env[ :](?:add|set)|config(?::set| set --secret)|pass insert|keyring set"
    r"|item (?:create|edit)|creds encrypt|vault encrypt_string|chamber write)\b"
)
_STORES = (
    *("secret", "kv p", "vault ", "put-param", "env add", "env set", "env:", "pass insert"),
    *("keyring", "op item", "config:set", "creds encrypt", "chamber "),
)
_ADDRESS = r"(?:https?|wss?)://"
_KEY_IN_PATH = r"""/(?!0x)([\w-]{20,100}+)(?=[/?\s"'`),]|\.(?!\w)|$)"""
_CONTINUED = 400  # characters of a command before its secret


class _Place(NamedTuple):
    """`pattern`'s last group to match is the secret. It counts only in a command of `programs`."""

    clues: tuple[str, ...]  # in lower case; the pattern is compiled only if one is present
    pattern: str
    programs: str = ""
    least: Grade = Grade.WORDS
    kind: str = "password"


def _option(programs: str, pattern: str, least: Grade = Grade.WORDS) -> _Place:
    return _Place(tuple(programs.split()), pattern, "|".join(programs.split()), least)


_PLACES = (
    _Place(("sshpass",), rf"sshpass +-p ?{_ARGUMENT}"),
    _option("mysql mariadb 7z unrar", rf" -p{_ARGUMENT}"),
    _option("mongo login mysql", rf" -p +{_ARGUMENT}", Grade.MIXED),
    _option("redis-cli valkey-cli", rf" (?:-a|AUTH) +{_ARGUMENT}"),
    _option("sqlcmd bcp zip mosquitto ipmitool", rf" -P ?{_ARGUMENT}"),
    _option("ldap add-generic-password add-internet-password", rf" -w +{_ARGUMENT}"),
    _option("freerdp", rf" /p:{_ARGUMENT}"),
    _option("ssh-keygen", rf" -[NP] +{_ARGUMENT}"),
    _option("openssl", rf" (?:-k +|-pass\w* +pass:){_ARGUMENT}"),
    _option("curl lftp smbclient rpcclient", rf" (?:-[a-zA-Z]{{0,4}}[uU]|--user){_AFTER_USER}"),
    _option("http", rf" (?:-a|--auth){_AFTER_USER}", Grade.MIXED),
    _Place(
        _STORES,
        rf" (?:-b|--body|--value|--secret-string|<<<)[ =]?{_ARGUMENT}",
        _STORING,
        Grade.MIXED,
        "secret",
    ),
    _Place(
        _STORES,
        rf"""(?<=[ =])(?!-|["']?[\w.-]+=[^=\s]){_ARGUMENT}""",
        rf"{_STORING}(?:(?! (?:and|for|in|to) )[^`;,.]|\.\S)*$",
        Grade.STRONG,
        "secret",
    ),
    _Place(_STORES, r"<< ?['\"]?\w+['\"]?\n(\S{1,200})\n", _STORING, Grade.MIXED, "secret"),
    # In any program, beside a user's name.
    _Place((" -p",), rf" -[pP] ?{_ARGUMENT}", r"-[uU]\b|--user|plink", Grade.STRONG),
    _Place(("htpasswd",), rf"htpasswd +-\w*n\w*{_OTHER} +{_ARGUMENT}"),
    _Place(("htpasswd",), rf"htpasswd +-[^\Wn]*b[^\Wn]*(?: -\w)*{_OTHER}{_OTHER} +{_ARGUMENT}"),
    _Place(
        ("add_user", "change_password", "net use", "wpa_passphrase"),
        rf"(?:add_user|change_password|net user|wpa_passphrase|/user:\S+|net use \S+){_OTHER}"
        rf" +{_ARGUMENT}",
        least=Grade.MIXED,
    ),
    _Place(("vault ",), rf"vault (?:login|operator unseal) +{_ARGUMENT}", least=Grade.STRONG),
    _Place(
        ("sudo -s", "-stdin", "--with-token", "phrase-fd", *_STORES),
        rf"{_ECHOED}(?:sudo -S|-stdin|--with-token|phrase-fd|{_STORING})",
    ),
    _Place(("chpasswd",), r"""echo +["']?\w+:([^\s"']{1,200})["']? *\| *(?:sudo )?chpasswd"""),
    _Place(("securestring",), rf"(?i)ConvertTo-SecureString +(?:-String +)?{_QUOTED}"),
    _Place(("identified ",), rf"(?i)identified (?:with \w+ )?by +{_QUOTED}"),
    _Place(("identified by",), r"(?i)identified by +([\w#$!@]{6,60})", least=Grade.STRONG),
    _Place(("sqlplus", "jdbc:oracle"), r"(?:sqlplus (?:-\w+ )?|thin:)\w+/([^\s@]{1,100})@"),
    _Place(
        ("auth", "login", "credential"),
        r"""(?:[aA]uth\w{0,20}(?: ?= ?)?|[lL]ogin|Credentials?)\(["'][^"'\n]{1,80}["'], ?"""
        + _QUOTED,
        least=Grade.MIXED,
    ),
    _Place(("getconnection(",), rf"getConnection\([^,\n]{{1,200}},[^,\n]{{1,80}}, ?{_QUOTED}"),
    # What is being purged must not come back as a command that an agent ran.
    _Place(
        ("rememo purge",), rf"rememo purge(?: +--[a-z-]*)* +(?!-|TEXT){_ARGUMENT}", kind="private"
    ),
    _Place(("://",), r"://[^\s/:@]{0,200}+:(?!\d+/)([^\s/\"'`]{1,200})@", kind="url-password"),
    _Place(("://",), r"://(?<!ssh://)([\w-]{16,200}+)@", least=Grade.RANDOM, kind="access-token"),
    # A resource's id follows the name of its collection. A key follows a version, or the host.
    _Place(
        ("://",),
        rf"{_ADDRESS}[\w.:/-]{{1,100}}/(?:v\d|api|ws|rpc|(?:api-?)?key|token|secret){_KEY_IN_PATH}",
        least=Grade.RANDOM,
        kind="access-token",
    ),
    _Place(
        ("://",),
        rf"{_ADDRESS}(?=[\w.-]{{0,80}}(?:api|rpc|node|mainnet|testnet|ping\b))[\w.:-]{{1,100}}+"
        rf"(?:/(?!tx|block|commit|item|user)[a-z_-]{{2,20}}+(?<!s))?{_KEY_IN_PATH}",
        least=Grade.RANDOM,
        kind="access-token",
    ),
    _Place(
        ("` / `",),
        r"(?:`admin|`root|@[\w.-]{1,60}|(?i:account|user)\w{0,4}\W{1,6}[\w.-]{1,40})"
        r"` / `(\S{6,60})`",
        least=Grade.STRONG,
    ),
    _Place(
        ("to log", "to sign"),
        r"\S / [`*]*+(\S{8,60}?)[`*]* to (?:log|sign) ?in",
        least=Grade.STRONG,
    ),
    _Place(
        ("generat",),
        r"(?i)generat(?![^\n]{0,200}(?:id\b|hash|sum\b|public))[^\n]{0,200}+\s{1,8}+"
        r"```\w*\n([\w+/=-]{24,400}+)\n```",
        least=Grade.RANDOM,
        kind="secret",
    ),
    _Place(("@tcp(",), r":([^\s:\"'`]{1,100})@tcp\("),
    _Place((":5432:",), r":5432:[\w*-]+:[\w*-]+:(\S{1,200})"),  # .pgpass
    _Place(
        ("hook",),
        r"[hH]ooks?(?:b2)?[/.](?:[\w@.-]{1,90}+/){0,5}?([\w-]{20,200}+)",
        r"https?:",
        Grade.RANDOM,
        "webhook",
    ),
    _Place(
        ("bearer ", "authorization"),
        r"""(?i)(?:bearer|authorization["']?[:=,] ?["']?[a-z-]{3,12}) +([\w.~+/:|-]{8,}+=*)""",
        least=Grade.STRONG,
        kind="authorization",
    ),
    _Place(
        ("basic ",),
        r"""(?i)authorization["']?[:=,] ?["']?basic +([a-z\d+/]{12,}+=*)""",
        kind="authorization",
    ),
    _Place(
        ("cookie", "curl"),
        r"""=([\w%.:|+/-]{16,}+=*)(?=[;"'\s]|$)""",
        r"(?i)cookie[\"']?\s?[:= ]|curl.* -b ",
        Grade.RANDOM,
        "cookie",
    ),
)


def find(scan: Scan) -> Iterator[Found]:
    for place in (place for place in _PLACES if scan.has(place.clues)):
        for match in re.finditer(place.pattern, scan.text):
            group = match.lastindex or 0
            value = match[group]
            found = grade(value)
            if found < place.least or (found == Grade.WORDS and _is_stand_in(value)):
                continue
            if not place.programs or re.search(place.programs, _command(scan, match.start())):
                yield *match.span(group), place.kind


def _command(scan: Scan, position: int) -> str:
    """The command that leads up to there, with its continued lines."""
    before = scan.text[max(position - _CONTINUED, 0) : position].replace("\\\n", " ")
    return before.rpartition("\n")[2].rpartition(" | ")[2].rpartition("&&")[2]


def _is_stand_in(word: str) -> bool:
    return names.is_name(word) or word.isupper()
