"""Nothing that was typed or stored is lost through the page."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from rememo import Memory
from rememo.errors import Proposed
from support.page_actions import follow, press, text_box
from support.user import commit, make_repository

pytestmark = pytest.mark.browser


def test_going_back_after_a_save_cannot_overwrite_a_later_line(page, memory):
    memory.write("ports", "first")
    page.goto("edit?key=ports")
    text_box(page).fill("mine")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    memory.append("ports", "appended")
    page.go_back()
    expect(text_box(page)).to_have_value("mine\nappended")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Nothing was changed.")
    assert memory.show("ports").body == "mine\nappended"


@pytest.mark.parametrize("way", ["reload", "back"])
def test_unsaved_text_comes_back_with_the_version_that_it_began_from(page, memory, way):
    memory.write("ports", "first")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("edit?key=ports")
    text_box(page).fill("mine")
    memory.append("ports", "appended")
    if way == "reload":
        page.reload()
    else:
        follow(page, "Rules")
        page.go_back()
    expect(text_box(page)).to_have_value("mine")
    press(page, "Save")
    expect(page.locator("#theirs")).to_have_text("first\nappended")
    page.wait_for_url("**/edit?*")
    page.reload()  # The other text is no longer on the page, so Save must show it again.
    expect(text_box(page)).to_have_value("mine")
    press(page, "Save")
    expect(page.locator("#theirs")).to_have_text("first\nappended")
    page.wait_for_url("**/edit?*")
    page.reload()
    follow(page, "Discard it")
    expect(text_box(page)).to_have_value("first\nappended")


def test_a_repeat_keeps_the_title_and_description_of_the_note(page, memory):
    memory.write("ports", "Staging is on 7100.", name="Ports", description="Where", when="port")
    page.goto("edit")
    text_box(page).fill("Staging is on 7100.")
    press(page, "Save")
    expect(page.get_by_role("status")).to_contain_text("already said so")
    shown = memory.show("ports")
    assert (shown.name, shown.description, shown.when) == ("Ports", "Where", ("port",))


@pytest.mark.parametrize("address", ["edit", "edit?supersedes=old"])
def test_a_repeat_with_another_description_loses_neither(page, memory, address):
    memory.write("old", "Staging is on 7000.")
    memory.write("ports", "Staging is on 7100.", description="Where")
    page.goto(address)
    text_box(page).fill("Staging is on 7100.")
    page.get_by_label("Description").fill("Mine")
    press(page, "Save")
    expect(page.get_by_text("Until now it was described as “Where”.")).to_be_visible()
    assert memory.show("ports").description == "Mine"


def test_when_lines_paths_and_the_last_day_are_edited_and_shown(page, memory):
    memory.write("deploy", "Drain the queue first.", when="old line", path="old/**")
    page.goto("edit?key=deploy")
    page.get_by_label("Comes up for").fill("the deploy hangs\n\nlock wait timeout\n")
    page.get_by_label("Files that it governs").fill("")
    page.get_by_label("Last day").fill("2999-04-05")
    press(page, "Save")
    expect(page.locator("aside q")).to_have_text(["the deploy hangs", "lock wait timeout"])
    expect(page.locator("aside")).to_contain_text("2999-04-05")
    assert memory.show("deploy").paths == ()


def test_superseding_checks_the_version_and_carries_the_pin_and_citations(page, memory, repo):
    commit(repo, "Start", {"ports.yml": "port: 1\n"})
    memory.write("ports", "Staging is on 7100.", cite="ports.yml", when="which port")
    page.goto("note?key=ports")
    press(page, "Pin")
    follow(page, "Supersede")
    text_box(page).fill("Staging is on 7200.")
    memory.append("ports", "So is the demo.")
    press(page, "Save")
    expect(page.locator("#theirs")).to_contain_text("So is the demo.")
    press(page, "Save")
    expect(page.locator(".banner.warn")).to_contain_text("is pinned, as project:ports was")
    new = memory.show(memory.list().notes[0].key)
    assert (new.cites, new.when) == (("ports.yml",), ("which port",))
    page.goto("note?key=ports")
    expect(page.locator(".toolbar > :visible")).to_have_text(["Edit", "Unpin", "History", "Forget"])


def test_a_note_superseded_in_the_meantime_hands_over_to_its_successor(page, memory):
    memory.write("ports", "Staging is on 7100.")
    page.goto("edit?supersedes=ports")
    text_box(page).fill("Staging is on 7300.")
    memory.remember("Staging is on 7200.", supersedes="ports")
    press(page, "Save")
    expect(page.locator("#theirs")).to_have_text("Staging is on 7200.")
    page.on("dialog", lambda dialog: dialog.accept())
    page.wait_for_url("**/edit?*")
    page.reload()
    press(page, "Save")
    expect(page.locator("#theirs")).to_have_text("Staging is on 7200.")
    press(page, "Save")
    expect(page.locator("article")).to_have_text("Staging is on 7300.")
    assert [note.summary for note in memory.list().notes] == ["Staging is on 7300."]


def reword_the_second_of_two_cards(page, repo):
    with Memory(repo, agent="codex") as agent:
        agent.append("slots/guidance", "Run the slow test alone.")
        agent.append("slots/guidance", "Ask before migrating.")
    page.goto("review")
    page.get_by_label("Wording").nth(1).fill("Ask before every migration.")


def test_deciding_one_card_keeps_the_rewording_in_the_others(page, memory, repo):
    reword_the_second_of_two_cards(page, repo)
    page.get_by_role("button", name="Accept", exact=True).first.click()
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    expect(page.get_by_label("Wording")).to_have_value("Ask before every migration.")
    press(page, "Accept")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    body = memory.show("slots/guidance").body
    assert body == "Run the slow test alone.\nAsk before every migration."


def propose(repo, old, new):
    with Memory(repo, agent="codex") as agent, pytest.raises(Proposed):
        agent.replace("slots/guidance", old, new)


def test_a_rewording_outlives_a_card_that_another_decision_removes(page, memory, repo):
    memory.append("slots/guidance", "Never push to main.")
    propose(repo, "Never", "Seldom")
    propose(repo, "Never", "Always")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("review")
    page.get_by_label("Wording").last.fill("Push to main on Mondays.")
    page.get_by_role("button", name="Accept", exact=True).first.click()
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    expect(page.get_by_label("Your wording")).to_have_value("Push to main on Mondays.")
    follow(page, "Discard it")
    expect(page.get_by_label("Your wording")).to_have_count(0)


def test_a_reworded_card_does_not_undo_an_edit_that_it_did_not_show(page, memory, repo):
    rules = "Use tabs.\nTest first.\nAsk before migrating.\nKeep it short.\nPush to main."
    memory.append("slots/guidance", rules)
    propose(repo, rules, proposed := rules.replace("tabs", "spaces").replace("main", "dev"))
    page.goto("review")
    page.get_by_label("Wording").fill(mine := proposed.replace("dev", "a branch"))
    memory.replace("slots/guidance", "migrating", "deleting")
    press(page, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("changed")
    expect(page.locator(".diff")).to_contain_text("deleting")
    expect(page.get_by_label("Wording")).to_have_value(mine)
    page.get_by_label("Wording").fill(mine := mine.replace("migrating", "deleting"))
    press(page, "Accept")
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    assert memory.show("slots/guidance").body == mine


def test_the_switcher_names_the_project_that_save_writes_to(page, memory, tmp_path):
    with Memory(make_repository(tmp_path / "blog")) as blog:
        blog.remember("The blog is static.")
        page.goto("edit?project=blog")
        chosen = page.get_by_label("Project").locator(":checked")
        text_box(page).press_sequentially("Posts are dated.")
        with page.expect_event("dialog") as leaving:
            page.once("dialog", lambda dialog: dialog.dismiss())
            page.get_by_label("Project").select_option(label="shop")
        assert leaving.value.type == "beforeunload"
        expect(chosen).to_have_text("blog")
        press(page, "Save")
        expect(page.get_by_role("status")).to_have_text("Saved.")
        assert (len(blog.list().notes), memory.list().notes) == (2, ())


@pytest.mark.parametrize("form", ["key", "supersedes"])
def test_a_second_try_keeps_what_changed_in_fields_that_were_left_alone(page, memory, form):
    memory.write("ports", "first", name="Ports", description="Where", when="which port")
    page.goto(f"edit?{form}=ports")
    page.get_by_label("Description").fill("Mine")
    memory.write("ports", "first\nappended", name="Theirs", when="no route", force=True)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("nothing was saved")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    (now,) = (memory.show(note.key) for note in memory.list().notes)
    assert (now.body, now.name, now.when) == ("first\nappended", "Theirs", ("no route",))
    assert now.description == "Mine"


@pytest.mark.parametrize(
    ("form", "cause"), [("key", "was forgotten"), ("supersedes", "was removed")]
)
def test_unsaved_text_outlives_its_note_through_a_reload(page, memory, form, cause):
    memory.write("ports", "first")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"edit?{form}=ports")
    text_box(page).fill("an hour of thought")
    memory.forget("ports")
    page.reload()
    expect(text_box(page)).to_have_value("an hour of thought")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text(cause)
    press(page, "Save")
    expect(page.locator("article")).to_have_text("an hour of thought")


def test_a_note_that_was_renamed_during_an_edit_is_not_said_to_be_gone(page, memory):
    file = Path(memory.write("ports", "first").path)
    page.goto("edit?key=ports")
    text_box(page).fill("an hour of thought")
    file.rename(file.with_name("harbours.md"))
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("removed or renamed")
    press(page, "Save")
    expect(page.locator("article")).to_have_text("an hour of thought")
    assert memory.show("harbours").body == "first"


def test_restore_does_not_replace_a_line_that_the_history_did_not_show(page, memory):
    memory.write("ports", "first")
    memory.append("ports", "second")
    page.goto("history?key=ports")
    memory.append("ports", "third")
    press(page, "Restore")
    follow(page, "See what changed")
    expect(page.locator(".added")).to_have_text(["third", "second"])
    assert memory.show("ports").body == "first\nsecond\nthird"


def test_a_windows_file_keeps_its_line_ends_indent_and_unknown_fields(page, memory):
    path = Path(memory.write("notes", "first").path)
    header = "---\r\nname: Żółw 東京\r\ntags: [a, b]\r\ntype: odd\r\n"
    path.write_bytes(f"\ufeff{header}---\r\n    indented\r\n".encode())
    page.goto("edit?key=notes")
    page.locator("textarea[name=text]").press("Control+End")
    page.keyboard.type("\nשלום 😀")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    saved = path.read_bytes().decode()
    assert saved.startswith(header)
    assert saved.endswith("---\r\n    indented\r\nשלום 😀\r\n")


def test_the_editor_says_at_once_that_a_note_cannot_be_saved(page, memory):
    Path(memory.write("odd", "first").path).write_text("---\nname: [a\n---\nb", encoding="utf-8")
    for key in ("odd", memory.slot_create("fixed", read_only=True).key):
        page.goto(f"edit?key={key}")
        expect(page.locator(".banner.warn")).to_contain_text("cannot be saved")


def test_a_rewording_stays_when_another_card_is_decided_with_the_server_gone(page, server, repo):
    reword_the_second_of_two_cards(page, repo)
    server.stop()
    server.thread.join()
    page.get_by_role("button", name="Accept", exact=True).first.click()
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(page.get_by_label("Wording").nth(1)).to_have_value("Ask before every migration.")


def test_two_tabs_keep_their_own_text_and_the_later_save_shows_the_earlier(page, memory):
    memory.write("ports", "first")
    page.goto("edit?key=ports")
    with page.expect_popup() as opening:
        page.evaluate("open(location)")
    other = opening.value
    text_box(page).fill("here")
    text_box(other).fill("there")
    press(other, "Save")
    expect(other.get_by_role("status")).to_have_text("Saved.")
    press(page, "Save")
    expect(page.locator("#theirs")).to_have_text("there")
    expect(text_box(page)).to_have_value("here")
