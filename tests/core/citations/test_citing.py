import subprocess
import sys

import pytest

from rememo.core.citations.citing import cite
from rememo.errors import BadInput

CLIENT = """
MAX_RETRIES = 3
def connect(): ...
def with_backoff(): ...
class HttpClient:
    def send(self): ...
    def close(self): ...
class Pool:
    def close(self): ...
"""


@pytest.fixture(autouse=True)
def sources(checkout):
    checkout.write("src/client.py", CLIENT)
    checkout.write("db.rs", "fn connect() {}\nstruct Db;\nimpl Db { fn migrate() {} }\n")
    checkout.write("Makefile", "test:\n")
    checkout.write(".gitignore", ".env\n")
    checkout.write(".env", "A=1\n")
    checkout.git("add", "src")


@pytest.mark.parametrize(
    ("written", "citation"),
    [
        ("./src//client.py", "src/client.py"),
        ("src\\client.py::connect()", "src/client.py::connect"),
        ("{root}/src/client.py::Pool", "src/client.py::Pool"),
        ("src/client.py::send", "src/client.py::HttpClient.send"),
        ("db.rs::Db::migrate", "db.rs::Db.migrate"),
        (".env", ".env"),
    ],
)
def test_explicit_citations_get_one_spelling(checkout, written, citation):
    assert list(cite(checkout.root, [written.format(root=checkout.root)], "")) == [citation]


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("../other.py", "outside the worktree"),
        ("{root}/../other.py", "outside the worktree"),
        ("src", "not a readable file"),
        ("clent.py", "Did you mean src/client.py"),
        ("src/client.py::with_backof", "Did you mean with_backoff"),
        ("src/client.py::close", "HttpClient.close, Pool.close"),
        ("Makefile::deploy", "defines no deploy"),
    ],
)
def test_a_bad_citation_is_refused_with_its_cause(checkout, written, message):
    with pytest.raises(BadInput, match=message):
        cite(checkout.root, [written.format(root=checkout.root)], "")


@pytest.mark.parametrize(
    ("text", "citations"),
    [
        ("See src/client.py:12, and the Makefile.", ["Makefile", "src/client.py"]),
        ("We connect and send in (src/client.py).", ["src/client.py"]),
        ("It is `src/client.py::Pool.close`.", ["src/client.py::Pool.close"]),
        ("src/client.py::removed was here", ["src/client.py"]),
        ("MAX_RETRIES in src/client.py is 3", ["src/client.py::MAX_RETRIES"]),
        ("HttpClient.send in src/client.py blocks", ["src/client.py::HttpClient.send"]),
        ("connect() in db.rs is slow", ["db.rs::connect"]),
        ("Always use `with_backoff`.", ["src/client.py::with_backoff"]),
        ("Call Db::migrate() first", ["db.rs::Db.migrate"]),
        ("connect() and `close` have two definitions", []),
        ("with_backoff is neither marked as code nor placed", []),
        ("json.send() is someone else's", []),
        ("Keys are in .env, not in missing/file.py or ../x", []),
    ],
)
def test_text_cites_what_it_plainly_names(checkout, text, citations):
    assert checkout.named_by(text) == citations


def test_an_explicit_symbol_narrows_the_file_that_the_text_names(checkout):
    cited = cite(checkout.root, ["db.rs::connect"], "db.rs is slow")
    assert list(cited) == ["db.rs::connect"]


def test_plain_prose_starts_no_process_and_no_parser(checkout):
    program = (
        "import pathlib, sys; from rememo.core.citations.citing import cite;"
        "sys.addaudithook(lambda event, _: event == 'subprocess.Popen' and sys.exit(event));"
        "assert not cite(pathlib.Path(sys.argv[1]), [], sys.argv[2]);"
        "assert 'tree_sitter' not in sys.modules"
    )
    text = "We use PostgreSQL and/or Node.js 20.1 (e.g. for user_id), in the test(s)."
    subprocess.run([sys.executable, "-c", program, checkout.root, text], check=True)
