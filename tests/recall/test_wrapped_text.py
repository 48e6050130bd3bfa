"""Text that an editor or git wrapped is shortened as if it had not been."""

import textwrap

import pytest

from rememo.core.format.exchange import abridged
from rememo.core.text import one_line, sentences, unwrapped
from rememo.recall.excerpts import excerpt
from support.transcript import Transcript

RULE = (
    "Because the nightly settlement job holds the ledger for hours, you must never run the "
    "reconciliation backfill against Postgres in production, whatever `--force` (the flag) says."
)
HISTORY = "Attempt {} at splitting the schema was given up after an audit found wrong totals in it."


def prose(count):
    history = [HISTORY.format(number) for number in range(count)]
    return " ".join([*history[: count // 2], RULE, *history[count // 2 :]])


@pytest.mark.parametrize("width", range(64, 121, 7))
@pytest.mark.parametrize(("first", "rest"), [("", ""), ("- ", "  ")])
def test_sentences_do_not_depend_on_the_width(width, first, rest):
    wrapped = textwrap.fill(
        prose(2), width, initial_indent=first, subsequent_indent=rest, break_on_hyphens=False
    )
    assert list(map(one_line, sentences(unwrapped(wrapped)))) == sentences(first + prose(2))


@pytest.mark.parametrize(
    "text",
    [
        "Use the staging database\nnever the real one",
        "- the importer keeps every row of the ledger that it has read\n- the exporter does not",
        "These are the steps that the release script takes on the main branch\n1. build",
        "## What the release script does when it runs on the main branch\nit builds",
        "The pull request is at https://example.com/shop/pulls/1586\nChecks passed",
        "This is how the release script is started on the main branch\n```sh",
        "src/billing/ledger/settlement/nightly/reconciliation.py\nsrc/till.py",
    ],
)
def test_lines_that_were_meant_as_lines_stay_apart(text):
    assert unwrapped(f"{text}.") == f"{text}."


def test_a_statement_on_each_line_is_not_taken_for_a_paragraph(memory):
    text = "\n".join(f"host{n} runs the billing worker and belongs to payments" for n in range(300))
    assert unwrapped(text) == text
    memory.write("hosts", f"{text}.")
    assert len(memory.search("host299").hits[0].text) <= 3000


def test_an_excerpt_keeps_the_never_from_the_line_before():
    found = excerpt(textwrap.fill(prose(20), 72), 260, "reconciliation backfill")
    assert RULE in found and found == excerpt(prose(20), 260, "reconciliation backfill")


def test_a_message_is_abridged_alike():
    assert one_line(abridged(textwrap.fill(prose(20), 72), 500)) == abridged(prose(20), 500)


@pytest.mark.parametrize("count", range(62, 70, 2))
def test_no_passage_of_a_long_note_starts_or_ends_within_a_sentence(memory, count):
    memory.write("billing", textwrap.fill(prose(count), 72))
    assert RULE in one_line(memory.search("reconciliation backfill").hits[0].text)


def test_each_line_of_a_purged_note_is_found_alone(memory, user, tmp_path):
    target = "The acquisition target is Brightwater Logistics in Rotterdam"
    memory.write("client", f"{target}\nthe offer price is forty million in cash.")
    user.hook("Stop", transcript_path=Transcript(tmp_path / "t.jsonl").user(target).assistant("Ok"))
    memory.forget("client", purge=True)
    assert not memory.search("Brightwater").hits
