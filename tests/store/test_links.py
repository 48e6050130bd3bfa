"""Every command agrees on which note a link names."""

import unicodedata

import pytest

from rememo.records import Link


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
