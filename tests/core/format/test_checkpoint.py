from hypothesis import given
from hypothesis import strategies as st

from rememo.core.format import blocks
from rememo.core.format.checkpoint import Check, Checkpoint
from rememo.core.format.exchange import Utterance

PIECES = [
    "## Unfinished work",
    "- User: x",
    "`a`: exit 0",
    "語",
    "plain",
    "(3 more left out) x",
    ":",
]
lines = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3)
speakers = st.sampled_from(["User", "Agent", "Approved plan", "User, refusing `npm run a:b`"])
FAILING = Check("make x", 2, 3, True, True, "Error: `a` fails (exit 1): no")
checkpoints = st.builds(
    Checkpoint,
    aims=st.tuples(lines.map(" ".join)),
    exchange=st.lists(st.builds(Utterance, speakers, lines.map("\n".join))).map(tuple),
    files=st.dictionaries(st.sampled_from(["a.py", "b, c.txt", "d/é f"]), st.integers(1, 9)),
    made=st.just(("commit 1a2b3c4 Add it",)),
    checks=st.sampled_from(
        [
            (),
            (
                FAILING,
                Check("tox", None),
                Check("ruff", 0, 1),
            ),
        ]
    ),
    steps=st.just(("[x] One", "[-] Two", "[/] Three", "[ ] Four")),
    repository=st.just(("shop, branch main",)),
    more_messages=st.integers(0, 99),
    more_files=st.integers(0, 99),
    is_working=st.booleans(),
    focus=st.just(""),
    handoff=st.just(""),
    remarks=st.just(""),
)


@given(checkpoints)
def test_what_is_rendered_parses_back(checkpoint):
    assert Checkpoint.parse(blocks.replace("", "evidence", checkpoint.render())) == checkpoint


def test_other_blocks_and_a_persons_lines_are_kept_apart():
    body = blocks.replace("Ask finance first.", "evidence", "## Objective\n- Fix it")
    body = blocks.replace(body, "focus", "## Focus\nThe delimiter")
    body = blocks.replace(body, "handoff", "## Objective\n- Mend the export")
    assert Checkpoint.parse(body) == Checkpoint(
        aims=("Fix it",),
        focus="The delimiter",
        handoff="## Objective\n- Mend the export",
        remarks="Ask finance first.",
    )


def test_another_layout_is_kept_as_plain_text():
    other = "## Latest request\n- Add a header.\n## Next action\n- Sort the rows"
    body = blocks.replace("", "evidence", f"## Objective\n- Fix the export.\n{other}")
    assert Checkpoint.parse(body) == Checkpoint(aims=("Fix the export.",), remarks=other)
