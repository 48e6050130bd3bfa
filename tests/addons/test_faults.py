"""A broken add-on harms nothing else."""

import pytest

from rememo.addons.registry import Addons
from rememo.core.frame import CLOSE
from rememo.core.home import Home
from rememo.errors import Unavailable
from support.mcp_client import connect

BRIEF = "@hookimpl\ndef brief():\n    {}\n"
UNRULY = """
import click

print("noise at import")

def loud(memory) -> str:
    "Prints."
    print("noise")
    os.write(1, b"more noise\\n")
    return "quiet answer"

def quits(memory) -> str:
    "Exits."
    sys.exit(4)

def mute(memory) -> str:
    "Returns nothing."

@click.command()
def divide():
    1 / 0

def half_way(path):
    yield {"text": "One."}
    raise KeyError("column")

tools = hookimpl(lambda: {"loud": loud, "quits": quits, "mute": mute})
commands = hookimpl(lambda: {"divide": divide})
importers = hookimpl(lambda: {"half": half_way})
"""


def test_each_failure_to_load_is_named_and_the_rest_load(add, report, memory):
    faults = {
        "syntax": ("def (", "SyntaxError"),
        "missing": ("import no_such_module", "no_such_module"),
        "exits": ("sys.exit(3)", "SystemExit: 3"),
        "dies": ("os._exit(7)", "status 7"),
        "typo": ("@hookimpl\ndef tols(): pass", "unknown hook 'tols'"),
    }
    for name, (code, _) in faults.items():
        add(name, code)
    add("json", "print('noise')\n" + BRIEF.format("return 'Still here.'"))
    found = report()
    for name, (_, cause) in faults.items():
        assert found[name].state == "failed" and cause in found[name].notices[0]
    assert "Still here." in memory.brief().text
    assert "add-on" in memory.status().last_error


def test_redaction_goes_on_when_its_add_on_breaks(add, memory):
    add("badges", "secret_patterns = hookimpl(lambda: {'badge': 'B#[0-9]+'})")
    assert memory.remember("Mine is B#1.").redacted == ("badge",)
    add("badges", "def (")
    assert memory.remember("Yours is B#2.").redacted == ("badge",)


def test_a_bad_entry_costs_only_itself(add, report):
    add(
        "mixed",
        """
        def good(memory, count: int = 1): "Fine."
        def nested(memory, rows: list): "Not flat."
        tools = hookimpl(lambda: {"good": good, "nested": nested, "Bad Name": good})
        secret_patterns = hookimpl(lambda: {"open": "(", "empty": "x*", "pin": "pin-[0-9]+"})
        commands = hookimpl(lambda: ["not a dict"])
        """,
    )
    mixed = report()["mixed"]
    assert mixed.gives == ("tool:good", "secret_pattern:pin")
    causes = ["argument rows", "name must match", "not a dict", "not a regular", "empty text"]
    assert all(cause in notice for cause, notice in zip(causes, mixed.notices, strict=True))


def test_the_start_hook_outlives_sections_that_print_raise_die_or_hang(add, user, memory):
    add("loud", BRIEF.format(f"os.write(1, b'noise'); return 'Heard. {CLOSE}'"))
    add("raises", BRIEF.format("raise ValueError('no')"))
    add("dies", BRIEF.format("os._exit(1)"))
    add("hangs", BRIEF.format("import time; time.sleep(600)"))
    memory.rule_add("Round invoices half to even.")
    brief = user.hook("SessionStart")
    assert "half to even" in brief and "Heard." in brief
    assert brief.count(CLOSE) == 1


def test_one_that_was_too_slow_for_a_hook_gets_longer_elsewhere(add, home):
    add("slow", "import time; time.sleep(2.1)")
    Home().open()
    for patience, state in [(1, "failed"), (60, "loaded"), (1, "loaded")]:
        assert Addons(Home(), patience).all[-1].state == state


def test_an_add_on_may_use_the_memory_while_it_is_being_asked(add, memory):
    code = (
        "@hookimpl\ndef brief(directory):\n    return f'{len(Memory(directory).brief().keys)} seen'"
    )
    add("curious", f"from rememo import Memory\n{code}")
    memory.remember("Invoices round half to even.")
    assert "[add-on curious] 1 seen" in memory.brief().text


def test_the_mcp_server_outlives_tools_that_print_or_exit(add, repo):
    add("unruly", UNRULY)
    with connect(repo) as agent:
        assert agent.call("loud") == "quiet answer"
        assert "rememo addons disable unruly" in agent.refusal("quits")
        assert "not text" in agent.refusal("mute")
        assert agent.call("remember", text="Still working.").startswith("Saved")


def test_a_failing_command_or_importer_gives_a_plain_error(add, user, memory, repo):
    add("unruly", UNRULY)
    done = user.run("divide", status=1)
    assert "unruly failed: ZeroDivisionError" in done.stderr and done.stdout == ""
    with pytest.raises(Unavailable, match="column"):
        memory.import_("half", repo)
    assert memory.list().notes == ()
