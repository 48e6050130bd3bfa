import html
import re
import shutil

import pytest

from rememo import Memory
from rememo.core import clock
from support.transcript import Transcript
from support.user import commit, files_holding, make_repository

TOKEN = "ghp_" + "a" * 36
SECTIONS = ("notes", "rules", "review", "links", "timeline", "seen", "try", "edit")


def text_of(reply):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", reply.text)).split())


def keys_in(reply):
    return re.findall(r'<span class="key">(.*?)</span>', reply.text)


def test_every_section_opens_on_an_empty_memory_and_on_odd_queries(client):
    odd = dict.fromkeys(
        ["q", "type", "status", "limit", "agent", "session", "prompt", "tried", "branch"], '"(*²\0'
    )
    for page in SECTIONS:
        assert (client.get(page).status, client.get(page, **odd).status) == (200, 200), page
    assert "rememo install" in text_of(client.get("notes"))
    assert "No project 'gone'" in text_of(client.get("notes", project="gone"))


@pytest.mark.parametrize(("page", "field"), [("why", "path"), ("stop", "key"), ("timeline", "day")])
def test_a_value_that_names_nothing_is_refused_with_a_page(client, page, field):
    for odd in ('"(*²\0', "../..", "a/", "x" * 5000):
        assert client.get(page, **{field: odd}).status in (400, 404), odd


def test_a_field_that_a_request_leaves_out_is_kept(client, memory):
    old = memory.write("ports", "first", name="Ports", when="which port", path="deploy/**")
    client.post("save", key=old.key, version=old.version, text="second")
    now = memory.show("ports")
    assert (now.body, now.name) == ("second", "Ports")
    assert (now.when, now.paths) == (("which port",), ("deploy/**",))


def test_a_note_shows_links_both_ways_its_sources_and_staleness(client, memory, repo):
    commit(repo, "Start", {"ports.yml": "port: 1\n"})
    with Memory(repo, agent="codex", session="s7") as agent:
        agent.write("ports", "See [[Deploy steps]] and [[nowhere]].", cite="ports.yml")
    memory.write("deploy", "- needs [[ports]]", name="Deploy steps")
    commit(repo, "Move", {"ports.yml": "port: 2\n"})
    reply = client.get("note", key="ports")
    for expected in ("stale: ports.yml changed", "Deploy steps needs this", "codex:s7"):
        assert expected in text_of(reply)
    assert '<a class="missing" title="No note has this name">nowhere</a>' in reply.text
    assert "project:deploy" in text_of(client.get("note", key="Deploy steps"))
    assert client.get("links").text.count('class="arrow') == 2


def test_a_project_whose_code_is_elsewhere_is_readable_and_not_called_stale(client, tmp_path):
    blog = make_repository(tmp_path / "blog")
    commit(blog, "Start", {"site.yml": "a: 1\n"})
    with Memory(blog) as other:
        other.write("site", "The site is static.", cite="site.yml")
    blog.rename(tmp_path / "away")
    page = text_of(client.get("note", project="blog", key="site"))
    assert "The site is static." in page
    assert "not checked" in page


def test_all_projects_shows_a_personal_note_once_and_names_a_project_that_is_off(
    client, memory, tmp_path
):
    memory.write("personal:tea", "Prefers tea.")
    for name in ("blog", "secret"):
        with Memory(make_repository(tmp_path / name)) as other:
            other.write(name, "Tea is on the shelf.")
            other.config_set("mode", "off" if name == "secret" else "on")
    reply = client.get("results", q="tea", all="on")
    assert sorted(keys_in(reply)) == ["personal:tea", "project:blog"]
    assert "secret was not searched" in text_of(reply)


def test_the_page_searches_the_same_projects_in_the_same_order_as_the_command(
    client, memory, tmp_path
):
    memory.write("kettle", "Descale the kettle before you brew green tea.")
    memory.write("cups", "Green cups are on the left.")
    with Memory(make_repository(tmp_path / "blog")) as other:
        other.write("brewing", "Brew green tea at 80 degrees.")
        other.write("leaves", "Green tea to brew comes loose, in tins, from the market.")
    memory.config_set("project.sources", ["blog"])
    keys = [hit.key for hit in memory.search("brew green tea").hits]
    assert len(keys) == 4
    assert keys_in(client.get("results", q="brew green tea")) == keys
    assert sorted(keys_in(client.get("results"))) == ["project:cups", "project:kettle"]


@pytest.mark.parametrize(
    "text", ["---\n\nSee the docs.", "See [the docs](https://example.invalid/a_(b))."]
)
def test_an_untitled_note_is_headed_by_its_first_words(client, memory, text):
    memory.write("untitled", text)
    assert "<h1>See the docs.</h1>" in client.get("note", key="untitled").text


def test_a_pasted_key_finds_its_note_first(client, memory):
    memory.write("ports", "Staging is on 7100.", status="retired")
    memory.write("other", "Each project has its ports.")
    assert keys_in(client.get("results", q=" project:ports "))[0] == "project:ports"


