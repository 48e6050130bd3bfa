"""What a shell command does, and what its exit status does and does not show."""

import re
import shlex
from functools import lru_cache
from itertools import pairwise

from rememo.core.shell_syntax import Words as Words
from rememo.core.shell_syntax import parse

OPENS_PULL_REQUEST = "create_pull_request"  # an MCP tool, whose call is recorded as a command

# Commands that only read. Their failure means "not found", and running them repairs nothing.
_READ_ONLY = (
    r"(?:ls|cat|head|tail|less|[ef]?grep|rg|ag|find|fd|which|type|command -v|test|diff|cmp|wc"
    r"|stat|file|pwd|cd|echo|printf|sleep|ps|pgrep|tree|nl|sed -n|sort|uniq|cut|tee|true|rememo|jq"
    r"|awk|set|read|date|curl|wget|dir|(?:Get|Select|Test|Where|Write|Set)-[A-Z]\w+"
    r"|git (?:-C \S+ )?(?:status|diff\S*|log|show|grep|blame|rev-parse|ls-\w+|cat-file|fsck))(?!\S)"
)
# Commands that move files or use a repository. They test nothing, and their failures don't last.
_CHORES = (
    r"(?:git|gh|glab|jj|mkdir|rm|rmdir|cp|mv|ln|touch|chmod|sed|export|source|kill|pkill"
    rf"|{OPENS_PULL_REQUEST})$"
)
# The names of each kind of check. A task with a general name, such as `ci`, may run any kind.
ANY_CHECK = "any"
_CHECKS = {
    "test": r"[a-z]*(?:test|spec)s?|e2e|jest|mocha|playwright|phpunit|tox|nox",
    "lint": r"[a-z]*lint|fmt|format|vet|clippy|ruff|biome|rubocop|pre-commit",
    "types": r"type-?check|tsc|mypy|pyright",
    "build": r"(?:--|[a-z]*)build|compile",
    ANY_CHECK: r"[a-z]*checks?|verify|validate|ci|make|mvnw?|gradlew?",
}
_SCRIPT = r"^[\w.-]+/|\.(?:sh|py|[cm]?js|ts|rb|ps1|go|php)(?!\S)"
# A launcher, such as `uv run`, only starts another program. Its options are matched too.
_OPTIONS = r"(?: (?:-[ugI]|--(?:user|with|extra|group|package|python)) \S+| -\S+(?: \d+)?)*"
_LAUNCHER = (
    r"(?:(?:\w+=\S*|\S*python\S* -m|timeout(?: \S+){0,4}? \d\S*(?! [-\d])|(?:\w+ (?:run|exec)"
    rf"|npx|bunx|uvx|sudo|env|time|nohup|nice|xargs|exec|command(?! -[vV])){_OPTIONS}) )*"
)
_OUTPUT_ONLY = r" (?:-q+|-v+|--quiet|--verbose|--no-header|--(?:no-)?color\S*|--tb=\S+|2>&1)(?!\S)"
_TEST_RUN = r"(.*?\b(?:pytest|jest|vitest|rspec|phpunit))((?: .*)?)"
_SELECTION = r"""(?: (?:-k (?:'[^']*'|"[^"]*"|\S+)|-x|-s|--lf|[\w./][^\s;&|]*))*"""
_INTERRUPTED = 130  # the status after Ctrl-C, with which an agent stops a server or a watcher


def commands(command: str, *, with_variables: bool = False) -> list[Words]:
    """The simple commands in it, at any depth, without their redirections."""
    found = (step for step in parse(command) if step.words)
    return [step.variables + step.words if with_variables else step.words for step in found]


def without_launcher(words: Words) -> Words:
    """The command that is started by `sudo`, `timeout 5`, `uv run`, `NAME=value` and the like."""
    line = " ".join("_".join(word.split()) or "_" for word in words)
    launcher = re.match(_LAUNCHER, line)
    return words[launcher[0].count(" ") :] if launcher else words


def steps(command: str) -> list[Words]:
    """The simple commands in it that do more than look."""
    return [words for words in commands(command) if not _is_read_only(words)]


def only_looks(command: str) -> bool:
    return not steps(command)


def is_chore(command: str) -> bool:
    return all(re.match(_CHORES, words[0]) for words in steps(command))


