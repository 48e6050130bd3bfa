import re

import pytest
from playwright.sync_api import expect

from rememo import Memory
from rememo.errors import Proposed
from support.page_actions import follow, press, text_box
from support.past_sessions import PastSession
from support.transcript import Transcript
from support.user import commit, git, make_repository

pytestmark = pytest.mark.browser


def tell(memory, tmp_path, *sayings):
    for number, said in enumerate(sayings):
        transcript = Transcript(tmp_path / f"s{number}.jsonl").user(said).assistant("Understood.")
        memory.checkpoint(host="claude-code", transcript=transcript.path)
        memory.jobs_run()


def test_the_page_opens_on_what_waits_and_what_is_open(page, memory, tmp_path):
    narrow = "From now on, always run the tests before a commit."
    tell(memory, tmp_path, narrow, narrow.replace("tests", "tests and the linter"))
    memory.todo_set([{"id": "1", "content": "Port the till", "status": "pending"}])
    page.goto("")
    expect(page.locator("blockquote")).to_contain_text(["tests before", "and the linter"])
    expect(page.locator(".rows")).to_contain_text("Port the till")
    expect(page.locator("main")).to_contain_text("rememo install")
    press(page.locator("form", has_text="linter"), "Accept")
    follow(page, "1 rule")
    expect(page.locator(".rule")).to_contain_text(re.compile("linter.*Said in 1 session", re.S))


def test_a_rule_is_added_and_given_another_moment(page, memory):
    page.goto("rules")
    page.get_by_label("The rule").fill("Open pull requests as drafts.")
    page.get_by_label("Unless the command has").fill("--draft")
    press(page, "Add the rule")
    expect(page.get_by_role("alert")).to_contain_text("need a moment")
    page.get_by_label("Remind again before").fill("gh pr create")
    press(page, "Add the rule")
    expect(page.get_by_label("The rule")).to_have_value("")
    page.get_by_text("Arrives before gh pr create").last.click()
    page.locator(".rule").get_by_label("Remind again before").fill("gh pr create\ngit push")
    press(page, "Change the moment")
    expect(page.get_by_role("status")).to_contain_text("or before git push")
    (rule,) = memory.rule_list().rules
    assert (rule.on, rule.unless) == (("gh pr create", "git push"), ("--draft",))


