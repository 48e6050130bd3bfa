import pytest
from playwright.sync_api import expect

from rememo import Memory
from support.page_actions import press, text_box
from support.past_sessions import PastSession
from support.transcript import Transcript
from support.user import make_repository

pytestmark = pytest.mark.browser

SCRIPTS = (
    "<script>window.ran = 1</script></textarea><img src=x onerror='window.ran = 1'>"
    '"><svg onload="window.ran = 1"> [a](javascript:window.ran=1) ![b](static/logo.svg) {{ 6 * 7 }}'
)


def test_search_follows_typing_and_filters_across_projects(page, memory, tmp_path):
    memory.remember("Run migrations before the deploy.", type="decision")
    memory.remember("Invoices round half to even.")
    with Memory(make_repository(tmp_path / "blog")) as other:
        other.remember("The blog migrated to static pages.")
    rows = page.locator("[data-row]")
    page.goto("notes")
    expect(rows).to_have_count(2)
    page.keyboard.type("/migr")
    expect(rows).to_contain_text(["Run migrations"])
    expect(rows).to_have_count(1)
    page.get_by_label("All projects").check()
    expect(rows).to_have_count(2)
    page.get_by_label("Type").select_option("project")
    expect(rows).to_have_count(1)
    page.get_by_role("searchbox").press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("article")).to_have_text("The blog migrated to static pages.")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("migr")
    expect(rows).to_contain_text(["The blog"])


def test_a_note_is_edited_with_the_keyboard_alone(page, memory):
    memory.write("ports", "Staging is on 7100.", type="decision")
    page.goto("note?key=ports")
    page.keyboard.press("e")
    page.wait_for_url("**/edit?*")
    text_box(page).fill("Staging is on **7200**.\nŁódź ✓ 東京")
    page.keyboard.press("Control+Enter")
    expect(page.locator("article strong")).to_have_text("7200")
    shown = memory.show("ports")
    assert (shown.body, shown.type) == ("Staging is on **7200**.\nŁódź ✓ 東京", "decision")


def test_a_conflict_shows_both_texts_and_loses_neither(page, memory):
    memory.write("ports", "first")
    page.goto("edit?key=ports")
    text_box(page).fill("mine")
    memory.write("ports", "theirs", force=True)
    press(page, "Save")
    expect(page.locator("#theirs")).to_have_text("theirs")
    expect(text_box(page)).to_have_value("mine")
    assert memory.show("ports").body == "theirs"
    press(page, "Save")
    expect(page.locator("article")).to_have_text("mine")
    assert [v.body for v in memory.history("ports").versions] == ["mine", "theirs", "first"]


@pytest.mark.parametrize(("address", "button"), [("edit", "Save"), ("try", "Try it")])
def test_typed_text_stays_on_the_page_when_the_server_has_stopped(page, server, address, button):
    page.goto(address)
    box = page.locator("textarea").first
    box.fill("an hour of thought")
    server.stop()
    server.thread.join()
    press(page, button)
    expect(page.get_by_role("alert")).to_contain_text("not answering")
    expect(box).to_have_value("an hour of thought")


def test_history_shows_the_change_and_restores_even_a_forgotten_note(page, memory):
    memory.write("ports", "Staging is on 7100.")
    memory.replace("ports", "7100", "7200")
    page.goto("history?key=ports")
    expect(page.locator(".diff mark")).to_have_text(["7100", "7200"])
    press(page, "Restore")
    expect(page.locator("article")).to_have_text("Staging is on 7100.")
    press(page, "Forget")
    expect(page.get_by_role("status")).to_contain_text("Forgotten")
    assert memory.list().notes == ()
    page.goto("notes?status=forgotten")
    page.locator("[data-row]").click()
    page.get_by_role("button", name="Restore").first.click()
    expect(page.get_by_role("status")).to_have_text("Restored.")
    assert memory.show("ports").body == "Staging is on 7100."


def test_proposals_are_reworded_accepted_and_rejected(page, memory, tmp_path):
    transcript = Transcript(tmp_path / "s1.jsonl").user("From now on, never push to main.")
    transcript.assistant("Understood.").user("From now on, always write commits in French.")
    memory.checkpoint(host="claude-code", transcript=transcript.path)
    memory.jobs_run()
    page.goto("review")
    page.locator("form", has_text="French").get_by_role("button", name="Reject", exact=True).click()
    expect(page.get_by_label("Wording")).to_have_count(1)
    page.get_by_label("Wording").fill("Never push to main; open a pull request.")
    page.get_by_label("Scope").select_option("personal")
    press(page, "Accept")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    assert "Never push to main; open a pull request." in memory.brief().text
    assert [n.key for n in memory.list(scope="personal").notes] != []
    assert not any("French" in n.summary for n in memory.list().notes if n.type != "checkpoint")


def test_a_note_full_of_script_tags_is_text_on_every_page(page, memory, repo):
    memory.write("plain", "Nothing special.")
    memory.write("odd", "first", name=SCRIPTS, description=SCRIPTS)
    memory.append("odd", f"{SCRIPTS} [[plain]] [[<b id=x>]]")
    with Memory(repo, agent="codex") as agent:
        agent.append("slots/guidance", SCRIPTS)
    session = PastSession(repo, "s1").user(f"Look: {SCRIPTS}").edit(repo / "a.py")
    session.assistant(f"{SCRIPTS} `{SCRIPTS}`\n```\n{SCRIPTS}\n```")
    memory.import_("transcripts")
    for address in (
        *("notes", "notes?q=script", "note?key=odd", "history?key=odd", "edit?key=odd"),
        *("rules", "review", "links", "try?brief=yes", "stop?key=odd"),
        *("timeline", "seen", "why?path=a.py", f"note?key={session.key}"),
    ):
        page.goto(address)
        assert "<script>window.ran = 1</script>" in page.locator("main").text_content(), address
        made = "main :is(script, img, [onload], #x, [href^=javascript])"
        assert (page.locator(made).count(), page.evaluate("window.ran")) == (0, None), address


def test_no_page_is_wider_than_a_narrow_window(page, memory, repo):
    text = f"{'x' * 300}\n\n```\n{'y' * 300}\n```\n[[other]] [[{'w' * 150}]]"
    memory.write("long", text, name="z" * 120, when="v" * 120)
    memory.write("other", "Short.")
    session = PastSession(repo, "s1", branch=f"feature/{'b' * 120}").user(text)
    session.edit(repo / f"{'f' * 120}.py").assistant(text)
    memory.import_("transcripts")
    page.set_viewport_size({"width": 360, "height": 700})
    for address in (
        *("notes", "note?key=long", "history?key=long", "edit?key=long", "rules", "links"),
        *("timeline", "seen", f"why?path={'f' * 120}.py", f"note?key={session.key}"),
        *("try?brief=yes", "stop?key=long", f"stop?addon={'a' * 40}"),
    ):
        assert page.goto(address).status == 200
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
