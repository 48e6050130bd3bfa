import json
import sys

import pytest

from rememo import hosts
from rememo.core import frame
from rememo.surfaces.cli.main import SECTIONS, run


def test_exit_statuses_and_json_errors(user):
    version = user.json("write", "ports", "7100")["version"]
    user.run("append", "ports", "7200")
    for args, status, code in [
        (["write", "ports", "x"], 1, "exists"),
        (["show", "../x"], 1, "bad_key"),
        (["replace", "ports", "9", "8"], 1, "no_match"),
        (["replace", "ports", "7", "8"], 1, "several_matches"),
        (["replace", "ports", "only-old"], 2, "usage"),
        (["write", "ports", "x", "--if-version", version], 3, "conflict"),
    ]:
        assert user.json(*args, status=status)["error"]["code"] == code
    assert user.run("show", "nothing", status=1).stderr.startswith("rememo: No note")


@pytest.mark.parametrize("text", ["- a bullet with h and -x", "--dry-run is safe", "-5 degrees"])
def test_text_may_start_with_a_dash(user, text):
    key = user.json("remember", text, "--type", "feedback")["key"]
    assert user.json("show", key)["body"] == text


def test_unicode_survives_a_legacy_console(user):
    text, console = "Łódź ✓ 東京", {"PYTHONIOENCODING": "cp1252"}
    user.run("write", "city", "-", stdin=text, env=console)
    assert text in user.run("show", "city", env=console).stdout
    assert user.json("show", "city", env=console)["body"] == text
    assert text in user.hook("UserPromptSubmit", prompt="Łódź 東京", env=console)


def test_settings_are_by_project_keep_comments_and_name_what_is_wrong(user, memory, home, tmp_path):
    memory.status()
    (home / "config.toml").write_text("# mine\n[recall]\nitems = 3  # few\n")
    memory.config_set("recall.budget", "900")
    memory.config_set("recall.enabled", "off", global_=True)
    found = {s.name: (s.value, s.origin) for s in memory.config().settings}
    assert found["recall.budget"] == (900, "project") and found["recall.items"] == (3, "global")
    assert user.json("status")["switched_off"] == ["recall.enabled"]
    assert (
        "# mine" in (home / "config.toml").read_text()
        and "# few" in (home / "config.toml").read_text()
    )
    assert "recall.budget?" in user.run("config", "set", "recall.budgte", "1", status=1).stderr
    assert "whole number" in user.run("config", "set", "recall.budget", "lots", status=1).stderr
    (home / "config.toml").write_text("[recall\n")
    assert "config.toml" in user.run("status", status=1).stderr


@pytest.mark.parametrize("where", [(), ("--global",)])
def test_unsetting_an_unknown_setting_is_refused_and_changes_nothing(rememo, home, where):
    refusal = rememo("config", "unset", "recall.budgte", *where, status=1)["error"]
    assert "recall.budget?" in refusal["message"] and not (home / "config.toml").exists()


def test_help_and_completion_know_every_command(user):
    listed = user.run("--help").stdout
    names = {
        n for modules in SECTIONS.values() for names in modules.values() for n in names.split()
    }
    assert {name for name in names if f"\n  {name} " not in listed} == {"tool"}
    request = {"_REMEMO_COMPLETE": "bash_complete", "COMP_WORDS": "rememo rem", "COMP_CWORD": "1"}
    assert user.run(env=request).stdout.split() == ["plain,remember"]
    assert "_REMEMO_COMPLETE" in user.run("completion", "zsh").stdout


@pytest.mark.parametrize("path", [[], ["remember"], ["slot"], ["slot", "create"]])
def test_help_is_given_however_it_is_asked_for(user, path):
    asked = [[*path, "-h"], ["help", *path]]
    usage = " ".join(["Usage: rememo", *path, "[OPTIONS]"])
    assert all(user.run(*args).stdout.startswith(usage) for args in asked)


def test_a_search_for_the_help_flag_stays_a_search(user):
    user.run("remember", "Pass -h to du.")
    assert user.run("search", "-h").stdout == user.run("search", "--", "-h").stdout


def test_install_ends_with_what_is_left_to_do(user):
    user.run("install", "tau", "--project")
    *_, restart, warning = user.run("install", "tau").stderr.splitlines()
    assert restart.startswith("Restart") and "hooks may run twice" in warning


