"""The memory tool, under the SDK's own runner and beside its reference implementation."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from anthropic import Anthropic, AsyncAnthropic
from anthropic.lib.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool
from hypothesis import given, settings
from hypothesis import strategies as st

from rememo.adapters.anthropic import AsyncMemoryTool, MemoryTool
from rememo.adapters.files import file_key, file_of
from rememo.core.format.keys import Key
from rig.steps import call, say
from support.docs import python_example
from support.user import files_holding

REQUEST = {"model": "scripted", "max_tokens": 99, "messages": [{"role": "user", "content": "Go."}]}


def view(path="", **more):
    return {"command": "view", "path": f"/memories{path}", **more}


def create(path, text):
    return {"command": "create", "path": f"/memories{path}", "file_text": text}


def replace(path, old, new):
    return {"command": "str_replace", "path": f"/memories{path}", "old_str": old, "new_str": new}


def insert(path, line, text):
    place = {"path": f"/memories{path}", "insert_line": line}
    return {"command": "insert", **place, "insert_text": text}


def delete(path):
    return {"command": "delete", "path": f"/memories{path}"}


def rename(old, new):
    return {"command": "rename", "old_path": f"/memories{old}", "new_path": f"/memories{new}"}


SESSION = [
    view(),
    create("/tastes.md", "\n\n# Tastes\ntea\nmilk\ntea\n\n\n"),
    create("/tastes.md", "coffee"),
    create("/tastes", "---\nname: not a header\n---\n  indented, with no final newline"),
    create("/logs/2031/day: one?.txt", "Łódź ✓ 東京\n" * 100),
    create("/logs/.hidden", ""),
    create("/blank.md", "\n"),
    *(view(path) for path in ("/tastes.md", "/tastes", "/logs/.hidden", "/blank.md", "/none.md")),
    *(view("/tastes.md", view_range=lines) for lines in ([3, 4], [4, -1], [0, 99])),
    view(),
    view("/logs"),
    replace("/tastes.md", "tea", "mate"),
    replace("/tastes.md", "cocoa", "mate"),
    replace("/tastes.md", "milk\ntea\n\n", "oat milk"),
    replace("/tastes.md", "\n\n#", "#"),
    insert("/tastes.md", 0, "\n"),
    insert("/tastes.md", 99, "late"),
    insert("/tastes", 4, "last\n\n"),
    insert("/logs/.hidden", 0, "first"),
    *(view(path) for path in ("/tastes.md", "/tastes", "/logs/.hidden")),
    rename("/logs", "/old/logs"),
    rename("/tastes", "/tastes.md"),
    rename("/tastes", "/a.b.md"),
    view("/old"),
    view("/old/logs/2031/day: one?.txt", view_range=[100, 101]),
    delete("/old"),
    delete("/old"),
    {"command": "view", "path": "/etc/passwd"},
    view(),
]


def results(model, tool, commands):
    # The runner sends only what is new, so the later requests offer no tools and are no turns.
    model.script_one_shot("", *(call("memory", command) for command in commands), say("Done."))
    Anthropic().beta.messages.tool_runner(tools=[tool], **REQUEST).until_done()
    answers = [request.messages[-1]["content"][0] for request in model.requests[-len(commands) :]]
    # A directory's size is the file system's business.
    folder = r"(?m)^[\d.]+[BK](?=\t(.*/|/memories|/memories/logs|/memories/old)$)"
    return [(a.get("is_error", False), re.sub(folder, "", a["content"])) for a in answers]


def test_all_six_commands_answer_as_the_reference_does(model, memory, tmp_path):
    expected = results(model, BetaLocalFilesystemMemoryTool(str(tmp_path / "files")), SESSION)
    actual = results(model, MemoryTool(memory), SESSION)
    assert [pair for pair in zip(actual, expected, strict=True) if pair[0] != pair[1]] == []
    assert {is_error for is_error, _ in actual} == {True, False}


def test_the_manuals_example_saves_an_ordinary_note(model, memory, repo, monkeypatch):
    monkeypatch.chdir(repo)
    model.script(call("memory", create("/tastes.md", "Likes oolong tea.\n")), say("Noted."))
    exec(python_example("Anthropic's memory tool"), {})
    assert memory.search("oolong").hits[0].key == "project:memories/tastes"
    assert memory.show("memories/tastes").origin == "agent"


def test_the_asynchronous_runner_works_too(model, memory):
    async def run():
        async with AsyncAnthropic() as client:
            tools = [AsyncMemoryTool(memory, topic="bot", scope="personal")]
            await client.beta.messages.tool_runner(tools=tools, **REQUEST).until_done()

    model.script(call("memory", create("/a.md", "Hello.")), say("Noted."))
    asyncio.run(run())
    assert memory.show("personal:bot/a").body == "Hello."


def test_history_follows_a_rename_and_forget_removes_the_file(memory):
    tool = MemoryTool(memory)
    for command in create("/a.md", "one"), replace("/a.md", "one", "two"), rename("/a.md", "/b.md"):
        tool.call(command)
    assert {version.body for version in memory.history("memories/b").versions} == {"one", "two"}
    memory.forget("memories/b")
    assert "b.md" not in tool.call(view())


def test_secrets_are_redacted_and_the_model_is_told(memory, home):
    tool, token = MemoryTool(memory), "ghp_" + "a" * 36
    assert "github-token" in tool.call(create("/login.md", f"Use {token}\n"))
    with pytest.raises(ToolError, match="secret"):
        tool.call(rename("/login.md", f"/{token}.md"))
    assert not files_holding(home, token)


def test_nothing_outside_the_topic_is_reached_and_bad_commands_change_nothing(memory):
    tool = MemoryTool(memory)
    memory.write("private", "Not for the tool.")
    tool.call(create("/dir/a.md", "a"))
    before = memory.list()
    for command in [
        *(view("/../private.md"), view("-x/a.md"), delete(""), delete("/dir/../../private.md")),
        *(rename("/dir", "/dir/inner"), rename("/dir", "/../out"), create("/dir/a.md/b.md", "b")),
        *(create("/dir", "x"), create("/dir/A.md", "x"), insert("/dir/a.md", "first", "x")),
        {"command": "create", "path": "/memories/b.md"},
    ]:
        with pytest.raises(ToolError):
            tool.call(command)
    assert memory.list() == before
    tool.clear_all_memory()
    assert [note.key for note in memory.list().notes] == ["project:private"]


def test_concurrent_inserts_all_arrive(memory):
    tool = MemoryTool(memory)
    tool.call(create("/log.md", ""))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(tool.call, [insert("/log.md", 0, str(number)) for number in range(12)]))
    assert sorted(map(int, memory.show("memories/log").body.split())) == list(range(12))


@settings(deadline=None, database=None, derandomize=True)
@given(st.lists(st.sampled_from([*"a.% :\\é\n", ".md", "%2E", "nul"]), min_size=1, max_size=6))
def test_every_file_name_has_a_portable_key_of_its_own(parts):
    file = "/".join(["".join(parts)] * 2)
    key = Key.parse(f"project:memories/{file_key(file)}")
    key.check_portable()
    assert file_of(key.path.removeprefix("memories/")) == file
