"""Secrets that are known by their own shape, wherever they stand."""

import re
from collections.abc import Iterator

from rememo.core.secrets.scan import Found, Scan
from rememo.core.secrets.values import Grade, grade

# kind: (lower-case clues, pattern). A pattern is compiled only when one of its clues is present.
_FORMATS: dict[str, tuple[tuple[str, ...], str]] = {
    "github-token": (
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    ),
    "api-key": (
        ("sk-",),
        r"sk-(?<![\w-]sk-)(?:(?:ant|proj|or|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{20,})",
    ),
    "stripe-key": (("k_live_", "k_test_", "whsec_"), r"\b(?:[sr]k_(?:live|test)|whsec)_\w{16,}"),
    "aws-key": (("akia", "asia"), r"A[KS]IA(?<!\w....)[A-Z0-9]{16}\b"),
    "google-key": (
        ("aiza", "ya29.", "gocspx-", "1//0"),
        r"\b(?:AIza[\w-]{35}|ya29\.[\w.-]{30,}|GOCSPX-[\w-]{20,}|1//0[\w-]{40,})",
    ),
    "slack-token": (
        ("xox", "xapp-", "hooks.slack.com"),
        r"\b(?:xox[a-z]-[\w-]{10,}|xapp-[\w-]{10,}|hooks\.slack\.com/services/[\w/]{20,})",
    ),
    "jwt": (("eyj",), r"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.eyJ[\w-]{8,}+\.[\w-]*"),
    "telegram-token": ((":aa",), r"(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    "private-key": (
        ("age-secret-key-", "ls0tls1crudjti"),  # The second is a PEM block in base64.
        r"AGE-SECRET-KEY-1[A-Z0-9]{40,}|LS0tLS1CRUdJTi(?:BSU0Eg|BQUklW|BFQyBQ|BPUEVO)[\w+/=]{20,}",
    ),
}
# Prefixes that other services give their tokens.
_PREFIXES = """glpat- gldt- glrt- glptt- glsa_ glc_ npm_ pypi-Ag hf_ dop_v1_ doo_v1_ SG. gsk_
    shpat_ shpss_ shpca_ dapi hvs. hvb. dp.st. dp.pt. lin_api_ ntn_ sbp_ sb_secret_ sq0atp- sq0csp-
    PMAK- NRAK- ATATT dckr_pat_ tskey- pplx- r8_ rubygems_ pscale_ sntrys_ sntryu_ figd_ xkeysib-
    pul- nvapi- lsv2_ fo1_ key- xai- rmo_""".split()  # noqa: SIM905
_RUN = r"[\w+/=.-]{24,}+"
# A generated string with no name, perhaps after a prefix that is not in the list.
_UNKNOWN = r"([A-Za-z]{2,10}(?:[_-][a-z0-9]{1,8})?[_-])[\w-]{28,120}|[A-Za-z0-9]{32,56}"
_PUBLIC_PREFIX = (
    r"(?:pk|pub|sha\d*|toolu|srvtoolu|msg|req|resp|call|ses|session|run|cs|chatcmpl|asst|thread|file"
    r"|org|proj|user|evt|rs|fc|prt|cus|sub|price|pi|phc|id)[_-]|Qm|AAAA"
)
_PUBLIC_CONTEXT = (
    r"(?i:(?<![a-z])ids?\b|hash|sha|sum|digest|integrity|etag|public|nonce|cursor|next|page|session"
    r"|base64|encode|address|fingerprint|request|trace|site|client|idempot|cache|commit|rev|doc)"
    r"|Id\b|[\w+/]{40}\s+$"
)
_CONTEXT = 60  # characters before a generated string in which a word may say that it is public


def find(scan: Scan) -> Iterator[Found]:
    for kind, (clues, pattern) in _FORMATS.items():
        if scan.has(clues):
            yield from ((*match.span(), kind) for match in re.finditer(pattern, scan.text))
    for run in re.finditer(rf"(?a)(?<![\w+/=.-]){_RUN}", scan.text):
        value = run[0].rstrip(".=").rpartition("=")[2]
        start = run.start() + run[0].rindex(value)
        if _is_token(value, scan.text[max(start - _CONTEXT, 0) : start]):
            yield start, start + len(value), "access-token"


def _is_token(value: str, before: str) -> bool:
    if value.startswith(tuple(_PREFIXES)):
        is_generated = grade(value) == Grade.RANDOM
        return is_generated or bool(re.fullmatch(r"[\w.-]+?[_.-][A-Za-z0-9]{30,}", value))
    if not re.fullmatch(_UNKNOWN, value) or re.match(_PUBLIC_PREFIX, value):
        return False
    is_varied = all(re.search(kind, value[-28:]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    is_part = before.endswith((":", "#", ",", "@", "%", "\\", "$"))
    is_public = is_part or re.search(_PUBLIC_CONTEXT, before)
    return is_varied and not is_public and grade(value) == Grade.RANDOM
