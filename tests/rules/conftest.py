import pytest

from support.host_sessions import ClaudeCode


class Agent(ClaudeCode):
    def held(self, command="", tool="Bash", **fields):
        """The reason with which the call is sent back; empty if it goes through."""
        reply = self.reply("before_tool", tool_name=tool, tool_input={"command": command}, **fields)
        answer = reply.get("hookSpecificOutput", {})
        assert answer.get("permissionDecision", "deny") == "deny"
        return answer.get("permissionDecisionReason", "")

    def finish(self, **fields):
        self.assistant("Done.")
        return self.reply("turn_end", **fields).get("reason", "")


@pytest.fixture
def new_agent(repo):
    def start(prompt="Ship it."):
        agent = Agent(repo)
        agent.user(prompt)
        return agent

    return start


@pytest.fixture
def agent(new_agent):
    return new_agent()
