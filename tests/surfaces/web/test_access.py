import json
import os
import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import pytest

from support.user import REMEMO


def test_ui_prints_an_address_on_loopback_that_works_at_once(repo, memory):
    memory.remember("Invoices round half to even.")
    command = [*REMEMO, "ui", "--no-open", "--json"]
    with subprocess.Popen(command, cwd=repo, stdout=subprocess.PIPE) as process:
        try:
            started = json.loads(process.stdout.readline())
            assert started["url"].startswith(f"http://127.0.0.1:{started['port']}/")
            notes = build_opener(ProxyHandler({})).open(f"{started['url']}notes")
            assert b"half to even" in notes.read()
        finally:
            process.terminate()


@pytest.mark.skipif(sys.platform == "win32", reason="BROWSER is split as by a POSIX shell")
def test_the_address_on_the_browsers_command_line_opens_the_page_once(repo):
    env = os.environ | {"BROWSER": f"{sys.executable} -c 'print(\"%s\")'"}
    with subprocess.Popen([*REMEMO, "ui"], cwd=repo, env=env, stdout=subprocess.PIPE) as process:
        try:
            printed, opened = (process.stdout.readline().decode().strip() for _ in range(2))
            assert printed not in opened
            if sys.platform == "linux" and os.getuid() == 0:
                os.seteuid(65534)
                stranger = socket.socket()
                os.seteuid(0)
                with stranger:
                    stranger.connect(("127.0.0.1", urlsplit(opened).port))
                    stranger.sendall(f"GET {urlsplit(opened).path} HTTP/1.0\r\n\r\n".encode())
                    assert b"403" in stranger.recv(20)
            assert build_opener(ProxyHandler({})).open(opened).url == printed
            with pytest.raises(HTTPError, match="403"):
                build_opener(ProxyHandler({})).open(opened)
            with socket.create_connection(("127.0.0.1", urlsplit(opened).port)) as pathless:
                pathless.sendall(b"GET ?a HTTP/1.0\r\n\r\n")
                assert b"307" not in pathless.recv(20)
        finally:
            process.terminate()


def test_a_port_in_use_is_named(user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}" in user.run("ui", "--no-open", "--port", port, status=1).stderr


@pytest.mark.parametrize("path", ["/", "/notes", "/wrong/notes", "/%C3%A9/", "/static/page.js"])
def test_nothing_is_served_without_the_token(client, path):
    reply = client.request("GET", path)
    assert reply.status == 403
    assert client.root not in reply.text


def test_only_loopback_names_are_answered(client):
    assert client.request("GET", client.root, Host=f"example.invalid:{client.port}").status == 403
    assert client.request("GET", client.root, Host=f"localhost:{client.port}").status == 200


@pytest.mark.parametrize("origin", [None, "null", "http://example.invalid", "http://127.0.0.1:1"])
def test_a_form_from_elsewhere_changes_nothing(client, memory, origin):
    headers = {"Origin": origin} if origin else {}
    assert client.request("POST", f"{client.root}save", "text=planted", **headers).status == 403
    assert client.get("save", text="planted").status == 404
    assert memory.list().notes == ()


def test_pages_allow_no_inline_script_and_are_not_cached(client):
    headers = client.get("notes").headers
    assert "default-src 'none'; script-src 'self';" in headers["content-security-policy"]
    assert headers["cache-control"] == "no-store"


@pytest.mark.parametrize("page", ["note", "history", "edit"])
def test_a_key_cannot_leave_its_scope(client, home, memory, page):
    (home / "outside.md").write_text("private", encoding="utf-8")
    reply = client.get(page, key="personal:../outside")
    assert reply.status == 400
    assert "private" not in reply.text
