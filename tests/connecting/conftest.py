import pytest

from support.host_sessions import SESSIONS


@pytest.fixture(params=SESSIONS)
def new_session(request):
    """Makes a session of each host in turn."""
    return SESSIONS[request.param]


@pytest.fixture
def session(new_session, repo):
    return new_session(repo)


@pytest.fixture
def checkpoints(memory):
    return lambda: [memory.show(note.key).body for note in memory.list(type="checkpoint").notes]
