import threading
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import pytest

from rememo.surfaces.web.server import Server
from support import chromium

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


class Reply(NamedTuple):
    status: int
    text: str
    headers: dict


class Client:
    def __init__(self, server):
        self.port, self.root = server.port, urlsplit(server.url).path
        self.origin = f"http://127.0.0.1:{server.port}"

    def request(self, method, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        reply = Reply(response.status, response.read().decode(), response.headers)
        connection.close()
        return reply

    def get(self, page, **query):
        return self.request("GET", f"{self.root}{page}?{urlencode(query)}")

    def post(self, page, **form):
        """Follows the redirect."""
        reply = self.request("POST", self.root + page, urlencode(form), Origin=self.origin)
        if reply.status == 303:
            return self.request("GET", self.root + reply.headers["location"])
        return reply


@pytest.fixture
def server(repo):
    started = Server(repo)
    started.thread = threading.Thread(target=started.run)
    started.thread.start()
    yield started
    started.stop()
    started.thread.join()


@pytest.fixture
def client(server):
    return Client(server)


@pytest.fixture(scope="module")
def browser(request):
    """Its parameter lists those of Playwright's own switches that are to be left out."""
    from playwright.sync_api import sync_playwright

    assert chromium.find(), chromium.MISSING
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium.find(),
            args=_QUIET,
            ignore_default_args=getattr(request, "param", []),
        )


@pytest.fixture
def page(browser, server):
    """Fails the test on a script error, a blocked resource, or a request to anywhere else."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    opened = browser.new_page(base_url=server.url)
    faults = []
    opened.on("pageerror", faults.append)
    opened.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    opened.on("request", lambda sent: sent.url.startswith(server.url) or faults.append(sent.url))
    yield opened
    opened.close()
    assert faults == []
