"""Every command agrees on which note a link names."""

import unicodedata

import pytest

from rememo.records import Link
from support.user import commit


@pytest.mark.parametrize(
    "written",
    [
        "[[łódź office]]",
        f"[[{unicodedata.normalize('NFD', 'ŁÓDŹ OFFICE')}]]",
        "[[Places/Lodz]]",
        "[[LODZ.md#desks]]",
        "| where | [[lodz\\|the office]] |",
    ],
)
def test_a_link_resolves_for_show_backlinks_check_and_tidy(memory, written):
    memory.write("places/lodz", "Third floor.", name="Łódź Office")
    memory.write("hub", written)
    assert memory.show("hub").links == (Link("links_to", "project:places/lodz"),)
    assert memory.show("places/lodz").backlinks == (Link("links_to", "project:hub"),)
    assert memory.check(strict=True).problems == memory.tidy().findings == ()


def test_a_link_is_a_backlink_only_of_the_note_that_it_leads_to(memory):
    memory.write("tone", "Short.")
    memory.write("personal:tone", "Long.")
    memory.write("titled", "Other.", name="Tone")
    memory.write("hub", "[[Tone]] and [[nowhere]]")
    assert [len(memory.show(k).backlinks) for k in ("tone", "personal:tone", "titled")] == [1, 0, 0]
    assert memory.check(strict=True).problems == ("project:hub has a dead link: [[nowhere]].",)
    assert [finding.kind for finding in memory.tidy().findings] == ["dead-link"]


def test_a_title_leads_to_the_current_note_of_two_that_have_it(memory):
    memory.write("a", "Use port 7100.", name="Ports")
    memory.write("b", "Use port 7200.", name="Ports", supersedes="a")
    memory.write("c", "See [[Ports]].")
    assert [link.key for link in memory.show("b").backlinks] == ["project:c"]


def keys_linked(memory, key):
    return [(link.key, link.exists) for link in memory.show(key).links]


@pytest.mark.parametrize(
    "written",
    [
        "[it](set%20up.md)",
        "[it](<set up.md>)",
        "[it](set up.md)",
        '[it](./Set%20Up.MD#ports "The title")',
        "[`it`](../web/set%20up.md?plain=1)",
        "[![badge](badge.svg)](set%20up.md)",
        "[it][1]\n\n[1]: <set up.md> 'The title'",
        "1. Steps\n\n    - [it](set%20up.md)",
        "[[./set up#ports|it]]",
    ],
)
def test_a_path_leads_from_the_folder_of_its_note_for_every_reader(memory, written):
    for folder in ("", "api/", "web/"):
        memory.write(f"{folder}set up", f"About {folder}")
    memory.write("web/start", written)
    assert keys_linked(memory, "web/start") == [("project:web/set up", True)]
    assert memory.show("web/set up").backlinks == (Link("links_to", "project:web/start"),)
    assert memory.show("set up").backlinks == memory.tidy(only="dead-link").findings == ()


@pytest.mark.parametrize(
    "written",
    [
        "[it](https://example.invalid/gone.md) [it](//example.invalid/gone.md) [it](#gone.md)",
        "![it](gone.png) ![[gone.png]] [it](src/gone.py)",
        "`[it](gone.md)` ``a ` [[gone]]`` \\[it](gone.md) [[#heading]]",
        "> ~~~\n> [it](gone.md)\n> ~~~",
        "Run:\n\n    [[ -f gone ]]",
        "[it](../../gone.md) [it](/tmp/gone.md) [it](C:\\gone.md)",
        "[it](docs/guide.md) [it](../docs/guide.md)",
    ],
)
def test_code_addresses_images_and_the_repository_s_files_are_no_links(memory, repo, written):
    commit(repo, "Start", {"docs/guide.md": "A guide."})
    memory.write("web/start", written)
    assert memory.show("web/start").links == memory.check(strict=True).problems == ()


def test_a_path_is_dead_though_another_folder_has_such_a_note(memory):
    memory.write("api/setup", "Run uvicorn.")
    memory.write("web/start", "See [it](setup.md).")
    assert [finding.reason for finding in memory.tidy().findings] == [
        "[[./setup.md]] names no note"
    ]


def test_titles_with_a_hash_commits_and_unwritten_slots_resolve(memory, repo):
    made = commit(repo, "Start", {"a.py": ""})
    memory.write("sharp", "Braces on their own line.", name="C# style")
    memory.write("c", "Tabs.")
    memory.write(
        "hub", f"[[C# style]] [[c# style#braces]] [[commits/{made[:7]}]] [[persona]] [[C#]]"
    )
    sharp, heading, found, slot, dead = keys_linked(memory, "hub")
    assert sharp == heading == ("project:sharp", True)
    assert memory.show(found[0]).type == "commit"
    assert (slot, dead) == (("personal:slots/persona", True), ("C#", False))


def test_links_follow_the_names_that_an_import_changes(memory, tmp_path):
    memory.write("docs/setup", "A note that was here first.")
    files = {
        "a.md": "[one](setup.md#top) [two](web/%20why.md) `[code](setup.md)`",
        "setup.md": "Run make.",
        "web/ why.md": "[back](../setup.md)",
    }
    for name, text in files.items():
        (path := tmp_path / "docs" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    memory.import_("markdown", tmp_path / "docs")
    setup, why = (memory.show(link.key) for link in memory.show("docs/a").links)
    assert setup.body == "Run make." and keys_linked(memory, why.key) == [(setup.key, True)]
    assert "#top)" in (body := memory.show("docs/a").body) and "`[code](setup.md)`" in body
    memory.import_("markdown", tmp_path / "docs")
    assert memory.show("docs/a").body == body and len(memory.list().notes) == 4
