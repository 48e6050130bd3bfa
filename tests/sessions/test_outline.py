"""What a conversation's entries add up to."""

from types import SimpleNamespace

import pytest

from rememo.core.entries import Entry
from rememo.core.format import blocks
from rememo.core.format.checkpoint import EVIDENCE, Checkpoint
from rememo.sessions.checkpoint import from_outline
from rememo.sessions.outline import Outline

EDIT = ("edit", "app.py")


def after(*events):
    """An event is (kind, text), or (command, exit status). The outline is stored after each."""
    stored = SimpleNamespace(outline={}, entries=list, entries_at=lambda seqs: {})
    for number, (first, second) in enumerate(events):
        outline, is_command = Outline.of(stored), not isinstance(second, str)
        given = ("command", first, "", second) if is_command else (first, second)
        outline.add(Entry(str(number), *given))
        outline.put_into(stored)
    return from_outline(Outline.of(stored))


@pytest.mark.parametrize(
    "events",
    [
        [("pytest", 1)],
        [("pytest", 1), EDIT],
        [("pytest", 1), ("pytest -k one", 0)],
        [("pytest", 1), EDIT, ("ruff format .", 0)],
        [("pytest", 1), ("git commit -am WIP", 0)],
        [("pnpm --filter web test", 1), ("eslint .", 0)],
        [("cmake --build out", 2), ("ctest", 0)],
        [("pytest", 1), ("pip install pytest", 0)],
        [("make lint && make test", 2), ("make lint", 0)],
        [("grep -q x a && ./deploy.sh", 1), ("ls", 0)],
        [("bash -lc 'source .env; cargo test'", 101)],
        [("./check.sh", 3), *((f"tool run {n}", 0) for n in range(40))],
        [("cargo test", 101), ("user", "Why is that?"), ("assistant", "A race.")],
    ],
    ids=str,
)
def test_a_check_that_still_failed_is_unfinished(events):
    command, status = events[0]
    assert after(*events).unfinished == [f"`{command}` fails (exit {status})"]


@pytest.mark.parametrize(
    "events",
    [
        [("pytest -q", 1), ("pytest", 0)],
        [("pytest tests/a.py::one -x", 1), ("uv run pytest tests", 0)],
        [("pytest", 1), EDIT, ("pytest 2>&1 | tail -3", 0)],
        [("go test ./store -run One", 1), EDIT, ("just test", 0)],
        [("pytest", 1), EDIT, ("make check", 0)],
        [("npm test -- cart", 1), ("npm test", 0)],
        [("python -m pytest", 1), ("python3 -m pytest", 0)],
        [("Get-Content src/app.py", 1), ("curl localhost/healthcheck", 7)],
        [("npm run lint", 1), EDIT, ("git commit -am 'Ship it'", 0)],
        [("make test", 2), *[("user", "Something else now.")] * 3],
        [("git merge origin/main", 1)],
        [("gh pr checks", 8)],
        [("cd app && grep -rn x .", 1)],
        [("make 2>&1 | grep error", 1)],
        [("tracker close 12", 1)],
        [(f"tracker close 12 --reason 'The build passes. {'And so on. ' * 30}'", 1)],
        [("docker logs billing-test-db", 1)],
        [(r"find gone \( -name '*.test.ts' -o -name '*.spec.ts' \)", 1)],
        [("./serve.sh", 130)],
        [("tmux --session review-e2e", 1)],
        [("for d in src test; do ls $d; done", 2)],
        [("python - <<'EOF'\nimport it's; test\nEOF", 1)],
        [("plan", "[ ] Add the index"), *[("user", "Something else now.")] * 3],
        [("plan", "[-] Add the index")],
        [("assistant", "One test still fails. Next I will fix it.")],
    ],
    ids=str,
)
def test_nothing_else_is(events):
    assert after(*events).unfinished == []


def test_a_status_that_is_not_the_works_own_is_unknown():
    hidden = ["pytest -q | tail -3", "make || true", "tox; echo done", "tsc | head && echo ok"]
    hidden += ["for p in a b; do go vet $p; done", "nox; status=$?"]
    shown = ["set -o pipefail; mypy | tail", "cat a | jest", "rspec -e 'a | tail'"]
    checks = after(*((command, 0) for command in hidden + shown)).checks
    assert [check.status for check in checks] == [None] * 6 + [0] * 3


