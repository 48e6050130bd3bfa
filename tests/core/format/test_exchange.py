"""What has first claim on the room when an exchange must be shortened."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rememo.core.format.exchange import GAP, Utterance, abridged, fitted
from rememo.core.text import one_line, sentences


def filler(count, sentence="This is remark {} about the layout of the report."):
    return " ".join(sentence.format(n) for n in range(count))


def chatter(turns):
    return [Utterance(who, filler(12)) for _ in range(turns) for who in ("User", "Agent")]


def shown(messages, room):
    return "\n".join(f"{speaker}: {text}" for speaker, text in fitted(messages, room))


def test_a_refusal_the_last_turn_and_its_question_come_first():
    refusal = Utterance("User, refusing `git push`", f"Not yet. {filler(3)} I will say when.")
    last = [Utterance("User", "Is it ready?"), Utterance("Agent", f"{filler(60)} Shall I merge?")]
    text = shown([*chatter(10), refusal, *chatter(10), *last], 1200)
    assert refusal.text in text and "Is it ready?" in text and text.endswith("Shall I merge?")


@pytest.mark.parametrize("reply", ["2", "option 2 please", "2でお願いします"])
def test_a_short_reply_keeps_its_question_and_its_choice(reply):
    options = f"{filler(30)}\n1. Keep them in Redis\n2. Keep them in SQLite\nWhich one?"
    text = shown([Utterance("Agent", options), Utterance("User", reply), *chatter(4)], 1500)
    assert (
        "2. Keep them in SQLite" in text
        and "Which one?" in text
        and text.startswith(f"Agent: {GAP}")
    )


@pytest.mark.parametrize("fence", ["", "```\n"])
def test_a_paste_yields_to_what_was_typed_around_and_inside_it(fence):
    log = "".join(f"12:00:{n:02} [worker-3] GET /api/v2/items?id={n} 500\n" for n in range(50))
    paste = f"{fence}{log}{fence}"
    message = f"It breaks under load.\n{paste}\nLeave the pool alone.\n\n{paste}Why?"
    text = abridged(message, 200)
    assert all(said in text for said in ("It breaks under load.", "Leave the pool alone.", "Why?"))


def test_a_language_without_spaces_is_cut_at_its_sentences():
    text = abridged(
        "請求書を出力してください。" + "余白を少し広げて。" * 100 + "ロゴは変えないで。", 60
    )
    assert text.startswith("請求書を出力してください。") and text.endswith("ロゴは変えないで。")
    assert len(text) < 80 and GAP in text


@given(
    st.lists(st.tuples(st.sampled_from(["User", "Agent"]), st.integers(1, 30))),
    st.integers(0, 3000),
)
def test_only_whole_sentences_are_taken_and_they_fit(sizes, room):
    kept = fitted([Utterance(speaker, filler(count)) for speaker, count in sizes], room)
    assert sum(len(one_line(text.replace(GAP, ""))) for _, text in kept) <= room
    for message in kept:
        assert set(sentences(message.text.replace(GAP, "\n"))) <= set(sentences(filler(30)))


def test_a_request_keeps_its_ends_before_the_items_that_it_lists():
    rules = "\n".join(f"- Never touch the folder of team {number}." for number in range(20))
    text = abridged(f"Take over the release.\n{rules}\nStart with the notes.", 200)
    assert text.startswith("Take over the release.") and text.endswith("Start with the notes.")
