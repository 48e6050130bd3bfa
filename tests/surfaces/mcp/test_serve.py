import http.client
import json
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from urllib.parse import urlsplit

import pytest

from rememo.api import tokens
from rememo.core.events import Actor
from rememo.core.home import Home
from rememo.store.workspace import Workspace
from rememo.surfaces.mcp.http import MAX_REQUEST_BYTES
from support.machines import memory_on
from support.user import REMEMO, User, commit, files_holding, make_repository


class Server:
    def __init__(self, home, url):
        self.home, self.url = home, url

    def grant(self, folder, *, write=False, personal=False):
        with closing(Workspace(folder, Actor(), home=Home(self.home))) as workspace:
            name = os.urandom(4).hex()
            return tokens.issue(workspace, name, write=write, personal=personal).token

    def post(self, token, method="tools/list", params=None, **headers):
        headers |= {"Content-Type": "application/json"}
        headers |= {"Accept": "application/json, text/event-stream"}
        headers |= {"Authorization": f"Bearer {token}"} if token else {}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params or {}})
        with closing(http.client.HTTPConnection(urlsplit(self.url).netloc, timeout=60)) as link:
            link.request("POST", "/mcp", body, headers)
            response = link.getresponse()
            return response.status, response.read().decode()

    def call(self, token, tool, **arguments):
        status, body = self.post(token, "tools/call", {"name": tool, "arguments": arguments})
        assert status == 200, body
        answer = json.loads(body)
        return (
            answer["error"]["message"]
            if "error" in answer
            else answer["result"]["content"][0]["text"]
        )


@contextmanager
def serving(home, *options):
    command = [*REMEMO, "serve", "--json", "--port", "0", *options]
    env = {**os.environ, "REMEMO_HOME": str(home), "HOME": str(home), "REMEMO_MODE": ""}
    with subprocess.Popen(command, env=env, cwd=home, stdout=subprocess.PIPE) as process:
        try:
            yield Server(home, json.loads(process.stdout.readline())["url"])
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), "--rate", "100") as running:
        yield running


@pytest.fixture
def owner(server, repo):
    with memory_on(server.home, repo) as memory:
        memory.write("plan", "Invoices round half to even.")
        yield memory


def test_a_token_works_from_its_grant_until_it_is_revoked(server, owner, repo):
    user, env = User(repo), {"REMEMO_HOME": str(server.home)}
    token = user.run("serve", "grant", "builder", "--write", env=env).stdout.strip()
    assert server.url.startswith("http://127.0.0.1:")
    assert "half to even" in server.call(token, "search", query="invoices")
    assert "redacted" in server.call(token, "remember", text=f"My token: {token}").lower()
    assert owner.log().entries[0].agent == "builder"
    assert files_holding(server.home, token) == []
    assert "builder" in user.run("serve", "tokens", env=env).stdout
    user.run("serve", "grant", "builder", env=env, status=1)
    user.run("serve", "revoke", "builder", env=env)
    assert server.post(token)[0] == 401


@pytest.mark.parametrize("token", [None, "wrong", "rmo_" + "a" * 43, "é"])
def test_a_wrong_or_missing_token_gets_nothing(server, owner, token):
    status, body = server.post(token, "tools/call", {"name": "read", "arguments": {"key": "plan"}})
    assert (status, json.loads(body)["error"]["code"]) == (401, "unauthorized")


def test_a_read_token_cannot_write(server, owner, repo):
    token = server.grant(repo)
    tools = json.loads(server.post(token)[1])["result"]["tools"]
    assert [tool["name"] for tool in tools] == ["search", "read"]
    assert "No tool 'forget'" in server.call(token, "forget", key="plan")
    assert "half to even" in server.call(token, "read", key="plan")


def test_other_projects_and_the_personal_scope_are_out_of_reach(server, owner, repo, tmp_path):
    with memory_on(server.home, make_repository(tmp_path / "bank")) as bank:
        path = bank.write("merger", "The zebra merger is open.", type="task").path
        owner.config_set("project.sources", [bank.status().project_id])
    owner.write("personal:health", "I am allergic to zebra.")
    owner.append("slots/persona", "Speak like a zebra.")
    token = server.grant(repo, write=True)
    keys = ["", "merger", path, f"../{path.split('/')[-2]}/merger", "personal:health", "health"]
    keys += ["slots/", "slots/persona", "personal:slots/", "healt"]
    answers = [server.call(token, "read", key=key) for key in keys]
    answers += [
        server.call(token, "search", query="zebra merger allergic"),
        server.call(token, "remember", text="A fact.", scope="personal"),
        server.call(token, "remember", text="A fact.", supersedes="personal:health"),
        server.call(token, "forget", key="personal:health"),
    ]
    assert "zebra" not in "".join(answers)
    assert all(answer.startswith("not_found") for answer in answers[-3:])
    assert "allergic" in server.call(server.grant(repo, personal=True), "read", key="health")


def test_the_servers_files_cannot_be_probed(server, owner, repo):
    commit(repo, "Start", {"tax.py": "def hidden_rate(): ...\n"})
    token = server.grant(repo, write=True)
    answers = {
        server.call(token, "remember", text="x", cite=c) for c in ("tax.py::hidden", "no.py")
    }
    assert len(answers) == 1 and "not available" in answers.pop()
    server.call(token, "remember", key="probe", text="Look at `tax.py`.")
    assert owner.show("probe").cites == ()


def test_a_token_does_not_pass_to_another_repository_at_the_same_path(server, owner, repo):
    commit(repo, "Start")
    owner.close()
    token = server.grant(repo)
    repo.rename(repo.with_name("moved"))
    commit(make_repository(repo), "The zebra merger")
    assert "Ask for a new token" in server.call(token, "search", query="zebra")


@pytest.mark.parametrize("mode", ["read-only", "off"])
def test_modes_apply(server, owner, repo, mode):
    token = server.grant(repo, write=True)
    server.call(token, "search", query="invoices")
    owner.config_set("mode", mode)
    assert server.call(token, "remember", text="A fact.").startswith("read_only")
    assert ("half to even" in server.call(token, "read", key="plan")) == (mode == "read-only")


def test_size_rate_and_web_pages_are_refused(server, repo):
    token = server.grant(repo)
    assert server.post(token, **{"Content-Length": str(MAX_REQUEST_BYTES + 1)})[0] == 413
    assert server.post(token, Origin="https://example.invalid")[0] == 403
    assert any(server.post(token, "ping")[0] == 429 for _ in range(1000))
    assert server.post(server.grant(repo))[0] == 200


def test_concurrent_clients_lose_no_write(server, owner, repo):
    token, lines = server.grant(repo, write=True), [f"line {n}" for n in range(32)]
    with ThreadPoolExecutor(32) as pool:
        list(pool.map(lambda line: server.call(token, "edit", key="plan", text=line), lines))
    assert sorted(owner.show("plan").body.split("\n")[1:]) == sorted(lines)


def test_a_port_in_use_is_named(server, user):
    port = urlsplit(server.url).port
    assert f"port {port}" in user.run("serve", "--port", port, status=1).stderr
