"""Hostile sizes, in a process with a cap on memory and on processor time."""

import resource
import subprocess
import sys
from pathlib import Path

import pytest

from rememo import errors
from support.user import REMEMO

BOMB = "a: &a [x, x]\n" + "".join(
    f"{chr(98 + i)}: &{chr(98 + i)} [{f'*{chr(97 + i)}, ' * 9}]\n" for i in range(20)
)
HEADERS = {
    "aliases expand": BOMB,
    "20 levels": "a: " + "[" * 30_000 + "]" * 30_000 + "\n",
    "nested over": "".join(f"{' ' * depth}a:\n" for depth in range(30)),
    "65,536": "a: " + "x" * 70_000 + "\n",
    "1,048,576": "a: " + "x" * 2_000_000 + "\n",
}
# Each would take minutes if any pattern were quadratic.
HOSTILE = [
    *["a", "sk-", "eyJ", "eyJaaaaaaaaa.", "://a:", "password=", "token ", "bearer ", "<private>"],
    *[
        "-----BEGIN PRIVATE KEY-----",
        *["[[", "[a](", "[a](b ", "`", "` ``", "[a]: ", "> ", "    [[a]]\n"],
        "<rememo-memory>",
        "aB",
        "_",
        " ",
        "\n",
        "---\n",
        ". ",
        "`",
        "```\n",
    ],
    *["<!-- rememo:evidence -->\n", "token='", "secret:$", "< "],
]


def capped(command, folder):
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        resource.setrlimit(resource.RLIMIT_DATA, (300 * 2**20,) * 2)

    return subprocess.run(command, cwd=folder, preexec_fn=cap, capture_output=True, text=True)


@pytest.mark.parametrize(("cause", "header"), HEADERS.items(), ids=HEADERS)
def test_a_header_past_a_limit_is_refused_by_name(memory, repo, cause, header):
    path = Path(memory.write("big", "x").path)
    path.write_text(f"---\n{header}---\nText\n")
    refused = capped([*REMEMO, "append", "big", "more"], repo)
    assert refused.returncode == 1 and cause in refused.stderr and "big.md" in refused.stderr
    assert memory.list().warnings[0].startswith("project:big")


def test_writes_past_a_limit_are_refused_with_the_numbers(memory):
    with pytest.raises(errors.TooLarge, match="1,048,576"):
        memory.remember("語" * 400_000)
    with pytest.raises(errors.TooLarge, match="65,536"):
        memory.remember("x", description="word " * 20_000)
    assert memory.list().notes == ()


def test_hostile_text_costs_time_in_step_with_its_length(repo):
    script = f"""
from rememo.core import frame
from rememo.core.format import blocks, links
from rememo.core.format.note import Note
from rememo.core.language import cues
from rememo.core.language.words import words
from rememo.core.secrets import redaction
for unit in {HOSTILE!r}:
    text = unit * (150_000 // len(unit))
    redaction.redact(text), frame.without_injections(text), frame.quoted(text), words(text)
    cues.sentences_outside_code(text), blocks.replace(text, "evidence", "x")
    list(links.find(Note.parse(text.encode() + b"[[ .md").body))
print("done")
"""
    done = capped([sys.executable, "-c", script], repo)
    assert done.stdout == "done\n", done.stderr


@pytest.mark.parametrize("command", ["check", "check --strict", "tidy", "purge quokka --yes"])
def test_a_huge_file_among_the_notes_is_named(memory, repo, command):
    with Path(memory.write("dump", "x").path).open("wb") as file:
        file.truncate(2**31)
    done = capped([*REMEMO, *command.split()], repo)
    assert "dump" in done.stdout + done.stderr and "Traceback" not in done.stderr


def test_a_huge_table_of_contents_is_set_aside_and_named(memory, home):
    memory.write("ports", "Staging uses port 7100.")
    with next(home.glob("projects/*/MEMORY.md")).open("wb") as contents:
        contents.truncate(2**31)
    assert memory.search("staging").hits
    assert any("memory-" in warning for warning in memory.status().warnings)