def is_check(command: str) -> bool:
    return bool(check_kinds(command))


def check_kinds(command: str) -> set[str]:
    """The kinds of check that it runs, going by its words: tests, lint, types or a build."""
    kinds: set[str] = set()
    for words in steps(command):
        line = " ".join(word for word in without_launcher(words) if len(word.split()) == 1)
        named = [word for word in line.lower().split() if word[0] != "-" or word == "--build"]
        if re.match(_CHORES, words[0]) or {"install", "add", "create"} & set(named[:3]):
            continue
        # The first words may be a script or a task, such as `test:ci`. Later ones, and an option's
        # value, may be paths or the names of things, such as `billing-test-db`.
        first = [word.split("/")[-1] for word in named[:3]]
        names = [part for word in first for part in re.split(r"[_:.]", word)]
        tasks = first[: 1 if re.match(r"\S+ --", line) else 2]
        names += [*(part for word in tasks for part in re.split(r"[-_:.]", word)), *named[3:]]
        found = (k for name in names for k, called in _CHECKS.items() if re.fullmatch(called, name))
        kinds.update(sorted(found, key=ANY_CHECK.__eq__)[:1])
    return kinds


def runs_script(command: str) -> bool:
    """Whether it runs one of the project's own files, as `./deploy` and `python load.py` do."""
    return any(re.search(_SCRIPT, " ".join(words[:3])) for words in steps(command))


def is_commit(words: Words) -> bool:
    return words[0] == "git" and "commit" in words[1:6]


def option(words: Words, *names: str) -> str:
    """The value that follows one of the names."""
    return next((value for name, value in pairwise(words) if name in names), "")


def hides_status(command: str) -> bool:
    """Whether the exit status is not the work's own, as in `make | tail` and `make || true`."""
    hiding = (";", "||") if "pipefail" in command else (";", "||", "|")
    is_hidden = False
    for step in parse(command):
        is_hidden = _is_read_only(step.words) and (is_hidden or step.operator in hiding)
    return is_hidden and not only_looks(command)


def known_status(command: str, status: int | None) -> int | None:
    """The exit status of the work itself; None if the command line hides it, or it was stopped."""
    return None if status == _INTERRUPTED or hides_status(command) else status


def plain(command: str) -> str:
    """The command without the options that change only what is printed."""
    line = " ".join(command.split())
    # Elsewhere one may take a value, as in `docker run -v a:b`.
    return re.sub(_OUTPUT_ONLY + ("" if re.match(_TEST_RUN, line) else r"(?! [^-|&2])"), "", line)


def settles(passed: str, failed: str) -> bool:
    """Whether one command does all the work of the other, and so replaces its result."""
    done, wanted = _working_commands(passed), _working_commands(failed)
    return bool(wanted) and all(any(_covers(wide, narrow) for wide in done) for narrow in wanted)


def _is_relaunch(command: str, earlier: str) -> bool:
    """Whether it is the earlier command with a launcher, such as `uv run`, before it."""
    before = command.removesuffix(earlier)
    launcher = rf"(?:.* && )?{_LAUNCHER}(?:\S*/)?"
    return before not in ("", command) and re.fullmatch(launcher, before) is not None


@lru_cache(maxsize=256)
def _working_commands(command: str) -> tuple[str, ...]:
    working = (step for step in parse(command) if not _is_read_only(step.words))
    return tuple(plain(shlex.join(step.variables + step.words)) for step in working)


def _covers(passed: str, failed: str) -> bool:
    if passed == failed or _is_relaunch(passed, failed):
        return True
    wide, narrow = re.fullmatch(_TEST_RUN, passed), re.fullmatch(_TEST_RUN, failed)
    if not (wide and narrow and (wide[1] == narrow[1] or _is_relaunch(wide[1], narrow[1]))):
        return False
    # A run of more tests covers a run of fewer.
    rest = re.fullmatch(rf"{re.escape(wide[2].rstrip('/'))}(?:(?:/|::)\S*)?(.*)", narrow[2])
    return bool(rest and re.fullmatch(_SELECTION, rest[1]))


def _is_read_only(words: Words) -> bool:
    return not words or "--help" in words or re.match(_READ_ONLY, " ".join(words[:4])) is not None
