import json
import shlex
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest

from rememo.errors import Unavailable
from rememo.learn.summarizers import choose
from rememo.learn.summarizers.apis import openai_options
from rememo.learn.summarizers.setup import ModelSetup
from rememo.store.state.queue import Hopeless, Postponed
from rig.waiting import wait_until
from support.summarizer import answer

CHAT = {"choices": [{"message": {"content": "Hello"}, "finish_reason": "stop"}]}
MESSAGE = {"content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hello"}]}
SOON = {"retry-after-ms": "1"}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers, body))
        if not self.server.replies:
            self.server.closing.wait()
            return
        status, headers, reply = self.server.replies.pop(0)
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    """Answers with its `replies`, and hangs when there are none."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.replies, server.closing = [], [], threading.Event()
    server.url = f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.fixture
def ask(tmp_path):
    def run(prompt="Hi", **settings):
        setup = ModelSetup("", "", "small", "", "", 60, tmp_path / "scratch")._replace(**settings)
        return choose(setup, {})(prompt, setup)

    return run


def test_a_command_reads_the_prompt_with_memory_off(ask, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    prompt = "Grüße $(date) " * 50_000
    assert ask(prompt, command='cat; printf "$REMEMO_MODE$CLAUDECODE"') == f"{prompt}off"


@pytest.mark.parametrize(
    ("command", "error"), [("echo Log in first >&2; exit 3", "3.*Log in first"), ("yes", "bytes")]
)
def test_a_command_that_goes_wrong_says_how(ask, command, error):
    with pytest.raises(Unavailable, match=error):
        ask(command=command)


def test_a_timeout_ends_the_whole_process_tree(ask, tmp_path):
    pids = shlex.quote(str(tmp_path / "pids"))
    orphan, leaver = f"(sleep 600 & echo $! >> {pids})", f"setsid sleep 600 & echo $! >> {pids}"
    with pytest.raises(Unavailable, match=r"summarizer\.timeout"):
        ask(command=f"trap '' TERM; {orphan}; {leaver}; wait", timeout=2)
    started = set(map(int, (tmp_path / "pids").read_text().split()))

    def have_ended():
        found = (p for p in psutil.process_iter(["status"]) if p.pid in started)
        return all(process.info["status"] == psutil.STATUS_ZOMBIE for process in found)

    assert len(started) == 2 and wait_until(have_ended, "the children to end")


def test_a_mistake_in_the_settings_is_named(ask, monkeypatch, api):
    monkeypatch.setenv("PATH", "")
    for settings, error in [
        ({"preset": "claud"}, "claude-code"),
        ({"preset": "codex"}, "not on the PATH"),
        ({"preset": "openai", "url": "file:///models"}, r"summarizer\.url"),
        ({"preset": "anthropic", "url": api.url, "key_variable": "UNSET"}, "holds no API key"),
    ]:
        with pytest.raises(Hopeless, match=error):
            ask(**settings)


def test_each_api_gets_its_own_request_and_only_the_key_that_was_named(ask, api, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-the-vendor")
    monkeypatch.setenv("MY_KEY", "dummy")
    api.replies += [(200, {}, CHAT), (200, {}, CHAT), (200, {}, MESSAGE)]
    assert ask(preset="openai", url=api.url) == "Hello"
    assert ask(preset="openai", url=api.url, key_variable="MY_KEY") == "Hello"
    assert ask(preset="anthropic", url=api.url, key_variable="MY_KEY") == "Hello"
    paths, (keyless, bearer, anthropic), bodies = zip(*api.requests, strict=True)
    assert paths == ("/v1/chat/completions", "/v1/chat/completions", "/v1/messages")
    assert (keyless["Authorization"], bearer["Authorization"]) == (None, "Bearer dummy")
    assert (anthropic["x-api-key"], anthropic["anthropic-version"]) == ("dummy", "2023-06-01")
    assert all(body["model"] == "small" and body["max_tokens"] for body in bodies)


@pytest.mark.parametrize("status", [408, 409, 429, 500, 529])
def test_passing_errors_are_retried_twice(ask, api, status):
    api.replies += [(status, SOON, b"")] * 2 + [(200, {}, CHAT)] + [(status, SOON, b"busy")] * 3
    assert ask(preset="openai", url=api.url) == "Hello"
    with pytest.raises(Unavailable, match=f"{status}: busy") as raised:
        ask(preset="openai", url=api.url)
    assert type(raised.value) is Unavailable and not api.replies


@pytest.mark.parametrize(
    ("status", "headers", "error"),
    [
        (401, {}, {"type": "authentication_error"}),
        (307, {"Location": "/elsewhere"}, {}),
        (429, SOON, {"type": "insufficient_quota"}),
        (429, {}, {"details": {"error_code": "enforced_spend_limit_reached"}}),
        (500, {"x-should-retry": "false"}, {}),
    ],
)
def test_lasting_errors_are_not_retried(ask, api, status, headers, error):
    api.replies.append((status, headers, {"error": {"message": "The reason", **error}}))
    with pytest.raises(Hopeless, match="The reason"):
        ask(preset="anthropic", url=api.url)
    assert len(api.requests) == 1


def test_a_long_retry_after_postpones_the_job(ask, api):
    api.replies.append((429, {"retry-after": "900"}, b""))
    before = time.time()
    with pytest.raises(Postponed) as raised:
        ask(preset="openai", url=api.url)
    assert before + 900 <= raised.value.until <= time.time() + 900


@pytest.mark.parametrize(
    ("preset", "reply", "error"),
    [
        ("openai", b"<html>", "JSON"),
        ("openai", MESSAGE, "not a chat completion"),
        ("openai", {"choices": [{"finish_reason": "length"}]}, "cut off"),
        ("anthropic", {**MESSAGE, "stop_reason": "max_tokens"}, "cut off"),
        ("anthropic", [], "not a message"),
    ],
)
def test_a_strange_reply_is_a_clear_error(ask, api, preset, reply, error):
    api.replies.append((200, {}, reply))
    with pytest.raises(Unavailable, match=error):
        ask(preset=preset, url=api.url)


def test_a_server_that_hangs_is_given_up_on(ask, api):
    with pytest.raises(Unavailable, match=r"summarizer\.timeout"):
        ask(preset="openai", url=api.url, timeout=1)


@pytest.mark.parametrize(
    ("preset", "given", "asked"),
    [
        ("openai", "/", "/v1/chat/completions"),
        ("openai", "/chat/completions/", "/v1/chat/completions"),
        ("openai", "/my%2Fmodel?api-version=1", "/v1/my%2Fmodel/chat/completions?api-version=1"),
        ("openai", "/chat/completions?api-version=1", "/v1/chat/completions?api-version=1"),
        ("anthropic", "/messages", "/v1/messages"),
        ("anthropic", "/team/vendor?beta=true", "/v1/team/vendor/v1/messages?beta=true"),
    ],
)
def test_a_url_may_have_a_query_or_the_whole_path(ask, api, preset, given, asked):
    api.replies.append((200, {}, CHAT | MESSAGE))
    assert ask(preset=preset, url=api.url + given, max_tokens=900) == "Hello"
    [(path, _, body)] = api.requests
    assert (path, body["max_tokens"]) == (asked, 900)


@pytest.mark.parametrize(
    ("host", "usual", "chosen", "is_azure"),
    [
        ("api.openai.com", {}, "max_completion_tokens", False),
        ("eu.api.openai.com", {}, "max_completion_tokens", False),
        ("shop.openai.azure.com", {}, "max_completion_tokens", True),
        ("notopenai.com", {"max_tokens": 4096}, "max_tokens", False),
    ],
)
def test_each_host_gets_the_limit_that_it_knows(monkeypatch, host, usual, chosen, is_azure):
    monkeypatch.setenv("MY_KEY", "dummy")
    setup = ModelSetup("", "openai", "small", "", "MY_KEY", 60, None)
    headers, limit = openai_options(host, setup)
    assert (limit, "api-key" in headers) == (usual, is_azure)
    assert openai_options(host, setup._replace(max_tokens=900))[1] == {chosen: 900}


def test_the_limit_is_a_setting(api, memory, session, capture):
    for name, value in {"preset": "anthropic", "url": api.url, "max_tokens": 900}.items():
        memory.config_set(f"summarizer.{name}", value)
    api.replies.append((200, {}, {"content": [{"type": "text", "text": answer()}]}))
    capture(session().user("Fix the CSV export."))
    assert api.requests[0][2]["max_tokens"] == 900


def test_a_gateway_that_refuses_the_older_limit_gets_the_newer(ask, api):
    refusal = {"message": "max_tokens is not for this model; use max_completion_tokens"}
    api.replies += [(400, {}, {"error": refusal}), (200, {}, CHAT)]
    assert ask(preset="openai", url=api.url, max_tokens=900) == "Hello"
    assert api.requests[1][2].keys() == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(
    ("preset", "reply", "error"),
    [
        ("openai", {"choices": [{"message": {"content": None, "refusal": "No."}}]}, "refused.*No"),
        ("openai", {"choices": [{"finish_reason": "content_filter"}]}, "content filter"),
        ("openai", {"error": {"code": 402, "message": "Add credit"}}, "Add credit"),
        ("openai", {"choices": [{"finish_reason": "content_filter: RECITATION"}]}, "filter"),
        ("openai", [{"error": {"code": 404, "message": "No such model"}}], "No such model$"),
        ("openai", {"object": "error", "message": "No such model"}, "No such model$"),
        ("openai", {"error": "Unknown model"}, "Unknown model"),
        ("openai", {"choices": [{"error": {"code": 403, "message": "Flagged"}}]}, "Flagged"),
        ("anthropic", {**MESSAGE, "stop_reason": "refusal"}, "refused"),
        ("anthropic", {"error": {"type": "permission_error", "message": "Not yours"}}, "Not yours"),
    ],
)
def test_a_refusal_inside_a_200_is_named_and_not_retried(ask, api, preset, reply, error):
    api.replies.append((200, {}, reply))
    with pytest.raises(Hopeless, match=error):
        ask(preset=preset, url=api.url)
    assert len(api.requests) == 1


@pytest.mark.parametrize(
    ("status", "refusal"),
    [
        (200, {"choices": [{"message": {"content": None, "refusal": "Not this."}}]}),
        (400, {"error": {"code": "content_filter", "message": "Not this."}}),
        (400, {"error": {"code": "cyber_policy", "message": "Not this."}}),
        (400, {"error": {"message": "Not this. Output blocked by content filtering policy"}}),
    ],
)
def test_a_refused_chunk_is_reported_and_later_turns_are_summarized(
    api, memory, session, capture, status, refusal
):
    memory.config_set("summarizer.preset", "openai")
    memory.config_set("summarizer.url", api.url)
    handoff = {"choices": [{"message": {"content": answer(next_action="Quote the fields")}}]}
    api.replies += [(status, {}, refusal), (200, {}, handoff)]
    capture(said := session().user("Take this malware apart."))
    assert "Not this." in memory.status().last_error
    assert "Quote the fields" in memory.show(capture(said.user("Fix the CSV export."))).body
    assert "malware" not in json.dumps(api.requests[1][2])


def test_a_passing_error_inside_a_200_is_retried(ask, api):
    errors = [{"type": "overloaded_error"}, {"code": 502}]
    api.replies += [*((200, SOON, {"error": error}) for error in errors), (200, {}, MESSAGE)]
    assert ask(preset="anthropic", url=api.url) == "Hello"
