"""The store, in a compiled graph and beside LangGraph's own."""

import asyncio
from pathlib import Path
from typing import TypedDict

import pytest
from anthropic import Anthropic
from langgraph.graph import START, StateGraph
from langgraph.store.base import BaseStore, GetOp, PutOp
from langgraph.store.memory import InMemoryStore

from rememo import Memory
from rememo.adapters.langgraph import MemoryStore
from rememo.errors import BadInput
from rig.steps import say
from support.docs import python_example
from support.user import files_holding

ITEMS = [
    (
        ("users", "7"),
        "diet",
        {"likes": "tea", "cups": 3, "tags": ["a", "b"], "at": {"city": "Łódź"}},
    ),
    (("users", "7"), "Diet", {"likes": "mate", "cups": 5}),
    (("users", "70"), "../a/b.md", {"cups": 1, "text": "\n\nno\n---\n1.10\r\n\x85 \n\n"}),
    (("users", "7", "東京 / NUL"), "", {"cups": 0.5, "when": "2031-04-05", "none": None}),
    (("nul",), "k" * 500, {"cups": 9}),
    (("empty",), "value", {}),
]


@pytest.fixture
def store(memory):
    return MemoryStore(memory)


class Chat(TypedDict):
    said: str


def assistant(state: Chat, *, store: BaseStore):
    known = [item.value["fact"] for item in store.search(("users", "7"), query=state["said"])]
    messages = [{"role": "user", "content": "\n".join([*known, state["said"]])}]
    answer = Anthropic().messages.create(model="scripted", max_tokens=99, messages=messages)
    store.put(("users", "7"), f"fact-{len(known)}", {"fact": answer.content[0].text})
    return {}


def test_a_graph_remembers_between_runs_in_ordinary_notes(model, memory, repo):
    builder = StateGraph(Chat).add_node(assistant).add_edge(START, "assistant")
    model.script_one_shot("I like oolong", say("Drinks oolong tea."))
    builder.compile(store=MemoryStore(memory)).invoke({"said": "I like oolong."})
    with Memory(repo) as later:
        asyncio.run(builder.compile(store=MemoryStore(later)).ainvoke({"said": "Which tea?"}))
    assert "Drinks oolong tea.\nWhich tea?" in model.requests[-1].text
    assert memory.search("oolong").hits[0].key == "project:store/users/7/fact-0"


def test_it_answers_as_langgraphs_own_store_does(store):
    def plain(items):
        return {(item.namespace, item.key): item.value for item in items}

    def answers(each):
        for item in ITEMS:
            each.put(*item)
        each.put(("users", "7"), "gone", {"cups": 2})
        each.delete(("users", "7"), "gone")
        each.delete(("users", "7"), "never")
        filters = [{"likes": "tea"}, {"cups": {"$gte": 3}}, {"at": {"city": "Łódź"}}, None]
        spaces = [{}, {"max_depth": 1}, {"prefix": ("*", "7")}, {"suffix": ("70",)}, {"offset": 3}]
        return [
            plain(each.get(namespace, key) for namespace, key, _ in ITEMS),
            each.get(("users", "7"), "gone"),
            *(plain(each.search(("users",), filter=wanted)) for wanted in filters),
            *(plain(each.search(prefix)) for prefix in [(), ("users", "7"), ("use",)]),
            plain([*each.search((), limit=4), *each.search((), offset=4)]),
            *(each.list_namespaces(**options) for options in spaces),
            each.batch([PutOp(("b",), "k", {"n": 1}), GetOp(("b",), "k"), PutOp(("b",), "k", {})]),
            asyncio.run(each.aget(("b",), "k")).value,
        ]

    assert answers(store) == answers(InMemoryStore())


def test_a_query_ranks_within_the_namespace_and_the_rest_follow(store, memory):
    memory.remember("Oolong oolong oolong.")
    store.put(("a",), "first", {"text": "Walks the dog."})
    store.put(("a",), "second", {"text": "Drinks\noolong."})
    store.put(("b",), "third", {"text": "Sells oolong."})
    best, other = store.search(("a",), query="oolong")
    assert (best.key, other.key) == ("second", "first")
    assert best.score is not None and other.score is None


def test_history_forget_and_hand_edits_reach_the_store(store, memory, repo, monkeypatch):
    monkeypatch.chdir(repo)
    exec(python_example("LangGraph's store"), {})
    store.put(("users", "7"), "diet", {"likes": "mate"})
    key = "store/users/7/diet"
    assert [version.body for version in memory.history(key).versions] == [
        "likes: mate",
        "likes: tea",
    ]
    Path(memory.show(key).path).with_name("aside.md").write_text("Prefers mornings.")
    memory.forget(key)
    assert [item.value for item in store.search(())] == [{"text": "Prefers mornings."}]


def test_secrets_are_redacted_and_the_value_keeps_its_shape(store, home):
    token = "AKIA" + "Q" * 16
    value = {"log": [f"one\n{token}\ntwo"], "password": 48151623, "note": "<private>x", "ok": 1}
    store.put(("a",), "k", value)
    assert store.get(("a",), "k").value == {
        "log": ["one\n[redacted aws-key]\ntwo"],
        "password": "[redacted password]",
        "note": "[redacted private]",
        "ok": 1,
    }
    with pytest.raises(BadInput, match="secret"):
        store.put(("a",), token, {})
    assert not files_holding(home, token)


def test_a_batch_with_a_value_that_is_not_json_saves_nothing(store):
    with pytest.raises(BadInput, match="JSON"):
        store.batch([PutOp(("a",), "good", {"n": 1}), PutOp(("a",), "bad", {"n": {1, 2}})])
    assert store.search(()) == []
