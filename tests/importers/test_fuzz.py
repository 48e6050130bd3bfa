"""Whatever a source holds, an import takes it or names it, and a repeat changes nothing."""

import itertools
import json
import os
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rememo import Memory
from rememo.core.format.note import Note
from rememo.errors import BadInput
from rememo.importers import dates, json_files
from rememo.importers.base import Problems
from rememo.importers.provenance import NoteDigests
from support.sources import lines, write

FUZZ = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "15")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
_NUMBERS = itertools.count()

texts = st.text(st.characters(exclude_categories=()), max_size=12) | st.sampled_from(
    ["user", "entity", "relation", "2024-03-05", "../x", "---\na: b\n---", "a\u2028b", "9" * 13]
)
values = st.recursive(
    texts | st.none() | st.booleans() | st.integers() | st.floats(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=4,
)


def rows(*names, **fixed):
    optional = dict.fromkeys(names, texts | values)
    return st.lists(st.fixed_dictionaries(fixed, optional=optional), max_size=3)


ROWS = {
    "chat": rows("id", "time", messages=rows("id", "name", role=st.just("user"), text=texts)),
    "mcp-memory": rows("type", "entityType", "observations", "from", "to", name=texts),
    "mem0": rows("id", "created_at", "metadata", "categories", "user_id", memory=texts),
    "letta": rows("label", "description", "created_at", value=texts),
}
_PIECES = [
    *("---", "...", "", "title: ", "tags: [a,", "metadata:", "  pinned: true", "id: &a x", "b: *a"),
    *("created: ", "supersedes: a", "sources: ", "- [A](a.md) — ", "[x](%00.md)", "## ", "v1"),
    *("# Task Group: ", "applies_to: cwd=/", "cwd: ~", "status: superseded", "{a: b}", "? "),
]
_line = st.tuples(st.sampled_from(_PIECES), st.just("") | st.text(max_size=6)).map("".join)
_lines = st.lists(_line, max_size=5).map("\n".join)
markdown = _lines | st.builds("---\n{}\n---\n{}".format, _lines, _lines) | st.binary(max_size=20)


def check_import(kind, folder, files):
    folder = write(folder / str(next(_NUMBERS)), files)
    source = folder / "source.json" if "source.json" in files else folder
    with Memory(folder) as memory, suppress(BadInput):  # when nothing at all could be read
        first = memory.import_(kind, source)
        again = memory.import_(kind, source)
        assert (again.imported, again.skipped) == (0, first.imported + first.skipped)
        assert not memory.list().warnings


@pytest.mark.parametrize("kind", ROWS)
@FUZZ
@given(data=st.data())
def test_any_json_record(kind, tmp_path, data):
    text = "".join(json.dumps(row) + "\n" for row in data.draw(ROWS[kind]))
    check_import(kind, tmp_path, {"source.json": text})


@pytest.mark.parametrize("kind", ["markdown", "basic-memory", "codex"])
@FUZZ
@given(note=markdown, index=markdown)
def test_any_markdown(kind, tmp_path, note, index):
    files = {"a.md": note, "MEMORY.md": index, "rollout_summaries/b.md": note}
    check_import(kind, tmp_path, files)


@FUZZ
@given(st.lists(st.text(), min_size=3, max_size=3), st.integers(1, 40))
def test_a_cut_line_costs_no_other_record(tmp_path, names, cut):
    first, broken, last = (lines({"name": name, "observations": ["x"]}) for name in names)
    write(tmp_path, {"cut.jsonl": f"{first}{broken[:-2][:cut]}\n{last}"})

    found = json_files.objects(tmp_path / "cut.jsonl", problems := Problems())
    assert [record["name"] for _, record in found] == names[::2]
    assert problems.failed == 1 and "cut.jsonl, line 2: " in problems.warnings[0]


@FUZZ
@given(st.text("0123456789-/.:TZ+ apm") | st.text())
def test_a_date_is_refused_or_normalised(written):
    date = dates.parse(written)

    assert date is None or dates.parse(date) == date


@FUZZ
@given(*[st.lists(st.sampled_from("abcdef"), min_size=1).map("\n".join).map(Note)] * 3)
def test_a_merge_loses_no_line_that_either_side_added(base, mine, theirs):
    merged, _ = NoteDigests.of(base).merge(mine, theirs)

    assert set(mine.body + theirs.body) - set(base.body) - {"\n"} <= set(merged.body)
    assert NoteDigests.of(base).merge(base, theirs)[0].body == theirs.body
    assert NoteDigests.of(base).merge(mine, base)[0].body == mine.body
    assert NoteDigests.of(base).merge(mine, mine)[0].body == mine.body
