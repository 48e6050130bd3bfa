"""Questions about past work, answered in the browser from imported sessions."""

import pytest
from playwright.sync_api import expect

from rememo import Memory
from rememo.core.period import local_day
from support.page_actions import follow, press
from support.past_sessions import PastSession
from support.user import commit, make_repository

pytestmark = pytest.mark.browser

MONDAY, TUESDAY = "2024-03-04T09:00:00Z", "2024-03-05T09:00:00Z"
ERROR = "sqlite3.OperationalError: database is locked"


@pytest.fixture
def sessions(memory, repo):
    """One that ran on Monday and was resumed on Tuesday, and one of Monday alone."""
    billing = PastSession(repo, "billing", MONDAY).user("Make invoices round half to even.")
    billing.edit(repo / "billing.py").commits(repo, "Round to even", {"billing.py": "EVEN = 1\n"})
    billing.assistant("Totals now use banker's rounding.")
    billing.on(TUESDAY, "export").user("Now export the invoices as CSV files.")
    billing.command("pytest", 1, ERROR).assistant(
        "Two workers shared one file, so each has its own."
    )
    PastSession(repo, "logo", MONDAY).user("Draw a new logo for the shop.").assistant("Drawn.")
    memory.import_("transcripts")
    return billing


def test_a_days_work_leads_to_its_place_in_the_conversation(page, sessions):
    page.goto("timeline")
    expect(page.locator(".moment")).to_have_count(3)
    page.get_by_label("Day").fill(local_day(TUESDAY))
    expect(page.locator(".objective")).to_have_text(["Now export the invoices as CSV files."])
    expect(page.locator(".work")).to_contain_text("each has its own")
    page.locator(".objective").click()
    expect(page.locator(".message[aria-current]")).to_contain_text("Now export")
    assert page.goto("timeline?agent=codex").status == 200
    expect(page.get_by_text("No sessions match")).to_be_visible()


def test_a_changed_file_leads_to_why_it_is_so(page, memory, sessions):
    memory.remember("The tax office asks for this rounding.", cite="billing.py")
    page.goto("timeline")
    page.get_by_text("1 file changed, 1 commit").click()
    follow(page, "billing.py")
    for expected in ("tax office", "Make invoices round", "banker's rounding", "Round to even"):
        expect(page.locator("main")).to_contain_text(expected)
    page.get_by_label("File").fill("billing.py:9")
    press(page, "Look up")
    expect(page.get_by_role("alert")).to_contain_text("no line 9")


def test_a_hit_deep_in_a_conversation_opens_there_between_its_neighbours(page, memory, repo):
    session = PastSession(repo, "long")
    for number in range(120):
        answer = "The **cache** holds `zeppelins`." if number == 70 else f"Answer {number}."
        session.user(f"Question {number}?").assistant(answer)
    memory.import_("transcripts")
    page.goto("notes?q=zeppelins&type=message")
    page.locator("[data-row]").first.click()
    hit = page.locator(".message[aria-current]")
    expect(hit.locator("mark")).to_have_text("zeppelins")
    expect(hit).to_be_in_viewport()
    for neighbour in ("Question 70?", "Question 71?"):
        expect(page.get_by_text(neighbour)).to_be_in_viewport()
    expect(hit.locator("time")).to_contain_text(local_day("2024-03-05T12:21:00Z"))
    expect(page.get_by_text("Question 40?")).to_have_count(0)
    follow(page, "Show earlier")
    expect(page.get_by_text("Question 40?")).to_have_count(1)


def test_a_pasted_error_leads_to_when_it_was_seen_and_what_followed(page, sessions):
    page.goto("notes")
    page.get_by_role("searchbox").fill(ERROR)
    page.locator("[data-row]", has_text="database is locked").first.click()
    expect(page.locator(".message[aria-current]")).to_contain_text("A command failed")
    expect(page.locator(".message[aria-current] + .message")).to_contain_text("shared one file")


