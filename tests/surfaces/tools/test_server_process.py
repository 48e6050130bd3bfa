"""Which memory a `rememo mcp` process serves, and when it ends."""

from pathlib import Path

import pytest

from rememo import Memory
from support.mcp_client import connect
from support.user import User, make_repository


def test_two_live_projects_each_get_their_own_writes(tmp_path):
    red, blue = (make_repository(tmp_path / name / "api") for name in ("red", "blue"))
    with connect(red) as first, connect(blue) as second:
        first.call("read")
        second.call("edit", key="slots/guidance", text="Blue advice.")
        first.call("edit", key="slots/guidance", text="Red advice.")
    with Memory(red) as one, Memory(blue) as other:
        assert one.show("slots/guidance").body == "Red advice."
        assert other.show("slots/guidance").body == "Blue advice."


def test_the_server_exits_quietly_when_stdin_closes(tmp_path):
    request = '{"jsonrpc": "2.0", "method": "notifications/initialized"}\n'
    assert User(tmp_path).run("mcp", stdin=request).stdout == ""


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_server_started_at_home_serves_the_clients_root(tmp_path, mode):
    clinic = make_repository(tmp_path / "the clinic")
    with connect(Path.home(), roots=[Path.home(), clinic], mode=mode) as agent:
        assert "personal" not in agent.call("remember", text="Visits last twenty minutes.")
    with Memory(clinic) as inside, Memory(Path.home()) as outside:
        assert inside.search("visits").hits and not outside.search("visits").hits


def test_with_no_root_it_keeps_to_the_personal_notes_and_says_so(repo):
    with Memory(Path.home()) as shared:
        shared.remember("Visits last twenty minutes.")
    with connect(Path.home()) as agent:
        assert "outside any project" in agent.call("remember", text="Visits are by bicycle.")
        found = agent.call("search", query="visits")
        assert "bicycle" in found and "twenty" not in found
        agent.call("read")
        agent.refusal("remember", text="Visits are short.", scope="project")
    with Memory(repo) as memory:
        assert [hit.key[:9] for hit in memory.search("visits").hits] == ["personal:"]
