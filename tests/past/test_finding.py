"""Search with filters and across projects, and reading around a hit."""

import pytest

from rememo import Memory
from rememo.api.view import View
from rememo.errors import BadInput, NotFound
from support.past_sessions import PastSession, commit_at
from support.user import git, make_repository


def test_filters_apply_before_the_limit(memory, repo, shop):
    folder = memory.write("first", "Even even even.").path.removesuffix("first.md")
    for number in range(400):
        with open(f"{folder}n{number}.md", "w") as file:
            file.write(f"Even even even {number}.")

    def kinds(**filters):
        return [hit.kind for hit in memory.search("even", 2, **filters).hits]

    assert kinds() == kinds(kind="note") == ["note", "note"]
    assert (kinds(kind="message"), kinds(kind="commit")) == (["message"], ["commit"])
    assert (
        sorted(kinds(until="2024-03-05")) == sorted(kinds(file="till.py")) == ["commit", "message"]
    )
    assert kinds(since="2024-03-06", kind="message") == kinds(file="elsewhere.py") == []
    with pytest.raises(BadInput, match="note, message"):
        kinds(kind="chat")


def test_with_a_filter_no_query_gives_the_newest(memory, shop):
    assert [hit.ref for hit in memory.search("", kind="commit").hits] == [shop.fix, shop.start]
    assert [hit.ref for hit in memory.search("", kind="commit", since="2024-01-01").hits] == [
        shop.fix
    ]


def test_a_commit_is_found_by_its_hash_with_its_author_and_files(memory, repo, shop):
    many = {f"data/{number}.txt": "x" for number in range(40)}
    large = commit_at(repo, "2024-04-01T09:00:00Z", f"Follow up {shop.fix[:7]}", many, "Till Team")

    for spelling in (shop.fix[:7], shop.fix.upper(), f"what was {shop.fix[:9]} for?"):
        hit = memory.search(spelling).hits[0]
        assert (hit.ref, hit.author, hit.files, hit.weak) == (shop.fix, "Test", ("till.py",), False)
    shown = memory.show(f"commits/{large[:7]}")
    assert (shown.author, set(shown.files)) == ("Till Team", set(many))


def test_a_hit_that_holds_little_of_the_query_is_marked(memory, user, shop):
    assert not memory.search("nightly export").hits[0].weak
    assert all(hit.weak for hit in memory.search("kubernetes ingress certificate export").hits)
    assert "weak match" in user.run("search", "kubernetes ingress certificate export").stdout


def test_partial_words_find_every_kind_in_any_letter_case(memory, repo):
    memory.write("office", "Das BÜROGEBÄUDE in Łódź")
    PastSession(repo, "s1").user("Перенести БЮДЖЕТИРОВАНИЕ into the bürogebäude")
    commit_at(repo, "2024-01-01T09:00:00Z", "Close the Bürogebäude migration [50%]")
    memory.import_("transcripts")

    def kinds(query):
        return sorted(hit.kind for hit in memory.search(query).hits if not hit.weak)

    assert kinds("bürogeb") == kinds("GEBÄUDE") == ["commit", "message", "note"]
    assert (kinds("бюджет"), kinds("ŁÓD"), kinds("close migrati")) == (
        ["message"],
        ["note"],
        ["commit"],
    )
    assert kinds("b*e") == kinds("[a-z]ro") == []
    assert memory.forget(match="łÓdŹ").key == "project:office"


def test_an_error_is_found_with_what_was_said_next(memory, shop):
    trace = "".join(f"  File ledger_{n}.py, in nightly_export_{n}\n" for n in range(40))

    hit = memory.search(f"{trace}ValueError: cannot quantize a negative tip").hits[0]

    assert (hit.key, hit.name, hit.weak) == (
        shop.rounding.key,
        "error",
        False,
    ) and "$ pytest" in hit.text
    assert "even cent" in memory.show(hit.key, around=hit.ref, context=1).body


def test_a_hit_deep_in_a_conversation_is_read_with_its_neighbours(memory, user, repo):
    session = PastSession(repo, "long-1")
    for number in range(60):
        session.user(f"Question {number}.").assistant(f"Answer {number}. {'Filler. ' * 100}")
    session.user("And the walrus?").assistant("It sleeps.").user("Thanks.")
    memory.import_("transcripts")
    (hit,) = memory.search("walrus").hits

    near = user.json("show", hit.key, "--around", hit.ref, "--context", "1")

    assert near["body"].startswith("[2024-03-05 11:59] assistant: Answer 59.")
    assert near["body"].endswith(
        "12:00] user: And the walrus?\n\n[2024-03-05 12:01] assistant: It sleeps."
    )
    assert (near["earlier"], near["later"]) == (119, 1)
    assert memory.show(hit.key, around=hit.ref[:8], context=0).messages[0].ref == hit.ref
    with pytest.raises(NotFound, match="no message 'absent'"):
        memory.show(hit.key, around="absent")


@pytest.fixture
def depot(tmp_path):
    with Memory(make_repository(tmp_path / "depot")) as other:
        other.write("ports", "The walrus listens on 7200.")
        other.remember("I call every walrus Sir.", scope="personal")
        PastSession(tmp_path / "depot", "depot-1").user("Feed the walrus.").assistant("Fed.")
        other.import_("transcripts")
        yield other


def projects(found):
    return sorted(hit.project for hit in found.hits)


def test_another_project_is_searched_only_when_asked_or_listed(memory, depot):
    assert projects(memory.search("walrus")) == [""]
    everywhere = memory.search("walrus", all_projects=True)
    assert projects(everywhere) == ["", "depot", "depot"]
    (hit,) = [hit for hit in everywhere.hits if hit.kind == "message"]
    assert "Fed." in memory.show(hit.key, around=hit.ref, project=hit.project).body

    memory.config_set("project.sources", ["depot", "gone"])
    listed = memory.search("walrus", kind="message")
    assert projects(listed) == ["depot"] and "gone was not searched" in listed.warnings[0]
    depot.config_set("mode", "off")
    assert projects(memory.search("walrus", all_projects=True)) == [""]


def test_a_guest_reaches_no_other_project(memory, repo, depot):
    memory.config_set("project.sources", ["depot"])
    guest = Memory(repo, agent="ci", view=View(guest=True))

    assert projects(guest.search("walrus", all_projects=True)) == [""]
    with pytest.raises(NotFound):
        guest.show("ports", project="depot")


def test_a_treeless_clone_has_its_commits_and_fetches_nothing(repo, shop, tmp_path):
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=tree:0", repo.as_uri(), "treeless")
    packs = sorted((tmp_path / "treeless/.git/objects/pack").iterdir())
    clone = Memory(tmp_path / "treeless")

    assert clone.search("start till", kind="commit").hits[0].ref == shop.start
    assert "partial clone" in clone.why("till.py").warnings[0]
    assert "partial clone" in clone.search("start", file="till.py").warnings[0]
    assert sorted((tmp_path / "treeless/.git/objects/pack").iterdir()) == packs


def test_a_repository_that_git_refuses_is_reported(memory, repo, monkeypatch):
    commit_at(repo, "2024-01-01T09:00:00Z", "Start the till")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")

    assert "safe.directory" in memory.search("till").warnings[0]
    assert any("safe.directory" in warning for warning in memory.reindex().warnings)
