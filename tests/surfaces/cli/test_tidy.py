from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rememo.core import clock
from rememo.core.events import Actor
from rememo.core.language.compare import NearCopies
from rememo.store.index import links
from rememo.store.state import injections
from rememo.store.state.injections import Injection, SentItem
from rememo.store.workspace import Workspace
from support.user import commit


@pytest.fixture
def workspace(repo):
    with closing(Workspace(repo, Actor())) as opened:
        yield opened


@pytest.fixture
def untidy(memory, repo):
    commit(repo, "Start", {"ports.yml": "port: 1\n"})
    memory.write("lint", "Lint with ruff.", name="Linting")
    memory.write("lint-again", "lint with ruff")
    memory.write("cache-a", "The session cache lives in Redis and expires after ten minutes.")
    memory.write("cache-b", "The session cache lives in Redis and expires after twenty minutes.")
    memory.write("ports", "Ports are listed in a file.", cite="ports.yml")
    memory.write("deploy", "See [[Linting]] and [[rollback]], and test with `[[ -f x ]]`.")
    commit(repo, "Move", {"ports.yml": "port: 2\n"})


def found(result, field="findings"):
    return [(finding["kind"], finding["key"].removeprefix("project:")) for finding in result[field]]


def test_everything_is_listed_and_nothing_changes_without_a_yes(rememo, untidy, home):
    before = {path: path.read_bytes() for path in home.rglob("*.md")}
    assert found(rememo("tidy")) == [
        ("duplicate", "lint-again"),
        ("similar", "cache-a"),
        ("stale", "ports"),
        ("dead-link", "deploy"),
    ]
    assert {path: path.read_bytes() for path in home.rglob("*.md")} == before


def test_a_yes_retires_only_duplicates_and_can_be_undone(rememo, untidy, memory):
    result = rememo("tidy", "--yes")
    assert found(result, "retired") == [("duplicate", "lint-again")]
    copy = memory.show("lint-again")
    assert (copy.status, copy.body) == ("retired", "lint with ruff")
    memory.restore("lint-again", result["retired"][0]["version"])
    assert memory.show("lint-again").status == "active"
    named = rememo("tidy", "--only", "stale", "--only", "dead-link", "--yes")
    assert found(named, "retired") == [("stale", "ports")]


def test_notes_that_differ_in_title_scope_or_type_are_not_duplicates(rememo, memory):
    memory.write("a", "7100", name="Staging port")
    memory.write("b", "7100", name="Metrics port")
    memory.write("personal:c", "7100")
    memory.write("d", "7100", type="task")
    assert rememo("tidy", "--yes")["retired"] == []


def test_a_note_that_changed_after_it_was_listed_is_left_alone(untidy, memory):
    def choose(listed):
        memory.append("lint-again", "And format with it too.")
        return listed.findings

    result = memory.tidy(only="duplicate", choose=choose)
    assert (result.retired, len(result.warnings)) == ((), 1)
    assert memory.show("lint-again").status == "active"


def test_a_copy_that_says_when_or_where_it_matters_is_no_duplicate(memory):
    for key, field in {"a": {"when": "a 502"}, "b": {"path": "api/*"}}.items():
        memory.write(key, "Restart the gateway.", **field)
    assert memory.tidy(yes=True).retired == ()


@given(st.lists(st.sets(st.sampled_from(["x1", "x2", "x3", "x4", "x5", "x6", "x7"]), min_size=1)))
def test_near_copies_are_those_that_a_comparison_of_all_pairs_finds(texts):
    copies = NearCopies([" ".join(words) for words in texts])
    for position, ours in enumerate(texts):
        earlier = enumerate(texts[:position])
        near = [
            n
            for n, theirs in earlier
            if 4 * len(ours & theirs) >= 3 * max(map(len, (ours, theirs)))
        ]
        assert list(copies.before(position)) == near


def test_a_note_is_unused_only_as_far_back_as_the_audit_goes(rememo, memory, workspace):
    memory.write("new", "Written today.")
    for name in ("used", "unused"):
        Path(workspace.folder, f"{name}.md").write_text(f"---\nupdated: 2001-01-01\n---\n{name}")
    assert rememo("tidy", "--only", "unused")["findings"] == []
    start = clock.days_ago(45)
    sent = Injection("recall", "prompt", "text", (SentItem("project:x"), SentItem("project:used")))
    injections.record(workspace.state, workspace.project.id, workspace.actor, sent)
    workspace.state.run("UPDATE audit SET time = ? WHERE action = 'recall'", [start])
    (finding,) = rememo("tidy", "--only", "unused")["findings"]
    assert finding["key"] == "project:unused"
    assert finding["reason"].endswith(start[:10])


def test_links_resolve_alike_singly_and_all_at_once(memory, workspace):
    memory.write("a/b/c", "Deep.", name="Deep Note")
    memory.write("personal:a/b/c", "Shadowed.")
    memory.write("personal:own", "Mine.")
    targets = ["c", "b/c", "a/b/c.md", "deep note", "personal:a/b/c", "own", "a", "none"]
    memory.write("hub", " ".join(f"[[{target}]]" for target in targets))
    singly = {t: links.Resolver(workspace.index).key_of(t) for t in targets}
    assert {link.target: link.key for link in links.resolved(workspace.index)} == singly
    assert list(singly.values()).count("project:a/b/c") == 4
