import socket

import pytest

from rig.model import ScriptedModel


@pytest.fixture
def model(monkeypatch):
    """On loopback, where the libraries' clients find it."""
    scripted = ScriptedModel(socket.socket())
    monkeypatch.setenv("ANTHROPIC_BASE_URL", scripted.url)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield scripted
    scripted.close()


@pytest.fixture(autouse=True)
def no_tracing(monkeypatch):
    for name in ("LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2"):
        monkeypatch.setenv(name, "false")
