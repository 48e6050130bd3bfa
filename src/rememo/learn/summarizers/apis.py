"""OpenAI's chat completions, which Ollama and llama.cpp also speak, and Anthropic's messages."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from rememo.core.format.json_values import text_in
from rememo.errors import Unavailable
from rememo.learn.summarizers.setup import ModelSetup, Refused
from rememo.store.state.queue import Hopeless

_USUAL_TOKENS = 4096
_OPENAI = ("openai.com",)  # also its regional hosts, such as eu.api.openai.com
_AZURE = ("azure.com", "azure.us", "azure.cn", "azure-api.net", "api.cognitive.microsoft.com")
_CUT_OFF = "The model's answer was cut off. Raise summarizer.max_tokens, or lower summarizer.batch."


def openai(prompt: str, setup: ModelSetup) -> str:
    from rememo.learn.summarizers.http import endpoint, post

    address = endpoint(setup.url or "https://api.openai.com/v1", "/chat/completions")
    headers, limit = openai_options(address.host, setup)
    try:
        reply = post(address, headers, _request(prompt, setup) | limit, setup.timeout)
    except Hopeless as error:  # A gateway has passed the older name on to a reasoning model.
        if "max_tokens" not in limit or "max_completion_tokens" not in str(error):
            raise
        limit = _completion_limit(setup)
        reply = post(address, headers, _request(prompt, setup) | limit, setup.timeout)
    with _expecting("a chat completion"):
        choice = reply["choices"][0]
        if text_in(choice, "finish_reason").startswith("content_filter"):  # Gemini adds a cause.
            raise Refused("The server's content filter stopped the model's answer.")
        if choice.get("finish_reason") == "length":
            raise Unavailable(_CUT_OFF)
        if refusal := choice["message"].get("refusal"):
            raise _refused(refusal)
        content = choice["message"]["content"] or ""
        return content if isinstance(content, str) else _text_blocks(content)


def openai_options(host: str, setup: ModelSetup) -> tuple[dict[str, str], dict[str, int]]:
    """The headers and the output limit that this host takes."""
    key = _key(setup, "OPENAI_API_KEY")
    headers = {"Authorization": f"Bearer {key}"} if key else {}
    if key and _is_under(host, _AZURE):  # Azure takes an API key only in this header.
        headers["api-key"] = key
    if _is_under(host, _OPENAI + _AZURE):
        return headers, _completion_limit(setup)
    return headers, {"max_tokens": setup.max_tokens or _USUAL_TOKENS}  # the name local servers know


def anthropic(prompt: str, setup: ModelSetup) -> str:
    from rememo.learn.summarizers.http import endpoint, post

    address = endpoint(setup.url or "https://api.anthropic.com", "/v1/messages")
    key = _key(setup, "ANTHROPIC_API_KEY")
    headers = {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})
    limit = {"max_tokens": setup.max_tokens or _USUAL_TOKENS}
    reply = post(address, headers, _request(prompt, setup) | limit, setup.timeout)
    with _expecting("a message"):
        if reply.get("stop_reason") == "refusal":
            raise _refused(text_in(reply, "stop_details", "explanation"))
        if reply.get("stop_reason") in ("max_tokens", "model_context_window_exceeded"):
            raise Unavailable(_CUT_OFF)
        return _text_blocks(reply["content"])


def _request(prompt: str, setup: ModelSetup) -> dict[str, Any]:
    if not setup.model and not setup.url:
        raise Hopeless("Name a model: `rememo config set summarizer.model NAME`.")
    return {"model": setup.model, "messages": [{"role": "user", "content": prompt}]}


def _completion_limit(setup: ModelSetup) -> dict[str, int]:
    """The limit under its newer name. Reasoning counts against it, so there is no default."""
    return {"max_completion_tokens": setup.max_tokens} if setup.max_tokens else {}


def _is_under(host: str, domains: tuple[str, ...]) -> bool:
    return any(f".{host}".endswith(f".{domain}") for domain in domains)


def _refused(reason: str) -> Refused:
    return Refused(f"The model refused to answer. {reason}".strip())


def _key(setup: ModelSetup, usual_variable: str) -> str:
    """The API key. The vendor's goes to another address only if the user names its variable."""
    variable = setup.key_variable or ("" if setup.url else usual_variable)
    key = os.environ.get(variable, "").strip() if variable else ""
    # The error does not quote the setting, since people paste the key itself into it.
    name = "The variable that summarizer.key_variable names" if setup.key_variable else variable
    if variable and not (key and key.isascii() and key.isprintable()):
        raise Hopeless(f"{name} holds no API key in the environment that your agent runs in.")
    return key


def _text_blocks(blocks: list[dict[str, str]]) -> str:
    return "".join(block["text"] for block in blocks if block["type"] == "text")


@contextmanager
def _expecting(what: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, IndexError, TypeError, AttributeError):
        raise Unavailable(f"The server's answer is not {what}. Check summarizer.url.") from None