@pytest.mark.parametrize(
    ("kind", "button"),
    [("note", "Retire"), ("commit", "Forget the commit"), ("talk", "Forget the conversation")],
)
def test_whatever_an_agent_was_given_can_be_stopped(page, memory, user, repo, kind, button):
    prompt = "Why does the staging gateway listen on port 7200?"
    answer = "The staging gateway listens on port 7200 because the proxy took 7100."
    if kind == "note":
        memory.write("ports of staging", answer)
    elif kind == "commit":
        commit(repo, f"Move the staging gateway to port 7200\n\n{answer}", {"a.py": ""})
    else:
        PastSession(repo, "old").user(prompt).assistant(answer)
        memory.import_("transcripts")
    assert "7200" in memory.recall(prompt).text
    assert "7200" in user.hook("UserPromptSubmit", prompt=prompt)
    page.goto("seen")
    tags = {"note": ["retired"], "commit": ["gone"], "talk": ["gone", "gone"]}  # one for each item
    page.get_by_role("link", name="Stop recalling").last.click()
    press(page, button)
    expect(page.locator(".reasons li > .tag")).to_have_text(tags[kind])
    assert memory.recall(prompt).text == ""


def test_a_pinned_slot_in_the_brief_can_be_unpinned(page, memory, user):
    memory.append("slots/guidance", "Ask before migrating.")
    assert "migrating" in user.hook("SessionStart", source="startup")
    page.goto("seen")
    page.locator("summary").click()
    follow(page, "Stop recalling")
    press(page, "Unpin")
    expect(page.get_by_role("status")).to_have_text("Unpinned.")
    assert "migrating" not in memory.brief().text


@pytest.mark.parametrize("section", ["try", "seen"])
def test_a_recalled_conversation_opens_at_the_recalled_message(page, memory, user, repo, section):
    prompt = "Why does the staging gateway listen on port 7200?"
    session = PastSession(repo, "old").user("Draw a new logo.").assistant("Drawn.").user(prompt)
    session.assistant("The staging gateway listens on port 7200 because the proxy took 7100.")
    memory.import_("transcripts")
    memory.recall(prompt)  # which indexes the conversation
    assert "7200" in user.hook("UserPromptSubmit", prompt=prompt)
    page.goto(section)
    if section == "try":
        page.get_by_label("Prompt").fill(prompt)
        press(page, "Try it")
    message = prompt if section == "try" else "because the proxy took"
    follow(page, message)
    expect(page.locator(".message[aria-current]")).to_contain_text(message)


@pytest.mark.parametrize(
    ("line", "button", "mark"),
    [
        ("weather", "Switch off", "off"),
        ("is static", "Stop reading blog", "off"),
        ("is static", "Retire", "retired"),
    ],
)
def test_a_line_from_an_addon_or_another_project_can_be_stopped(
    page, memory, user, home, tmp_path, line, button, mark
):
    with Memory(make_repository(tmp_path / "blog")) as blog:
        blog.write("site", "The blog is static.", type="decision")
    memory.config_set("project.sources", ["blog"])
    (home / "addons/weather").mkdir(parents=True)
    addon = "from rememo.addons import hookimpl\n@hookimpl\ndef brief(): return 'Fine weather.'\n"
    (home / "addons/weather/__init__.py").write_text(addon, encoding="utf-8")
    assert line in user.hook("SessionStart", source="startup")
    page.goto("seen")
    page.locator("summary").click()
    row = page.locator(".reasons li", has_text=line)
    row.get_by_role("link", name="Stop recalling").click()
    press(page, button)
    expect(row.locator("> .tag")).to_have_text(mark)
    assert line not in user.run("brief").stdout


def test_a_filter_is_chosen_with_the_keyboard_before_it_is_sent(page, sessions):
    page.goto("timeline")
    page.get_by_label("Branch").focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key, delay=200)
    page.wait_for_url("**branch=main")
    expect(page.locator(".moment")).to_have_count(2)


def test_a_long_path_and_a_code_block_do_not_garble_a_sessions_summary(page, memory, repo):
    request = f"Please read /srv/{'docs/' * 14}plan.md and start on it."
    answer = "It now prints this:\n```\nready\n```\nThe flag `--quiet` turns that line off."
    PastSession(repo, "s1").user(request).assistant(answer)
    memory.import_("transcripts")
    page.goto("timeline")
    expect(page.locator(".conclusion code").last).to_have_text("--quiet")
    follow(page, "Checkpoint")
    expect(page.locator("h1")).to_contain_text("plan.md")