def test_what_the_brief_has_no_room_for_is_refused_and_the_card_stays(page, memory, tmp_path):
    memory.rule_add("x" * 6470)
    memory.write("ports", "Staging is on 7100, and production is on 7200.")
    tell(memory, tmp_path, "From now on, never push to main without asking.")
    page.goto("note?key=ports")
    press(page, "Pin")
    expect(page.locator("main")).to_contain_text("the brief has room for")
    page.goto("review")
    press(page, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("the brief has room for")
    expect(page.get_by_label("Wording")).to_have_count(1)
    assert len(memory.rule_list().rules) == 1


def test_a_proposal_that_overfills_its_slot_is_refused_and_the_card_stays(page, memory, repo):
    memory.slot_create("style", limit=40)
    memory.append("slots/style", "Use tabs.")
    with Memory(repo, agent="codex") as agent, pytest.raises(Proposed):
        agent.replace("slots/style", "tabs", "four spaces everywhere")
    memory.append("slots/style", "Wrap lines at 100 columns.")
    page.goto("")
    press(page, "Accept")
    expect(page.get_by_role("alert")).to_contain_text("40")
    expect(page.get_by_label("Wording")).to_have_value("Use four spaces everywhere.")
    assert memory.show("slots/style").body.startswith("Use tabs.")


def test_all_proposals_are_accepted_at_once_and_a_rule_is_removed(page, memory, tmp_path):
    tell(memory, tmp_path, "From now on, never push to main.", "From now on, sign every commit.")
    page.goto("")
    press(page, "Accept all 2")
    follow(page, "2 rules")
    page.locator(".rule", has_text="push").get_by_role("link", name="Remove").click()
    press(page, "Forget")
    expect(page.get_by_role("status")).to_contain_text("Forgotten")
    assert [use.text for use in memory.rule_list().rules] == ["From now on, sign every commit."]


def test_the_brief_that_is_tried_is_the_one_that_a_session_starts_with(page, memory, user):
    memory.rule_add("Open pull requests as drafts.")
    memory.remember("Staging is on 7100.")
    page.goto("seen")
    follow(page, "Try a prompt")
    press(page, "Show a new session's brief")
    assert page.locator(".injected").text_content() == user.hook("SessionStart", source="startup")


def test_accepting_one_of_two_changes_to_a_line_tells_of_the_other(page, memory, repo):
    memory.append("slots/guidance", "Deploy on Monday.")
    for day in ("Tuesday", "Friday"):
        with Memory(repo, agent="codex") as agent, pytest.raises(Proposed):
            agent.replace("slots/guidance", "Monday", day)
    page.goto("review")
    press(page.locator("form", has_text="Tuesday"), "Accept")
    expect(page.locator("main")).to_contain_text("It would have made it “Deploy on Friday.”")


def test_saving_a_note_that_was_forgotten_meanwhile_brings_all_of_it_back(page, memory, repo):
    (repo / "ports.py").write_text("PORT = 7200\n")
    memory.write("old", "Staging is on 7100.")
    memory.pin(memory.write("new", "Staging is on 7200.", supersedes="old", cite="ports.py").key)
    page.goto("edit?key=new")
    text_box(page).fill("Staging is on 7300.")
    memory.forget("new")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("brings it back")
    press(page, "Save")
    expect(page.locator("article")).to_have_text("Staging is on 7300.")
    assert (memory.show("new").cites, memory.show("old").status) == (("ports.py",), "retired")
    assert [note.key for note in memory.list(status="pinned").notes] == ["project:new"]


@pytest.mark.parametrize(
    ("choice", "status"),
    [("keep the old one retired", "retired"), ("bring the old one back", "active")],
)
def test_forgetting_a_successor_says_first_what_comes_back(page, memory, choice, status):
    memory.pin(memory.write("personal:old", "I use Vim.").key)
    memory.write("personal:new", "I use Helix.", supersedes="personal:old")
    page.goto("note?key=personal:new")
    follow(page, "Forget…")
    expect(page.locator("main")).to_contain_text("given “I use Vim.”, which is pinned, again")
    expect(page.locator("main")).to_contain_text("applies in every project")
    press(page, f"Forget, and {choice}")
    expect(page.get_by_role("status")).to_contain_text("Forgotten")
    assert memory.show("personal:old").status == status


@pytest.mark.parametrize("status", ["retired", "forgotten"])
def test_notes_out_of_use_are_found_by_their_when_lines_and_keys(page, memory, status):
    memory.write("infra/ports", "Staging is on 7100.", when="the deploy hangs", status="retired")
    memory.write("other", "Invoices round to even.", status="retired")
    for key in ("infra/ports", "other") if status == "forgotten" else ():
        memory.forget(key)
    for query in ("deploy hangs", "project:infra/ports"):
        page.goto(f"notes?status={status}&q={query}")
        expect(page.locator("[data-row]")).to_have_text([re.compile("Staging")])


def test_stop_recalling_shows_and_stops_the_message_that_was_recalled(page, memory, user, repo):
    prompt = "Why does the staging gateway listen on port 7200?"
    answer = "The staging gateway listens on port 7200 because the proxy took 7100."
    PastSession(repo, "old").user("Draw a logo.").assistant("Drawn.").user(prompt).assistant(answer)
    memory.import_("transcripts")
    memory.recall(prompt)  # which indexes the conversation
    assert "proxy took" in user.hook("UserPromptSubmit", prompt=prompt)
    page.goto("seen")
    page.locator(".reasons li", has_text="proxy took").get_by_role("link", name="Stop").click()
    expect(page.locator("header.head")).to_contain_text(answer)
    press(page, "Stop this message")
    expect(page.get_by_role("status")).to_contain_text("no longer recalled")
    assert "proxy" not in memory.recall("Did the proxy take port 7100 from the gateway?").text
    found = [hit.text for hit in memory.search("gateway proxy").hits]
    assert prompt in found and answer not in found and memory.search("logo").hits


def test_one_message_is_found_stopped_and_its_conversation_forgotten(page, memory, repo):
    session = PastSession(repo, "s1").user("Where is staging?").assistant("Staging is on 7100.")
    memory.import_("transcripts")
    page.goto("notes?q=staging")
    page.get_by_label("Said by").select_option("agent")
    expect(page.locator("[data-row]")).to_have_text([re.compile("7100")])
    page.locator("[data-row]").click()
    expect(page.locator(".command")).to_contain_text("claude --resume s1")
    page.goto(f"stop?key={session.key}&ref={memory.search('7100').hits[0].ref}")
    expect(page.locator("header.head")).to_contain_text("Staging is on 7100.")
    press(page, "Stop this message")
    expect(page.get_by_role("status")).to_contain_text("no longer recalled")
    assert [hit.text for hit in memory.search("staging").hits] == ["Where is staging?"]
    memory.forget(session.key)
    assert page.goto(f"note?key={session.key}").ok
    expect(page.get_by_role("heading", name="This was forgotten")).to_be_visible()


def test_why_suggests_the_files_with_a_bare_name(page, repo):
    (repo / "billing").mkdir()
    (repo / "billing/till.py").write_text("a = 1\n")
    git(repo, "add", "-A")
    commit(repo, "Start the till")
    for place in ("till.py", "till.py:1"):
        page.goto(f"why?path={place}")
        expect(page.get_by_role("alert")).to_contain_text("Did you mean billing/till.py?")


def test_another_project_is_asked_the_same_question(page, memory, tmp_path):
    with Memory(make_repository(tmp_path / "blog")) as blog:
        blog.remember("The blog migrated to static pages.")
        blog.remember("Comments are off.")
    page.goto("notes")
    page.get_by_role("searchbox").fill("migrated")
    page.wait_for_url("**/notes?q=migrated")
    page.get_by_label("Project", exact=True).select_option(label="blog")
    expect(page.locator("[data-row]")).to_have_text([re.compile("static pages")])
    page.goto("try")
    page.locator("textarea").fill("Has the blog migrated to static pages?")
    press(page, "Try it")
    page.wait_for_url("**/try?tried=*")
    page.get_by_label("Project", exact=True).select_option(label="blog")
    expect(page.locator("main")).to_contain_text("The blog migrated to static pages.")


def test_imported_notes_have_their_headings_and_links_work_in_topics_and_slots(page, memory, repo):
    (repo / "adr").mkdir()
    (repo / "adr/0001.md").write_text("# Use Postgres\n\nSee [the backups](0002.md).\n")
    (repo / "adr/0002.md").write_text("# Back up nightly\n\nAt two.\n")
    memory.import_("markdown", repo / "adr")
    memory.append("slots/guidance", "Mind [the backups](../adr/0002.md).")
    for address in ("note?key=adr/", "rules"):
        page.goto(address)
        follow(page, "the backups")
        expect(page.locator("header h1")).to_have_text("Back up nightly")
