"""The manual's examples run, its links lead somewhere, and its references are current."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from support.docs import python_example

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", read(page), re.S | re.M)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "console")], ids=lambda p: p.name
)
def test_console_examples_print_what_they_show(user, page):
    for example in "".join(blocks(page, "console")).split("$ rememo ")[1:]:
        command, _, shown = example.partition("\n")
        printed = user.run(*shlex.split(command)).stdout
        assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.S), printed


def test_the_python_example_runs(repo):
    example = python_example("From Python")
    assert subprocess.run([sys.executable, "-c", example], cwd=repo).returncode == 0


def test_the_example_note_reads_as_described(memory):
    (example,) = blocks(ROOT / "docs/storage.md", "markdown")
    Path(memory.write("rounding", "x").path).write_text(example, encoding="utf-8")
    note = memory.show("rounding")
    assert (note.type, note.cites) == ("decision", ("billing/money.py::round_cents",))
    assert (note.links[0].relation, note.links[0].key) == ("depends on", "ledger/format")


def test_the_references_are_current(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/generate-reference", tmp_path], check=True)
    for name in ("cli.md", "settings.md"):
        assert read(ROOT / "docs" / name) == read(tmp_path / name), "run scripts/generate-reference"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", read(page), re.M)
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_links_lead_to_a_file_and_a_heading():
    links = [
        (page.parent / (file or page.name), anchor)
        for page in PAGES
        for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)(?!`)", read(page))
    ]
    assert links and [file for file, _ in links if not file.exists()] == []
    assert [
        (file, anchor) for file, anchor in links if anchor and anchor not in anchors(file)
    ] == []
