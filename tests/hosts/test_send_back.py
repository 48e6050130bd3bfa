"""What each host is told when a rule is due. Eight of them are also run, in `real_hosts/`."""

import json

import pytest

from rememo import hosts
from support.hooked import fire

RULE = "Never push on a Friday."


def payload(name, moment, folder, **fields):
    event = next(event for event, its in hosts.get(name).moments.items() if its == moment)
    where = {"workspace_roots": [str(folder)]} if name == "cursor" else {"cwd": str(folder)}
    return {"hook_event_name": event, "session_id": "s1", **where, **fields}


@pytest.mark.parametrize("name", hosts.NAMES)
def test_a_call_is_sent_back_and_never_approved(name, user, repo):
    user.run("rule", "add", RULE, "--on", "git push")
    push = {"tool_name": hosts.get(name).shell_tools[0], "tool_input": {"command": "git push"}}
    held = json.dumps(fire(name, payload(name, "before_tool", repo, **push)))
    assert RULE in held and "allow" not in held
    assert fire(name, payload(name, "before_tool", repo, **push)) == {}


@pytest.mark.parametrize(
    ("name", "final", "first"),
    [
        ("cursor", {"loop_count": 1}, {"loop_count": 0, "status": "completed"}),
        ("cursor", {"status": "aborted"}, {"loop_count": 0, "status": "completed"}),
        ("copilot", {"stop_hook_active": True}, {"stop_hook_active": False}),
        ("pi", {}, {"stop_hook_active": False}),  # An older bridge would drop the reason.
    ],
)
def test_a_finish_is_sent_back_only_where_the_agent_can_go_on(name, final, first, repo):
    def reply(fields):
        host = hosts.get(name)
        return host.send_back(host.event(payload(name, "turn_end", repo, **fields)), RULE)

    assert reply(final) == {}
    assert RULE in json.dumps(reply(first))
