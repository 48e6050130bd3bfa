"""The process that looks after one agent, for as long as it has messages to answer."""

import os
import sys
from contextlib import closing

from rememo.agents import limits
from rememo.agents.supervisor import Supervisor
from rememo.core.events import Actor
from rememo.core.home import Home
from rememo.store.state import agents
from rememo.store.state.schema import open_state
from rememo.store.workspace import Workspace


def main(agent_id: str) -> None:
    # The transaction waits for the spawner's, in which the agent's record is written.
    with closing(open_state(Home(), patience=60)) as state, state.transaction():
        agent = agents.find(state, agent_id)
    if agent:
        os.environ[limits.MARKER] = agent.id
        with closing(Workspace(agent.directory, Actor(agent.host, "agent"))) as workspace:
            Supervisor(workspace, agent.id).run()


if __name__ == "__main__":
    main(sys.argv[1])
