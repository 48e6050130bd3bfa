"""The parts of pi's transcripts that a headless run does not write."""

import pytest

from rememo import hosts
from rememo.errors import BadInput
from support.hooked import read, write_lines


def message(role, content="", **fields):
    return {"type": "message", "message": {"role": role, "content": content, **fields}}


def tool(name, arguments, report="", **fields):
    call = {"type": "toolCall", "id": "c", "name": name, "arguments": arguments}
    result = message("toolResult", report, toolCallId="c", toolName=name, **fields)
    return [message("assistant", [call]), result]


@pytest.fixture
def transcript(repo, tmp_path):
    def write(*records):
        header = {"type": "session", "id": "s1", "cwd": str(repo)}
        chain = ({"id": f"l{n}", "parentId": f"l{n - 1}" if n else None} for n in range(99))
        lines = [link | record for link, record in zip(chain, records, strict=False)]
        return write_lines(tmp_path / "sessions" / "2026-01-01_s1.jsonl", [header, *lines])

    return write


def test_the_users_words_and_the_tools_are_read(transcript):
    nested = [{"id": "n", "name": "edit", "arguments": {"path": "a.py"}, "status": "ok"}]
    path = transcript(
        message("user", '<file name="n.txt">\nThe text\n</file>\nTidy this.'),
        message("user", '<skill name="ship" location="x">\nIts steps\n</skill>\n\nto staging'),
        {"type": "custom", "customType": "rememo-typed", "data": {"text": ""}},
        message("user", "An extension's prompt"),
        {"type": "custom_message", "customType": "other", "content": "An extension's context"},
        *tool("bash", {"command": "make"}, "No rule\n\nCommand exited with code 2", isError=True),
        *tool("bash", {"command": "rm -r /"}, "Blocked by an extension", isError=True),
        *tool("edit", {"path": "failed.py"}, isError=True),
        *tool("codemode", {}, nestedCalls={"calls": nested}),
        message("bashExecution", command="make test", output="ok", exitCode=0),
        message("bashExecution", command="cat .env", output="", excludeFromContext=True),
        message("assistant", [{"type": "text", "text": "Half a"}], stopReason="aborted"),
        {"type": "compaction", "summary": "The build is broken."},
        {"type": "session_info", "name": "Build work"},
    )
    assert read("pi", path) == [
        ("user", "Tidy this."),
        ("user", "to staging"),
        ("notice", ""),
        ("command", "make", 2, "No rule"),
        ("edit", "a.py"),
        ("command", "make test", 0, "ok"),
        ("summary", "The build is broken."),
        ("compaction", ""),
        ("title", "Build work"),
    ]


def test_the_checkpoint_follows_the_active_branch(transcript, memory, checkpoints):
    path = transcript(
        message("user", "Speed up search."),
        message("user", "Put Redis in front."),
        message("user", "Never lock the table.") | {"parentId": "l0"},
    )
    memory.checkpoint(host="pi", transcript=path)
    (checkpoint,) = checkpoints()
    assert "Speed up search." in checkpoint and "Never lock the table." in checkpoint
    assert "Redis" not in checkpoint


def test_a_chosen_folder_of_sessions_is_sorted_by_project(transcript, repo, tmp_path, monkeypatch):
    path = transcript(message("user", "Speed up search."))
    monkeypatch.setenv("PI_CODING_AGENT_SESSION_DIR", str(path.parent))
    assert hosts.reader("pi").transcripts(repo) == {"s1": path}
    assert hosts.reader("pi").transcripts(tmp_path) == {}


def test_a_session_of_the_first_format_is_imported(repo, tmp_path, memory):
    said = [message("user", "Queue the mails."), message("assistant", [{"text": "In RabbitMQ."}])]
    header = {"type": "session", "id": "s1", "cwd": str(repo)}
    memory.import_("transcripts", write_lines(tmp_path / "talk.jsonl", [header, *said]))
    stored = memory.show("conversations/pi/s1").messages
    assert [message.text for message in stored] == ["Queue the mails.", "In RabbitMQ."]


def test_lines_that_no_host_wrote_are_not_claimed(tmp_path, memory):
    path = write_lines(tmp_path / "talk.jsonl", [message("user", "Queue the mails.")])
    with pytest.raises(BadInput, match="not a transcript"):
        memory.import_("transcripts", path)


@pytest.mark.parametrize("chosen", ["{root}/sessions", "../sessions"])
def test_sessions_are_found_in_the_folder_that_its_settings_name(chosen, transcript, repo):
    path = transcript(message("user", "Queue the mails."))
    settings = {"sessionDir": chosen.format(root=repo.parent)}
    write_lines(hosts.get("pi").folder() / "settings.json", [settings])
    assert hosts.reader("pi").transcripts(repo)["s1"].samefile(path)
