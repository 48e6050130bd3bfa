"""After `/cd`, a session's work and recall are the other repository's."""

import pytest

from rememo import Memory
from support.host_sessions import ClaudeCode
from support.user import make_repository


@pytest.fixture
def billing(tmp_path):
    with Memory(make_repository(tmp_path / "billing")) as opened:
        opened.append("slots/guidance", "Refunds need a second signature.")
        yield opened


def move(session, folder):
    session.user(f"<command-name>/cd</command-name>\n<command-args>{folder}</command-args>")
    session.folder = folder


def said(memory, session):
    return memory.show(f"conversations/claude-code/{session.id}").body


@pytest.mark.parametrize("has_prompt_hook", [True, False])
def test_each_project_keeps_its_own_part(memory, billing, repo, tmp_path, has_prompt_hook):
    session = ClaudeCode(repo)
    session.start()
    session.turn("Fix the cart badge.")
    session.user("Tidy the basket.")  # Interrupted, so no hook reports its end.
    move(session, tmp_path / "billing")
    if has_prompt_hook:
        assert "second signature" in session.fire("prompt", prompt="Make payouts idempotent.")
    session.turn("Make payouts idempotent.")
    move(session, repo)
    session.turn("Rename the checkout.")
    billing.import_("transcripts", session.path)
    words = ("badge", "basket", "payouts", "checkout")
    assert [word in said(memory, session) for word in words] == [True, True, False, True]
    assert [word in said(billing, session) for word in words] == [False, False, True, False]


def test_the_agents_own_cd_moves_nothing(memory, billing, repo, tmp_path):
    session = ClaudeCode(repo)
    session.start()
    session.command(f"cd {tmp_path / 'billing'}")
    session.folder = tmp_path / "billing"
    assert "signature" not in session.fire("prompt", prompt="Do refunds need a second signature?")
    session.turn("Make payouts idempotent.")
    assert "payouts" in said(memory, session) and not billing.search("payouts").hits
