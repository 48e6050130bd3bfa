import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def in_processes(repo, script):
    start = "import sys; from rememo import Memory; memory, name = Memory('.'), sys.argv[1]\n"
    running = [
        subprocess.Popen([sys.executable, "-c", start + script, str(n)], cwd=repo) for n in range(8)
    ]
    assert [process.wait() for process in running] == [0] * 8


def test_eight_processes_append_to_one_note_in_a_new_store(repo, memory):
    in_processes(
        repo, "for i in range(25): assert not memory.append('log', f'{name}-{i}').warnings"
    )
    lines = memory.show("log").body.split("\n")
    assert sorted(lines) == sorted(f"{name}-{i}" for name in range(8) for i in range(25))


def test_eight_processes_remembering_one_fact_make_one_note(repo, memory):
    in_processes(repo, "memory.remember('Lint with ruff')")
    assert len(memory.list().notes) == 1


def test_threads_may_share_one_memory(memory):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: memory.append("log", str(number)), range(40)))
    assert sorted(map(int, memory.show("log").body.split())) == list(range(40))


def test_writers_of_every_kind_lose_nothing_when_killed():
    command = [sys.executable, "-m", "benchmarks.crashes", "--writes", "400", "--kills", "20"]
    result = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    assert result["kills"] >= 20 and result["acknowledged"].keys() == {
        "python",
        "cli",
        "mcp",
        "hook",
    }
    faults = {name: result[name] for name in ("lost", "doubled", "refused", "torn", "unindexed")}
    assert not any(faults.values()), faults
