"""What only Tau has: commands, notices, and a session that is a tree."""

import itertools
import json

import pytest

from rig.waiting import wait_until


@pytest.fixture
def agent(tau, connect):
    return connect(tau)


class Conversation:
    """One running Tau, driven as its front ends drive it."""

    def __init__(self, sandbox):
        self.model = sandbox.model
        self.process = sandbox.start("tau", "--mode", "rpc")
        self.ids = map(str, itertools.count())

    def ask(self, kind, **fields):
        request = next(self.ids)
        self.process.send_json({"id": request, "type": kind, **fields})
        reply = self.process.wait_for_json(id=request)
        assert reply["success"], reply
        return reply.get("data")

    def prompt(self, text):
        settled = self.process.stdout.count('"agent_settled"')
        self.ask("prompt", message=text)
        wait_until(lambda: self.process.stdout.count('"agent_settled"') > settled, "the turn's end")
        return self.model.turns[-1]

    def last_answer(self):
        entries = self.ask("get_entries")["entries"]
        return [entry["id"] for entry in entries if '"assistant"' in json.dumps(entry)][-1]


def test_each_branch_has_its_own_checkpoint(agent, sandbox, store):
    tau = Conversation(sandbox)
    tau.prompt("Speed up the search page.")
    fork = tau.last_answer()
    tau.prompt("Try a cache. Never use Redis.")
    cache_branch = tau.last_answer()

    tau.ask("fork", entryId=fork)
    assert "Redis" not in tau.prompt("Try an index. Never lock the table.").text
    tau.ask("fork", entryId=cache_branch)
    back = tau.prompt("Carry on.")
    assert back.text.count("Never use Redis.") == 1
    assert "lock the table" not in back.text
    tau.process.finish()

    bodies = [store.show(note.key).body for note in store.list(type="checkpoint").notes]
    told = sorted(("Redis" in body, "lock the table" in body) for body in bodies)
    assert told == [(False, True), (True, False)]


def test_commands_and_notices(agent, sandbox, store):
    def command(text):
        process = agent.resume(text).process
        return process.stdout + process.stderr

    assert "checkpoint saved as project:" in agent.run("Fix the CSV export.").process.stderr
    assert "Saved project:" in command("/remember - Exports use semicolons.")
    assert store.show(store.search("semicolons").hits[0].key).origin == "user"
    assert "On the topic" in command("/orient semicolons")
    assert "Saved project:checkpoints/tau-" in command("/checkpoint Quoting is next.")
    (checkpoint,) = store.list(type="checkpoint").notes
    assert "Quoting is next." in store.show(checkpoint.key).body
    assert checkpoint.key in command("/memory")


def test_a_failed_checkpoint_is_announced(agent, sandbox):
    (sandbox.home / ".rememo" / "format").write_text("99")
    run = agent.run("Fix the CSV export.")
    assert "the checkpoint failed" in run.process.stderr
    assert "Done." in run.process.stdout