def test_a_long_list_is_shown_a_page_at_a_time(client, memory):
    first = memory.write("n0", "Note 0.").path
    for number in range(1, 60):
        shutil.copy(first, first.replace("n0.md", f"n{number}.md"))
    reply = client.get("notes")
    assert len(keys_in(reply)) == 50
    assert "limit=100" in reply.text
    assert len(keys_in(client.get("notes", limit=100))) == 60


def test_superseding_retires_the_old_note(client, memory):
    memory.write("deploy/port", "Staging uses 7100.")
    client.post("save", supersedes="project:deploy/port", text="Staging uses 7200.")
    (new,) = memory.list().notes
    assert (new.key.startswith("project:deploy/"), new.summary) == (True, "Staging uses 7200.")
    assert f"superseded by {new.key}" in text_of(client.get("note", key="deploy/port"))
    assert keys_in(client.get("results", status="retired")) == ["project:deploy/port"]


@pytest.mark.parametrize("action", ["pin", "forget"])
def test_an_action_on_text_that_has_since_changed_is_refused(client, memory, action):
    seen = memory.write("rule", "Ask before migrating.")
    now = memory.append("rule", "Never mind.")
    assert client.post(action, key=seen.key, version=seen.version, pinned="yes").status == 409
    assert memory.show("rule").version == now.version


def test_pinning_and_accepting_make_standing_instructions(client, memory, repo):
    with Memory(repo, agent="codex") as agent:
        note = agent.write("rule", "Ask before migrating.")
        agent.append("slots/guidance", "Run the slow test alone.")
    client.post("pin", key=note.key, version=note.version, pinned="yes")
    client.post("decide", id=memory.review().proposals[0].id, decision="accept")
    assert "24 / 1,500" in text_of(client.get("rules"))
    standing = memory.brief().text.partition("standing instructions")[2].partition("\n#")[0]
    assert "Ask before migrating." in standing
    assert "Run the slow test alone." in standing


def test_refused_text_comes_back_in_the_form(client, memory):
    slot = memory.slot_create("tiny", limit=5)
    reply = client.post("save", key=slot.key, version=slot.version, text="far too long")
    assert reply.status == 400
    assert "0 of 5 characters" in reply.text
    assert ">far too long</textarea>" in reply.text


def test_a_note_forgotten_during_an_edit_can_be_saved_again(client, memory):
    old = memory.write("ports", "first")
    memory.forget("ports")
    reply = client.post("save", key=old.key, version=old.version, text="mine")
    assert reply.status == 409
    version = re.search(r'name="version" value="(\w+)"', reply.text)[1]
    client.post("save", key=old.key, version=version, text="mine")
    assert memory.show("ports").body == "mine"


def test_a_secret_is_redacted_and_the_page_says_so(client, home):
    assert "Redacted before saving" in text_of(client.post("save", text=f"Use {TOKEN} here."))
    assert files_holding(home, TOKEN) == []


def test_each_prompt_is_shown_with_exactly_what_was_injected(client, memory, user, tmp_path):
    memory.remember("Staging listens on port 7200.", name="Staging port")
    memory.remember("Invoices round half to even.", name="Invoice rounding")
    transcript, injected = Transcript(tmp_path / "s1.jsonl"), []
    prompts = ["Which port does staging listen on?", "Hello", f"How do invoices round? {TOKEN}"]
    for prompt in prompts:
        injected.append(user.hook("UserPromptSubmit", prompt=prompt))
        transcript.user(prompt, timestamp=clock.now()).assistant("Done.")
    user.hook("Stop", transcript_path=transcript)
    memory.jobs_run()
    steps = html.unescape(client.get("seen").text).split('class="card step"')[1:]
    assert len(steps) == 3
    for prompt, text in zip(prompts, injected, strict=True):
        (step,) = (step for step in steps if f"<q>{prompt[:20]}" in step)
        assert (f"{len(text)} characters" if text else "Nothing that rememo added") in step
        assert text in step
        assert re.search(r">\d{4}-\d\d-\d\d \d\d:\d\d</time>", step)
    assert [bool(text) for text in injected] == [True, False, True]
    assert prompts[0] in client.get("timeline", agent="claude-code", branch="main").text
    assert "No sessions match" in client.get("timeline", branch="other").text


def test_trying_a_prompt_gives_what_recall_gives(client, memory):
    memory.remember("Staging listens on port 7200.")
    expected = memory.recall(prompt := "Which port does staging listen on?", explain=True)
    page = html.unescape(client.post("try", prompt=prompt).text)
    assert "7200" in expected.text
    assert expected.text in page
    assert expected.candidates[0].reason in page
    assert "stay silent" in client.post("try", prompt="Rename the logger").text


def test_a_link_opens_the_note_that_backlinks_count_it_for(client, memory):
    for key in ("api/setup", "web/setup"):
        memory.write(key, f"About {key}.", name=f"C# {key}")
    text = "[*a*](setup.md) [[C# web/setup|b]] [c][1] [d](gone.md)\n\n[1]: ../web/setup.md"
    memory.write("web/start", text)
    html = client.get("note", key="web/start").text
    for label in ("<em>a</em>", "b", "c"):
        assert re.search(rf'href="[^"]*key=project(%3A|:)web(%2F|/)setup[^"]*">{label}</a>', html)
    assert 'title="No note has this name">d</a>' in html
