"""What the page says has happened, or would happen, is so."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from rememo import Memory
from rememo.errors import Proposed, RememoError
from support.page_actions import follow, press, text_box
from support.past_sessions import PastSession
from support.user import commit

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("pause", [0, 150])
def test_a_double_click_acts_once_and_reports_success(page, memory, pause):
    def twice(name, said):
        page.get_by_role("button", name=name, exact=True).hover()
        for count in (1, 2):
            page.mouse.down(click_count=count)
            page.mouse.up(click_count=count)
            page.wait_for_timeout(pause)
        expect(page.get_by_role("status")).to_contain_text(said)

    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    memory.write("ports", "first")
    page.goto("edit?key=ports")
    text_box(page).fill("mine")
    twice("Save", "Saved.")
    twice("Pin", "Pinned: new sessions start with it.")
    twice("Forget", "Forgotten.")
    assert [url.rpartition("/")[2] for url in posts] == ["save", "pin", "forget"]


@pytest.mark.parametrize("target", ["History", "Forget"])
def test_the_second_click_of_a_double_click_does_nothing_on_the_next_page(page, memory, target):
    memory.write("ports", "first")
    page.goto("note?key=ports")
    page.get_by_text(target, exact=True).hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    press(page, "Pin")
    expect(page.get_by_role("status")).to_contain_text("Pinned")


def test_a_change_names_the_note_that_it_retires_or_brings_back(page, memory):
    memory.write("old", "Staging is on 7100.")
    memory.write("new", "Staging is on 7200.")
    page.goto("edit?key=new")
    text_box(page).fill("Staging is on 7200.\n- supersedes [[old]]")
    press(page, "Save")
    expect(page.locator(".banner.warn")).to_contain_text("project:old is now retired")
    press(page, "Pin")
    follow(page, "History")
    page.get_by_role("button", name="Restore").last.click()
    expect(page.locator(".banner.warn")).to_contain_text(
        ["project:old is current again", "no longer pinned"]
    )


def test_a_title_that_takes_over_another_notes_links_says_so(page, memory):
    memory.write("steps", "Drain the queue.", name="Deploy")
    memory.write("ports", "See [[Deploy]].")
    page.goto("edit")
    page.get_by_label("Title").fill("Deploy")
    text_box(page).fill("Friday is no day for it.")
    press(page, "Save")
    expect(page.locator(".banner.warn")).to_have_text(
        "[[Deploy]] now leads to this note and not to project:steps, in project:ports."
    )


def test_a_superseded_note_is_not_said_to_be_pinned_or_active(page, memory):
    memory.write("old", "Staging is on 7100.")
    page.goto("note?key=old")
    new = memory.remember("Staging is on 7200.", supersedes="old")
    press(page, "Pin")
    expect(page.locator("main")).to_contain_text("it was not pinned")
    page.wait_for_url("**/note?*")
    page.reload()
    expect(page.locator(".toolbar > :visible")).to_have_text(["Edit", "History", "Forget"])
    follow(page, "Edit")
    page.get_by_label("Status").select_option("active")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was changed")
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"note?key={new.key}")
    follow(page, "Forget…")
    press(page, "Forget, and bring the old one back")
    expect(page.locator(".banner.warn")).to_contain_text("project:old is current again")


def test_filters_find_what_a_crowd_of_notes_would_hide(page, memory, repo):
    folder = Path(memory.write("task", "Renew the gateway's key.", type="task").path).parent
    for number in range(300):
        (folder / f"n{number}.md").write_text(f"Gateway gateway {number}.", encoding="utf-8")
    memory.write("old", "ŻÓŁWIE used the gateway.", status="retired")
    padding = "It took a long afternoon of reading old logs and asking around. " * 3
    commit(repo, f"Retry at the gateway in ŁÓDŹ\n\n{padding}", {"a.py": ""})
    PastSession(repo, "s1").user(f"Is the gateway in KRAKÓW down? {padding}").assistant("No.")
    memory.import_("transcripts")
    for query, expected in {
        "q=gateway&type=message": "Is the gateway",
        "q=gateway&type=commit": "Retry at",
        "q=gateway&type=task": "Renew",
        "q=gatew&status=open": "Renew",
        "status=open": "Renew",
        "type=commit": "Retry at",
        "q=krakó": "KRAKÓW",
        "q=łód&scope=project": "ŁÓDŹ",
        "q=żółw&status=retired": "ŻÓŁWIE",
    }.items():
        page.goto(f"notes?{query}")
        expect(page.locator("[data-row]").first).to_contain_text(expected)


def test_trying_a_prompt_shows_candidates_survives_back_and_says_why_it_is_silent(page, memory):
    memory.remember("Staging listens on port 7200.", name="Staging port")
    page.goto("try")
    page.get_by_label("Prompt").fill(prompt := "Which port does staging listen on?")
    press(page, "Try it")
    expect(page.locator("[data-row]")).to_contain_text("Staging listens on port 7200.")
    page.wait_for_url("**/try?tried=*")
    assert "staging" not in page.url
    page.locator("[data-row]").click()
    expect(page.locator("h1")).to_have_text("Staging port")
    page.go_back()
    expect(page.get_by_label("Prompt")).to_have_value(prompt)
    expect(page.locator(".injected")).to_contain_text("7200")
    memory.config_set("recall.budget", 200)
    page.reload()
    expect(page.locator("main")).to_contain_text("does not fit the 200 characters")
    expect(page.locator("main")).not_to_contain_text("no room")
    memory.config_set("recall.enabled", False)
    page.reload()
    expect(page.locator("main")).to_contain_text("Recall is off")
    expect(page.locator("main")).not_to_contain_text("would be given")


def test_a_reason_names_only_words_that_were_sent(page, memory):
    padding = "as was agreed on a long afternoon of reading old logs and asking around"
    memory.write("a", f"The staging gateway listens on port 7200, {padding}. " * 2)
    memory.append("a", f"Zeppelin has the keys, {padding}, {padding}.")
    memory.config_set("recall.budget", 360)
    page.goto("try?prompt=Which port does the staging gateway listen on, zeppelin?")
    sent = page.locator(".injected").inner_text().lower()
    reason = page.locator("[data-row] small").inner_text().partition("shares ")[2]
    assert ("zeppelin" in sent) != ("gateway" in sent)
    assert reason and all(word in sent for word in reason.split(", "))


def test_history_has_each_change_in_order_with_its_author(page, memory, repo):
    with Memory(repo, agent="gemini") as agent:  # Writing over the user's note would wait.
        agent.write("ports", "Staging is on 7100.", name="Ports")
    with Memory(repo, agent="codex") as agent:
        agent.write("ports", "Staging is on 7200.", force=True, name="Port", when="which port")
    page.goto("history?key=ports")
    press(page, "Restore")
    press(page, "Pin")
    follow(page, "History")
    authors = [re.compile(f"by {name}") for name in ("web", "web", "codex", "gemini")]
    expect(page.locator(".version .bar:first-child")).to_have_text(authors)
    pinned, restored, by_agent, _ = page.locator(".version").all()
    expect(pinned.locator(".fields")).to_have_text("pinned yes")
    expect(restored.locator(".added")).to_have_text("Staging is on 7100.")
    expect(by_agent.locator("ins")).to_have_text(["Port", "which port"])
    expect(by_agent.locator(".added")).to_have_text("Staging is on 7200.")


def test_a_new_title_names_the_links_that_it_breaks_and_links_lists_them(page, memory):
    memory.write("deploy", "Drain the queue.", name="Deploy steps")
    memory.write("ports", "See [[Deploy steps]] for `ports.yml`. It has the order.")
    page.goto("edit?key=deploy")
    page.get_by_label("Title").fill("Releasing")
    press(page, "Save")
    expect(page.locator(".banner.warn")).to_have_text(
        "[[Deploy steps]] no longer leads to this note, in project:ports."
    )
    follow(page, "Notes")
    follow(page, "Links")
    expect(page.locator(".dead li")).to_contain_text("[[Deploy steps]] in See Deploy steps")
    page.locator(".dead a").click()
    expect(page.locator("h1")).to_have_text("See Deploy steps for ports.yml.")


def test_names_and_globs_are_not_taken_for_emphasis(page, memory):
    names = (
        "Keep pkg/__init__.py, _version_.py, src/**/*.py, *.md, docs/*.txt, *_test.go, fix/*, "
        r"2*3*4, 2**8, f(**kwargs), C:\Users\me\.config, \\host\share and &lt;"
    )
    memory.append("slots/guidance", f"{names} **short** and _plain_.")
    page.goto("rules")
    expect(page.locator(".slot .prose")).to_have_text(f"{names} short and plain.")
    expect(page.locator(".slot .prose :is(strong, em)")).to_have_text(["short", "plain"])
    memory.remember(f"{names} **short**")
    page.goto("notes")
    expect(page.locator(".snippet")).to_contain_text(f"{names} short")


def test_one_change_is_one_card_with_its_message_and_stays_rejected(page, memory, repo):
    memory.append("slots/guidance", "Never push to main.")
    PastSession(repo, "s1").user("How do I run one test here?").assistant("With pytest.")
    memory.import_("transcripts")
    added = "Run one test like this:\n```sh\npytest -k name\n```"
    with Memory(repo, agent="claude-code", session="s1") as agent:
        agent.append("slots/guidance", added)
    page.goto("review")
    expect(page.locator(".proposal")).to_have_count(1)
    expect(page.locator(".diff .added")).to_have_text(added)
    expect(page.locator("blockquote")).to_have_text("How do I run one test here?")
    page.locator("figcaption a").click()
    expect(page.locator(".message[aria-current]")).to_contain_text("How do I run one test")
    page.go_back()
    press(page, "Reject")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    with Memory(repo, agent="codex") as agent, pytest.raises(RememoError, match="rejected"):
        agent.append("slots/guidance", added)
    assert memory.show("slots/guidance").body == "Never push to main."


def test_an_agents_deletion_of_a_rule_is_a_card_with_no_wording(page, memory, repo):
    memory.append("slots/guidance", "Never push to main.\nAsk before migrating.")
    with Memory(repo, agent="codex") as agent, pytest.raises(Proposed):
        agent.replace("slots/guidance", "Never push to main.\n", "")
    page.goto("review")
    expect(page.locator(".diff .removed")).to_have_text("Never push to main.")
    expect(page.locator("textarea")).to_have_count(0)
    press(page, "Accept")
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    assert memory.show("slots/guidance").body == "Ask before migrating."


def test_a_pin_that_the_brief_has_no_room_for_is_not_promised(page, memory):
    memory.pin(memory.write("long", "A long rule. " * 400).key)
    memory.config_set("brief.budget", 4000)
    page.goto("rules")
    expect(page.locator(".banner.warn")).to_contain_text("no room for project:long")
    expect(page.locator("main")).not_to_contain_text("Every session starts")


def test_a_pin_on_a_slot_that_another_hides_is_not_promised(page, memory):
    memory.slot_create("rules", scope="personal", pinned=False)
    memory.append("personal:slots/rules", "Use tabs.")
    memory.slot_create("rules", scope="project")
    memory.append("project:slots/rules", "Use spaces.")
    page.goto("note?key=personal:slots/rules")
    press(page, "Pin")
    expect(page.get_by_role("status")).to_have_text("Pinned. This applies in every project.")
    assert "tabs" not in memory.brief().text


def test_forget_promises_no_history_where_none_is_kept(page, memory):
    memory.config_set("history.versions", 0, global_=True)
    memory.write("ports", "first")
    page.goto("note?key=ports")
    press(page, "Forget")
    expect(page.get_by_role("status")).to_contain_text("No history is kept")
    expect(page.locator("h1")).to_have_text("Notes")


def test_history_credits_no_one_with_text_older_than_it_and_shows_accepting(page, memory, repo):
    memory.config_set("history.versions", 1, global_=True)
    memory.append("slots/guidance", "Never push to main.")
    with Memory(repo, agent="codex") as agent:
        agent.append("slots/guidance", "Ask before migrating.")
    page.goto("rules")
    follow(page, "Review")
    press(page, "Accept")
    expect(page.get_by_role("status")).to_contain_text("Accepted")
    page.goto("history?key=slots/guidance")
    accepted, by_agent = page.locator(".version").all()
    expect(accepted.locator(".fields")).to_have_text("unreviewed lines 1")
    expect(by_agent).to_contain_text("Never push to main.")
    expect(by_agent.locator(".added")).to_have_count(0)


# Users' browsers keep whole pages for Back. Playwright's `go_back` hangs on such a page.
@pytest.mark.parametrize("browser", [["--disable-back-forward-cache"]], indirect=True)
def test_back_does_not_show_a_note_as_it_was_before_a_save(page, memory):
    memory.write("ports", "first")
    page.goto("note?key=ports")
    follow(page, "Edit")
    text_box(page).fill("second")
    press(page, "Save")
    expect(page.get_by_role("status")).to_have_text("Saved.")
    page.evaluate("history.go(-2)")
    expect(page.get_by_role("status")).to_have_count(0)
    expect(page.locator("article")).to_have_text("second")


def test_a_card_that_was_decided_elsewhere_gives_its_wording_back(page, memory, repo):
    with Memory(repo, agent="codex") as agent:
        agent.append("slots/guidance", "Ask before migrating.")
    page.goto("review")
    page.get_by_label("Wording").fill("Ask before every migration.")
    memory.review_reject(memory.review().proposals[0].id)
    press(page, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("decided elsewhere")
    expect(page.get_by_label("Your wording")).to_have_value("Ask before every migration.")