def test_a_turn_keeps_its_closing_answer_and_a_longer_report():
    report = "The lock is taken twice. " * 40
    said = after(
        *(("user", "Why does it hang?"), ("assistant", "Let me look."), ("assistant", report)),
        *(("assistant", "Noting that."), ("assistant", "That is all."), ("notice", "")),
        *(("assistant", "The build finished."), ("user", "Fix it."), ("assistant", "Editing.")),
        *(EDIT, ("user", "Stop.")),
    ).exchange
    assert [message.text for message in said] == [
        *("Why does it hang?", report.strip(), "That is all.", "The build finished."),
        *("Fix it.", "Editing.", "Stop."),
    ]


@pytest.mark.parametrize("last", ["All done.", "Now let me update the tests:", "Which fix?"])
def test_a_closing_line_does_not_replace_what_the_turn_found(last):
    found = "The totals differ because each line is rounded before the sum is taken. " * 2
    said = after(("user", "Why?"), ("assistant", found), EDIT, ("assistant", last)).exchange
    assert [message.text for message in said[1:]] == [found.strip(), last]


MAIN = "Now replace the polling in the uploader with a file watcher."
FOLLOW_UP = "And is the debounce interval used everywhere by now?"
DONE = ("assistant", "Done.")


def test_the_objective_is_the_work_and_not_an_opening_chore():
    aims = after(
        *(("user", "hi"), ("user", "Pull the latest main, please."), DONE),
        *(("user", MAIN), ("assistant", "Shall I use inotify?"), ("user", "yes"), EDIT, DONE),
        ("title", "Pull main"),
    ).aims
    assert aims == (MAIN, "Pull main")


def test_a_follow_up_leads_the_objective_only_while_it_is_open():
    events = [("user", MAIN), EDIT, DONE, ("user", FOLLOW_UP), EDIT, EDIT]
    assert after(*events, DONE).aims == (MAIN, f"Most edits followed: {FOLLOW_UP}")
    assert after(*events, ("pytest", 1), DONE).aims == (FOLLOW_UP, f"Began with: {MAIN}")


def test_a_very_long_session_keeps_its_start_its_end_and_the_users_longer_words():
    turns = [
        event
        for n in range(300)
        for event in (
            ("user", "Keep the ids stable." if n == 9 else "go"),
            ("assistant", f"Step {n}."),
        )
    ]
    checkpoint = after(("user", "Port the importer."), *turns)
    texts = [message.text for message in checkpoint.exchange]
    assert {"Port the importer.", "Keep the ids stable.", "Step 299."} <= set(texts)
    assert len(texts) + checkpoint.more_messages == 601 and len(texts) < 200


@pytest.mark.parametrize("colon", [":", "："])
def test_a_lead_in_is_no_finding_in_any_script(colon):
    lead_in = ("assistant", "集計の処理を読んで、丸めの位置を確かめます" * 7 + colon)
    assert len(after(("user", "Why?"), lead_in, EDIT, ("assistant", "Done.")).exchange) == 2
    assert after(("user", "Why?"), lead_in).aims == ("Why?",)


def test_commands_that_are_no_checks_are_not_listed_as_checks():
    checkpoint = after(("tracker close 12", 0), ("tracker --help", 0), ("pytest --help", 0))
    text = checkpoint.render()
    assert text.endswith("## Other commands\n- `tracker close 12`: exit 0") and "check" not in text
    assert Checkpoint.parse(blocks.replace("", EVIDENCE, text)) == checkpoint


def test_open_steps_say_if_the_agent_closed_a_turn_of_work_without_updating_them():
    def parsed(*events):
        text = after(("user", "Add the index."), *events).render()
        return Checkpoint.parse(blocks.replace("", EVIDENCE, text))

    plan, answer = ("plan", "[/] Add the index"), ("assistant", "There.")
    lagging = parsed(plan, EDIT, answer)
    assert "[/] Add the index\n- (The agent worked on without updating" in lagging.render()
    assert lagging.unfinished == ["[/] Add the index"] and len(lagging.exchange) == 2
    for events in [(plan, EDIT), (EDIT, plan, answer), (("plan", "[x] Add it"), EDIT, answer)]:
        assert "without updating" not in parsed(*events).render()
