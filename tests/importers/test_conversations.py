import pytest

from rememo.errors import BadInput
from support.sources import TOKEN, chat, lines
from support.user import files_holding


@pytest.fixture
def bring(memory, tmp_path):
    def run(*chats):
        (tmp_path / "chats.jsonl").write_text(lines(*chats), encoding="utf-8")
        return memory.import_("chat", tmp_path / "chats.jsonl")

    return run


def said(memory, word):
    """The conversation in which the word was said."""
    return memory.show(memory.search(word).hits[0].key).body


def test_a_message_comes_back_with_its_id_and_date_and_there_is_no_checkpoint(memory, bring):
    bring(chat("a", "Which port?", "Staging uses 7200."))

    hit = memory.search("staging").hits[0]
    assert (hit.kind, hit.ref, hit.date[:10]) == ("message", "m1", "2024-03-05")
    assert hit.key == "project:conversations/chat/a"
    assert not memory.list().notes


@pytest.mark.parametrize("chat_id", ["a", None])
def test_a_conversation_that_grew_gains_only_its_new_messages(memory, bring, chat_id):
    bring(chat(chat_id, "Otters?"))

    assert bring(chat(chat_id, "Otters?", "Herons.")).updated == 1
    assert said(memory, "herons") == "user: Otters?\n\nassistant: Herons."
    assert memory.status().messages == 2


@pytest.mark.parametrize("chat_id", ["session_1", 1, None])
def test_conversations_that_share_ids_stay_apart(memory, bring, chat_id):
    chats = [
        chat(chat_id, "Hi", "Hello", word) for word in ("otters", "herons", "badgers", "voles")
    ]

    assert [bring(one).imported for one in chats] == [1, 1, 1, 1]
    assert bring(*reversed(chats)).skipped == 4
    assert said(memory, "herons") == "user: Hi\n\nassistant: Hello\n\nuser: herons"


def test_other_spellings_are_read_and_each_bad_message_is_named(memory, bring):
    messages = [
        {"role": "system", "content": "Hidden."},
        {"Role": "Human", "Content": [{"type": "text", "text": "Otters?"}]},
        {"id": "x", "role": "ai", "text": "Yes."},
        {"id": "x", "role": "user", "text": "Why?"},
        {"role": "narrator", "text": "Later."},
        "stray",
    ]

    result = bring({"Messages": messages})

    assert said(memory, "otters") == "user: Otters?\n\nassistant: Yes.\n\nuser: Why?"
    assert "line 1, message 5: its role is 'narrator'" in result.warnings[0]
    assert "line 1, message 6: not an object" in result.warnings[1]


def test_a_secret_in_an_id_is_not_stored(bring, home):
    message = {"id": TOKEN, "role": "user", "text": "Hi", "name": TOKEN}

    assert bring(chat(TOKEN, messages=[message])).imported == 1
    assert not files_holding(home, TOKEN[4:20])


def test_purged_words_do_not_come_back(memory, bring, home):
    bring(chat("a", "The code word is quokkaberry."))
    memory.forget(memory.remember("The code word is quokkaberry.").key, purge=True)

    assert bring(chat("a", "The code word is quokkaberry.")).imported == 0
    assert not files_holding(home, "quokkaberr")


def test_no_success_is_claimed_when_conversations_are_not_kept(memory, bring):
    memory.config_set("conversations.enabled", False)

    with pytest.raises(BadInput, match=r"conversations\.enabled true"):
        bring(chat("a", "Hi"))
