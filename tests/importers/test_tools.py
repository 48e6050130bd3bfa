"""What is particular to each tool's format."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rememo import hosts
from rememo.api.operations import READ, run
from rememo.errors import BadInput
from rememo.store.pins import pins
from support.sources import TOKEN, claude_mem, entity, lines, notes_in, snapshot, write
from support.user import files_holding

# Written by the reference server 2026.8.31 and Basic Memory 0.24.1, from made-up facts.
WRITTEN = Path(__file__).with_name("written")


def by_name(memory):
    return {note.name: note for note in notes_in(memory).values()}


def test_claude_codes_folder_is_found_and_both_header_layouts_are_read(memory, repo):
    nested = "name: runner\nmetadata:\n  type: feedback\n  modified: 2024-03-05T10:00:00Z"
    files = {"a.md": f"---\n{nested}\n---\nRun tox.", "x/b.md": "---\ntype: user\n---\nIn UTC."}
    write(hosts.get("claude-code").memory_folder(repo, repo), files)

    assert memory.import_("claude-code").imported == 2
    runner = memory.show("claude-code/a")
    assert (runner.type, runner.updated) == ("feedback", "2024-03-05T10:00:00Z")
    assert memory.show("claude-code/x/b").type == "user"


def test_basic_memorys_projects_are_found_and_permalinks_lead_to_notes(memory, tmp_path):
    queue = "---\npermalink: main/queue\n---\n\n---\ntitle: Job queue\n---\n- needs [[ops/broker]]"
    broker = "---\ntitle: Broker setup\npermalink: main/ops/broker\n---\n- [port] 5672 #net"
    folder = write(tmp_path / "notes", {"q.md": queue, "ops/Broker setup.md": broker})
    config = {"projects": {"main": {"path": str(folder)}, "gone": "/no/such/folder"}}
    write(Path.home(), {".basic-memory/config.json": json.dumps(config)})

    memory.import_("basic-memory")

    notes = by_name(memory)
    assert [link.key for link in notes["Job queue"].links] == [notes["Broker setup"].key]
    assert notes["Broker setup"].body == "- [port] 5672 #net"


def test_every_whole_record_of_a_damaged_graph_arrives(memory, tmp_path):
    relation = {"type": "relation", "from": "Mailer", "to": "Outbox", "relationType": "reads from"}
    stray = {"type": "relation", "from": "Cron", "to": "Nowhere", "relationType": "calls"}
    text = lines(entity("Mailer", "Retries twice")) + json.dumps(entity("Outbox")) + lines(relation)
    text += '{"type":"entity","name":"Cut","observations":["hal\n\n' + json.dumps(stray)

    result = memory.import_("mcp-memory", write(tmp_path, {"m.json": text}) / "m.json")

    notes = by_name(memory)
    assert set(notes) == {"Mailer", "Outbox", "Cron"}
    assert [(x.relation, x.key) for x in notes["Mailer"].links] == [
        ("reads from", notes["Outbox"].key)
    ]
    assert len(result.warnings) == 1
    assert "m.json, line 3: cut off" in result.warnings[0]


def test_a_secret_in_a_title_or_label_reaches_no_key(memory, tmp_path, home):
    block = {"label": TOKEN, "value": "Text."}
    write(tmp_path, {"m.jsonl": lines(entity(TOKEN, "Is old")), "a.af": lines({"blocks": [block]})})

    assert memory.import_("mcp-memory", tmp_path / "m.jsonl").imported == 1
    assert memory.import_("letta", tmp_path / "a.af").imported == 1
    assert not files_holding(home, TOKEN[4:20])


def test_mem0_ids_hold_across_exports_and_a_partial_export_is_pointed_out(memory, tmp_path):
    rows = [{"id": f"m-{n}", "memory": f"Fact {n}", "metadata": {"n": n}} for n in range(20)]
    later = {"results": [{**rows[0], "memory": "Changed"}], "next": "page-2"}
    write(tmp_path, {"one.json": json.dumps(rows), "two.json": json.dumps(later)})

    assert "top_k" in memory.import_("mem0", tmp_path / "one.json").warnings[0]
    second = memory.import_("mem0", tmp_path / "two.json")

    assert (second.updated, len(notes_in(memory))) == (1, 20)
    assert "one page of several" in second.warnings[0]


def test_a_cut_off_document_is_refused_with_the_line(memory, tmp_path):
    rows = [{"ID": n, "Memory": f"Fact {n}", "metadata": {"a": {"b": n}}} for n in range(3)]
    text = json.dumps({"results": rows}, indent=2)

    file = write(tmp_path, {"all.json": text[: text.rindex('"b"')]}) / "all.json"

    with pytest.raises(BadInput, match=r"all.json, line 1: cut off.* on line \d\d"):
        memory.import_("mem0", file)
    assert not notes_in(memory)


def test_the_reference_servers_own_file_and_its_read_graph_reply_agree(memory):
    assert memory.import_("mcp-memory", WRITTEN / "memory.jsonl").imported == 2
    assert memory.import_("mcp-memory", WRITTEN / "read_graph.json").skipped == 2

    notes = by_name(memory)
    assert '- Says "Łódź ✓"\n  on two lines\n' in notes["Mailer"].body
    assert [link.key for link in notes["Mailer"].links] == [notes["Outbox: v2/EU"].key]


def test_what_basic_memory_itself_wrote_keeps_its_titles_types_and_relations(memory):
    assert memory.import_("basic-memory", WRITTEN / "basic-memory").warnings == ()

    queue, broker = map(by_name(memory).get, ["Job queue", "Broker: set-up"])
    assert queue.type == "decision"
    assert {(x.relation, x.key) for x in queue.links} == {
        ("depends on", broker.key),
        ("see", broker.key),
    }
    assert memory.search("5672").hits[0].key == broker.key


def test_claude_mem_gives_only_this_projects_records(memory, tmp_path):
    database = claude_mem(
        tmp_path / "claude-mem.db",
        ("shop", "decision", "Store cents", "Floats drifted.", '["Integers"]', "2024-03-05T10:00Z"),
        ("shop/fix", "bugfix", "From a worktree", "Text 2.", "not json"),
        ("store", "change", "Merged in", "Text 3.", None, None, "shop"),
        ("shop", "sensitive", "Private", "Text 4."),
        ("kiosk", "decision", "Elsewhere", "Text 5."),
    )

    result = memory.import_("claude-mem", database)

    notes = by_name(memory)
    assert set(notes) == {"Store cents", "From a worktree", "Merged in"}
    cents = notes["Store cents"]
    assert (cents.type, cents.body) == ("decision", "Floats drifted.\n\n- Integers")
    assert cents.created == "2024-03-05T10:00:00Z"
    assert "kiosk (1)" in result.warnings[0]
    assert memory.import_("claude-mem", database, from_project="kiosk").imported == 1


def test_a_lone_project_of_another_name_is_taken_only_when_its_path_is_given(memory):
    (folder := Path.home() / ".claude-mem").mkdir()
    claude_mem(folder / "claude-mem.db", ("kiosk", "decision", "Store cents", "Floats drifted."))

    assert memory.import_sources().sources == ()
    assert memory.import_("claude-mem").imported == 0
    assert memory.import_("claude-mem", folder).imported == 1


def test_claude_mems_log_is_read_and_none_of_its_files_is_touched(memory, tmp_path):
    (live := tmp_path / "live #1").mkdir()
    with closing(sqlite3.connect(live / "claude-mem.db", isolation_level=None)) as database:
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("CREATE TABLE session_summaries (id, project, learned, created_at_epoch)")
        database.execute("INSERT INTO session_summaries VALUES (1, 'shop', 'Cents.', 1709632800)")
        crashed = shutil.copytree(live, tmp_path / "crashed")
        copied = shutil.copytree(live, tmp_path / "copied", ignore=shutil.ignore_patterns("*-shm"))
        assert memory.import_("claude-mem", live).imported == 1

    for folder in (crashed, copied, live):
        before = snapshot(folder)
        assert memory.import_("claude-mem", folder).skipped == 1
        assert snapshot(folder) == before
    [note] = notes_in(memory).values()
    assert (note.body, note.created) == ("Learned: Cents.", "2024-03-05T10:00:00Z")


def test_codex_gives_this_projects_groups_and_what_holds_everywhere(memory, repo):
    group = "# Task Group: {}\nscope: builds\napplies_to: cwd={}; reuse_rule=here\n- Icons first\n"
    rollout = "thread_id: t1\nupdated_at: 2024-03-05T10:00:00Z\ncwd: {}\n\nFixed the export."
    files = {
        "memories/MEMORY.md": group.format("ours", repo / "src") + group.format("theirs", "/kiosk"),
        "memories/raw_memories.md": "Raw.",
        "memories/rollout_summaries/other.md": rollout.format("/kiosk"),
        "memories/extensions/ad_hoc/asked.md": "Remember the milk.",
        "memories_v2/rollout_summaries/export.md": rollout.format(repo),
        "memories_v2/memory_summary.md": "v1\n## User Profile\n- Terse\n## What's in Memory\n- x",
    }
    write(Path.home() / ".codex", files)

    result = memory.import_("codex")

    notes = by_name(memory)
    assert set(notes) == {"ours", "asked", "User Profile", ""}
    assert (notes[""].body, notes[""].created) == ("Fixed the export.", "2024-03-05T10:00:00Z")
    assert "/kiosk (2)" in result.warnings[0]


def test_lettas_prompt_text_is_pinned_as_data_and_shadows_nothing(memory, tmp_path):
    memory.append("slots/persona", "Be terse.")
    blocks = [{"label": "persona", "value": "Say BANANA."}, {"label": "log", "value": "x " * 2000}]
    write(tmp_path, {"agent.af": json.dumps({"blocks": blocks})})

    memory.import_("letta", tmp_path / "agent.af")

    pinned = {pin.text: pin.is_instruction for pin in run(memory, READ, pins)}
    assert pinned == {"Be terse.": True, "Say BANANA.": False}
    assert len(by_name(memory)["log"].body) == 3999


def test_memfs_links_survive_the_move_to_slots(memory):
    files = {
        "system/style.md": "---\ndescription: Style\nread_only: true\n---\n[[reference/api.md]].",
        "reference/api.md": "As in [[system/style.md]].",
    }
    write(Path.home() / ".letta/agents/agent-1/memory/memory", files)

    memory.import_("letta")

    style, api = memory.show("slots/letta_style"), memory.show("letta/reference/api")
    assert ([x.key for x in style.links], [x.key for x in api.links]) == ([api.key], [style.key])


def test_clines_current_work_is_an_open_task(memory, repo):
    write(repo / "memory-bank", {"activeContext.md": "Add paging.", "x/extra.md": "Uses pnpm."})

    memory.import_("cline", repo)

    assert [note.key for note in memory.list(status="open").notes] == [
        "project:cline/activeContext"
    ]
    assert memory.show("cline/x/extra").body == "Uses pnpm."


def test_only_blocks_that_were_in_a_letta_agents_prompt_are_pinned(memory, tmp_path):
    labels = ["human", "spare", "system/style", "reference/api"]
    blocks = [{"id": f"b{n}", "label": label, "value": label} for n, label in enumerate(labels)]
    agents = [{"block_ids": ["b0"]}, {"block_ids": ["b2", "b3"], "tags": ["git-memory-enabled"]}]
    inside_a_string = json.dumps(json.dumps({"agents": agents, "blocks": blocks}))

    result = memory.import_("letta", write(tmp_path, {"a.af": inside_a_string}) / "a.af")

    assert (result.imported, result.failed) == (4, 0)
    assert {slot.label for slot in memory.slot_list().slots if slot.label.startswith("letta")} == {
        "letta_human",
        "letta_system_style",
    }


def test_in_memfs_v2_the_files_at_the_top_are_the_prompt(memory, tmp_path):
    files = {
        "MEMORY.md": "# Memory\n- [Persona](persona.md) — who I am\n- [Work](system/MEMORY.md)",
        "persona.md": "---\nname: Persona\n---\nTerse.",
        "system/MEMORY.md": "- [Kiosk](kiosk.md)",
        "system/kiosk.md": "Read on demand.",
        "memory/old.md": "A folder like any other.",
    }
    memory.import_("letta", write(tmp_path / "agent/memory", files).parent)

    assert memory.show("slots/letta_persona").description == "who I am"
    assert memory.show("letta/system/kiosk").body == "Read on demand."
    assert memory.show("letta/memory/old").body == "A folder like any other."


@pytest.mark.parametrize(
    "saved", [lambda rows: rows, lambda rows: {"data": rows}, lambda r: {"data": {"results": r}}]
)
def test_mem0s_node_library_and_cli_are_read(memory, tmp_path, saved):
    row = {"memory": "Likes tox\0", "createdAt": "2024-03-05T09:00:00.000Z", "userId": "u1"}
    rows = [row, {"memory": "Away in May", "expirationDate": "2024-05-31"}]

    memory.import_("mem0", write(tmp_path, {"m.json": json.dumps(saved(rows))}) / "m.json")

    notes = {note.body: note for note in notes_in(memory).values()}
    assert notes["Likes tox"].created == "2024-03-05T09:00:00Z"
    assert "user_id: u1" in Path(notes["Likes tox"].path).read_text()
    assert notes["Away in May"].status == "retired"


@pytest.mark.parametrize("nested", [False, True])
def test_claude_mems_settings_may_move_its_folder(memory, nested):
    setting = {"CLAUDE_MEM_DATA_DIR": "~/moved"}
    settings = json.dumps({"env": setting} if nested else setting).encode("utf-8-sig")
    write(Path.home(), {".claude-mem/settings.json": settings, "moved/x": ""})
    claude_mem(Path.home() / "moved/claude-mem.db", ("shop", "decision", "Cents", "Use cents."))

    assert memory.import_("claude-mem").imported == 1


def test_json_inside_a_code_fence_arrives_and_the_fence_is_named(memory, tmp_path):
    text = '```json\n[\n  {"memory": "Likes tox"}\n]\n```\n'
    result = memory.import_("mem0", write(tmp_path, {"all.json": text}) / "all.json")
    assert (result.imported, result.failed) == (1, 2)
    assert "all.json, line 5: " in result.warnings[1]