def test_every_agent_is_disconnected_at_once(user, memory):
    user.run("install", "claude")
    memory.install("tau")
    removed = user.json("uninstall", "all")["hosts"]
    assert [result["host"] for result in removed] == ["claude-code", "tau"]
    assert "Nothing to change." in user.run("uninstall", "all").stderr


def test_one_agents_broken_settings_stop_no_other(user, memory):
    for host in ("claude-code", "tau"):
        memory.install(host)
    hosts.get("claude-code").hooks_file(None).write_text("{broken")
    done = user.run("uninstall", "all", status=1)
    assert "settings.json" in done.stderr and done.stdout.startswith("Changed")
    assert not hosts.get("tau").has_hooks(None)


def test_a_query_needs_no_quotes_but_a_wrong_option_is_not_searched_for(rememo, memory):
    key = memory.remember("Totals were one cent off.").key
    assert rememo("search", "zebra", "--limit", 1, "cent")["hits"][0]["key"] == key
    assert rememo("search", "cent", "--newest", status=2)["error"]["code"] == "usage"


def test_checkpoints_are_listed_on_request_and_a_terminal_gets_a_short_log(
    memory, user, repo, capsys, monkeypatch
):
    memory.remember("Totals round half to even.")
    memory.checkpoint(focus="Fix the export.")
    user.hook("SessionStart")
    monkeypatch.chdir(repo)

    def printed(*args, on_screen):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: on_screen)
        with pytest.raises(SystemExit):
            run(list(args))
        return capsys.readouterr().out

    assert "checkpoints/" not in printed("list", on_screen=False)
    assert "checkpoints/" not in printed("list", on_screen=True)
    assert "checkpoints/" in printed("list", "--type", "checkpoint", on_screen=True)
    assert frame.OPEN in printed("log", on_screen=False)
    assert frame.OPEN not in printed("log", on_screen=True)
    assert frame.OPEN in printed("log", "--full", on_screen=True)


def test_slots_and_todo_from_the_command_line(user):
    user.run("slot", "create", "rules", "--limit", "50", "--no-pin", "--scope", "personal")
    user.run("append", "slots/rules", "Be kind.")
    slot = user.json("slot", "list")["slots"][-1]
    assert (slot["label"], slot["scope"], slot["size"], slot["pinned"]) == (
        "rules",
        "personal",
        8,
        False,
    )
    user.run(
        "todo", "set", "-", stdin=json.dumps([{"id": "1", "content": "Ship", "status": "pending"}])
    )
    user.run("todo", "--session", "s1", "set", '[{"content": "Rest", "status": "pending"}]')
    assert user.run("todo").stdout == "[ ] Ship\n"
    assert user.run("todo", "--session", "s1").stdout == "[ ] Rest\n"


def test_the_demo_shows_the_main_job_and_leaves_no_home(user, home):
    scenes = [text for _, text in user.json("demo")["scenes"]]
    _, card, _, brief, recall, silence, held = scenes
    assert "Arrives before `gh pr create`" in card and "> Can we open PRs as drafts?" in card
    assert "Add retries" in brief and "exit 1" in brief
    assert "7200" in recall and "port 7100" not in recall and "silent" in silence
    assert "Open pull requests as drafts." in held and "sent back" in held
    assert not (home / "projects").exists()


def test_a_task_is_open_until_its_status_is_set(user, memory):
    memory.write("billing", "Move to Stripe", type="task")
    assert [note.key for note in memory.list(status="open").notes] == ["project:billing"]
    user.run("write", "billing", "--status", "done")
    note = memory.show("billing")
    assert (note.status, note.body) == ("done", "Move to Stripe")
    assert user.run("list", "--status", "open").stdout == "No notes match.\n"


def test_slips_are_pointed_out(user, memory):
    assert "--type?" in user.run("remember", "--tpye", status=2).stderr
    assert "Put quotes" in user.run("remember", "two", "words", status=2).stderr
    assert user.json("search", "--dry-run")["hits"] == []
    assert "not both" in user.run("write", "a", "b", "--force", "--if-version=1", status=2).stderr
    memory.write("deploy-1", "Tag it.")
    assert memory.append("deploy-2", "Push it.").warnings == ()
    assert "Did you mean project:deploy-" in memory.append("deplyo-1", "Push it.").warnings[0]


def test_a_search_does_not_load_the_settings_editor(user):
    imported = user.run("search", "otter", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "rememo.api.memory" in imported and "tomlkit" not in imported
